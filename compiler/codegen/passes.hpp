#pragma once

// Our own passes, for the Antelope profile.

#include <cstdint>

namespace llvm {
class Function;
class Value;
class DataLayout;
}  // namespace llvm

namespace oribi::codegen {

/// A pointer into linear memory as `base + offset`.
struct Address {
    llvm::Value* base;  ///< An i64 or a pointer; null if the address is constant.
    std::int64_t offset;
};

[[nodiscard]] Address split_address(llvm::Value* pointer, const llvm::DataLayout& layout);

/// Deletes the probes whose fault another access is sure to raise in time. Memory is a prefix of the address space, so
/// an access stands for every lower one from its base. `final` says that no optimisation follows: then real accesses
/// stand in too, not only other probes.
void merge_probes(llvm::Function& function, bool final);

/// Marks the card of every store to linear memory. No optimisation may follow.
void mark_cards(llvm::Function& function);

}  // namespace oribi::codegen
