#pragma once

// What lowering leaves in the IR for the later stages to recognise.

namespace oribi::codegen {

/// LLVM's x86 back end gives pointers in this address space a GS prefix.
inline constexpr unsigned gs_address_space = 256;

/// A global that stands for address 0 of linear memory, so that alias analysis sees one object and offsets into it.
/// It becomes null just before code generation.
inline constexpr char memory_symbol[] = "memory";

/// Metadata on a volatile load that is there only to fault in place of a plain one.
inline constexpr char probe_metadata[] = "oribi.probe";

/// An attribute of functions that may drop pages.
inline constexpr char may_shrink_attribute[] = "oribi-may-shrink";

/// An attribute of functions whose callers mark the cards for them.
inline constexpr char premarked_attribute[] = "oribi-premarked";

/// Symbols are one of these and a number.
inline constexpr char function_prefix[] = "function.";
inline constexpr char entry_prefix[] = "entry.";

}  // namespace oribi::codegen
