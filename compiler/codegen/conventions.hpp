#pragma once

// What lowering leaves in the IR for the later stages to recognise.

namespace oribi::codegen {

/// LLVM's x86 back end gives pointers in this address space a GS prefix.
inline constexpr unsigned gs_address_space = 256;

/// A global that stands for address 0 of linear memory, so that alias analysis sees one object and offsets into it.
/// It becomes null just before code generation.
inline constexpr char memory_symbol[] = "memory";

/// Named metadata of a unit with a 64-bit memory or a second one. Not every address in it is 32 bits from that global.
inline constexpr char far_memory_metadata[] = "oribi.far";

/// Metadata on a *probe*: a volatile load that is there only to fault, in place of the plain load or store after it.
inline constexpr char probe_metadata[] = "oribi.probe";

/// An attribute of calls that end the run with a trap. `noreturn` does not say that: LLVM also infers it for a function
/// that calls `eosio_exit`, or that never ends.
inline constexpr char trap_attribute[] = "oribi-trap";

/// An attribute of calls that end the run because its fuel has run out. Such a call does not have `trap_attribute`: it
/// is another outcome than other traps, and so no pass may move a fault past it.
inline constexpr char out_of_fuel_attribute[] = "oribi-out-of-fuel";

/// An attribute of functions that may add or drop pages.
inline constexpr char may_resize_attribute[] = "oribi-may-resize";

/// An attribute of functions whose callers have tested that every access is in bounds, and marked the cards for them.
inline constexpr char range_tested_attribute[] = "oribi-range-tested";

/// An attribute of functions that were compiled again with every access volatile, since one was not covered.
inline constexpr char all_volatile_attribute[] = "oribi-all-volatile";

/// In a module with source lines, the line of a location is a site. Elsewhere it is this, which no site is.
inline constexpr unsigned line_of_no_site = 1;

/// Symbols are one of these and a number.
inline constexpr char function_prefix[] = "function.";
inline constexpr char entry_prefix[] = "entry.";

}  // namespace oribi::codegen
