#pragma once

// Our own passes. Those on dispatch and loops serve both profiles, and the rest only Antelope's.

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PassManager.h>

#include <span>

namespace llvm {
class TargetMachine;
}

namespace oribi::codegen {

/// Optimises a module, with LLVM's passes and those below. `removable` functions go if nothing calls them in the end.
void run_passes(llvm::Module& module, llvm::TargetMachine& machine, bool antelope,
                std::span<llvm::Function* const> removable);

/// The functions that have a body now.
[[nodiscard]] std::vector<llvm::Function*> definitions(llvm::Module& module);

/// A pointer into linear memory as `base + offset`.
struct Address {
    llvm::Value* base;  ///< An i64 or a pointer; null if the address is constant.
    std::int64_t offset;
};

[[nodiscard]] Address split_address(llvm::Value* pointer, const llvm::DataLayout& layout);
/// Null unless it loads from or stores to linear memory.
[[nodiscard]] llvm::Value* linear_pointer(llvm::Instruction& instruction);
/// A call of code, as opposed to an intrinsic or a piece of assembly.
[[nodiscard]] bool is_real_call(const llvm::Instruction& instruction);

/// Turns additions to an address into offsets from a base that the accesses share.
void share_bases(llvm::Function& function);

/// Widens the stores into freshly cleared words.
void store_whole_words(llvm::Function& function);

/// Prepares the loops that start with a large switch to have that jump copied into their cases.
void thread_dispatch(llvm::Function& function);
inline constexpr unsigned most_threaded_cases = 256;

/// Gives simple loops a copy that `vectorise` could work on, for when all their accesses are in bounds.
void vectorise_loops(llvm::Function& function, llvm::FunctionAnalysisManager& analyses,
                     llvm::FunctionPassManager& vectorise, bool with_cards);

/// Deletes the probes whose fault another access is sure to raise in time. Memory is a prefix of the address space, so
/// an access stands for every lower one from its base. `final` says that no optimisation follows: then real accesses
/// stand in too, not only other probes.
void merge_probes(llvm::Function& function, bool final);

/// Marks the card of every store to linear memory. No optimisation may follow.
void mark_cards(llvm::Function& function);
/// Emits marks for the bytes from `begin` up to `end`, at least one and all in bounds, and goes on in a new block.
void mark_range(llvm::IRBuilder<>& out, llvm::Value* begin, llvm::Value* end);

}  // namespace oribi::codegen
