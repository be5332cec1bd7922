#pragma once

// Our own passes. Those on dispatch, loops and reloads serve every module, and the rest only those that discard their
// state at a trap or mark cards. Each file starts with what its pass needs and keeps, and tests/compiler/codegen/passes
// shows the IR before and after. The passes share two rules:
//
// - A trap is owed to something that LLVM must keep: a volatile access, or a call with `trap_attribute`. A plain access
//   proves nothing, since LLVM may yet delete, narrow or move it. Where it ends up is checked afterwards.
// - A fact about a callee comes from a mark in conventions.hpp, and never from what LLVM has inferred.
//
// Under Antelope a trap discards all that the action did, and every trap has the same name. So a pass may change which
// of the traps between two calls is raised, but not whether one is.

#include "compiler/wasm/traits.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PassManager.h>

#include <span>

namespace llvm {
class TargetMachine;
}

namespace oribi::codegen {

/// Optimises a module, with LLVM's passes and those below. `removable` functions go if nothing calls them in the end.
/// Returns the names of the functions whose accesses are not covered. Unless there is none, the module must not be
/// used.
[[nodiscard]] std::vector<std::string> run_passes(llvm::Module& module, llvm::TargetMachine& machine,
                                                  const wasm::Traits& traits,
                                                  std::span<llvm::Function* const> removable);

/// Gives a function what every one that has a body needs.
void set_up_definition(llvm::Function& function);

/// The functions that have a body now.
[[nodiscard]] std::vector<llvm::Function*> definitions(llvm::Module& module);

/// A pointer into linear memory as `base + offset`.
struct Address {
    llvm::Value* base;  ///< An i64 or a pointer; null if the address is constant.
    std::int64_t offset;
};

[[nodiscard]] Address split_address(llvm::Value* pointer, const llvm::DataLayout& layout);

/// An i32 as `root + addend`.
struct Sum {
    llvm::Value* root;
    std::uint32_t addend;
};

[[nodiscard]] Sum split_sum(llvm::Value* value);

/// Null unless it loads from or stores to linear memory.
[[nodiscard]] llvm::Value* linear_pointer(llvm::Instruction& instruction);
/// A call of code, as opposed to an intrinsic or a piece of assembly.
[[nodiscard]] bool is_real_call(const llvm::Instruction& instruction);
/// A call after which the memory may have another size.
[[nodiscard]] bool may_resize(const llvm::Instruction& instruction);

/// Turns additions to an address into offsets from a base that the accesses share.
void share_bases(llvm::Function& function);

/// Widens the stores into freshly cleared words.
void store_whole_words(llvm::Function& function);

/// Prepares the loops that start with a large switch to have that jump copied into their cases.
void thread_dispatch(llvm::Function& function);
inline constexpr unsigned most_threaded_cases = 256;

/// Gives simple loops a vectorised copy, for when all their accesses are in bounds.
void vectorise_loops(llvm::Module& module, llvm::TargetMachine& machine, bool with_cards);

/// Whether each plain access can fault only where the module would trap.
[[nodiscard]] bool accesses_are_covered(llvm::Function& function);
void make_accesses_volatile(llvm::Function& function);

/// Deletes the probes whose fault another access is sure to raise in time. `final` says that no optimisation follows:
/// then loads and stores may take a probe's place too, and not only other probes.
void merge_probes(llvm::Function& function, bool final);

/// Marks the card of every store to linear memory. No optimisation may follow.
void mark_cards(llvm::Function& function);
/// Emits marks for the bytes from `begin` up to `end`, at least one and all in bounds, and goes on in a new block.
void mark_range(llvm::IRBuilder<>& out, llvm::Value* begin, llvm::Value* end);

/// Moves the values that more than so many blocks use to the stack, which keeps the back end's time about linear.
void reload_busy_values(llvm::Function& function, unsigned most_blocks = 600);

}  // namespace oribi::codegen
