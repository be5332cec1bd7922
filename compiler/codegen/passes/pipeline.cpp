#include "compiler/codegen/conventions.hpp"
#include "compiler/codegen/passes/llvm_passes.hpp"
#include "compiler/codegen/passes/passes.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace oribi::codegen {
namespace {

// A module has been through an optimiser before. These pipelines take what that one could not: the inlining of host
// calls and of what it kept apart for size, and the loads and stores which that brings together.
// No pass may turn calls into jumps (backtraces), drop arguments (cards) or make `memcpy` calls (GS).
constexpr std::string_view clean_up = "function(mem2reg,simplifycfg,early-cse)";
constexpr std::string_view optimise_fully =
    "require<profile-summary>,cgscc(inline,function-attrs,function(early-cse<memssa>,simplifycfg,instcombine<no-verify-"
    "fixpoint>))";
// The guessed calls of one site join before their result is tested. This gives each a test of its own.
constexpr std::string_view separate_guesses = "function(jump-threading,simplifycfg)";
constexpr std::string_view optimise_loops = "function(loop-mssa(loop-rotate,licm,simple-loop-unswitch<trivial>))";
constexpr std::string_view finish = "function(gvn,dse,instcombine<no-verify-fixpoint>,adce,simplifycfg)";
constexpr std::string_view drop_unused = "elim-avail-extern,globaldce";

/// Register allocation takes more than linear time in the blocks of a function, and inlining multiplies them.
void limit_inlining(llvm::Function& function) {
    constexpr std::size_t most_calls = 1000;
    llvm::SmallVector<llvm::CallBase*> calls;
    for (llvm::Instruction& instruction : llvm::instructions(function))
        if (is_real_call(instruction)) calls.push_back(llvm::cast<llvm::CallBase>(&instruction));
    if (calls.size() > most_calls)
        for (llvm::CallBase* call : calls) call->setIsNoInline();
}

/// Lowering freezes the value of a volatile load only to keep it from being merged with another, which would lose a
/// frame of the backtrace. The back end must see the load itself, to fold it into an instruction.
void thaw_loads(llvm::Function& function) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
        if (!llvm::isa<llvm::FreezeInst>(instruction)) continue;
        auto* const load = llvm::dyn_cast<llvm::LoadInst>(instruction.getOperand(0));
        if (load == nullptr || !load->isVolatile()) continue;
        instruction.replaceAllUsesWith(load);
        instruction.eraseFromParent();
    }
}

void simplify_accesses(llvm::Function& function) {
    share_bases(function);
    merge_probes(function, false);
}

}  // namespace

std::vector<llvm::Function*> definitions(llvm::Module& module) {
    std::vector<llvm::Function*> found;
    for (llvm::Function& function : module)
        if (!function.isDeclaration()) found.push_back(&function);
    return found;
}

void set_up_definition(llvm::Function& function) {
    function.addFnAttr("no-builtins");       // `memcpy` knows nothing of GS.
    function.addFnAttr("no-realign-stack");  // A frame's size is then fixed, and backtraces need no frame pointer.
    function.setSection(".text");            // Cold functions too, so that there is one section of code.
    function.addFnAttr("probe-stack", "inline-asm");
    function.addFnAttr("tune-cpu", "generic");
    function.addFnAttr(llvm::Attribute::NullPointerIsValid);
}

std::vector<std::string> run_passes(llvm::Module& module, llvm::TargetMachine& machine, const wasm::Traits& traits,
                                    std::span<llvm::Function* const> removable) {
    LlvmPasses theirs{machine};
    const auto on_each = [&](auto pass) {
        for (llvm::Function* function : definitions(module)) pass(*function);
    };
    theirs.run(module, clean_up);
    on_each(thread_dispatch);
    if (traits.discards_state_at_trap) on_each(simplify_accesses);
    on_each(limit_inlining);
    theirs.run(module, optimise_fully);
    // Only now: LLVM inlines the last call to an internal function whatever its size, and is slow on the result.
    for (llvm::Function* function : removable) function->setLinkage(llvm::GlobalValue::InternalLinkage);
    theirs.run(module, drop_unused);
    if (traits.discards_state_at_trap) on_each(simplify_accesses);
    if (traits.discards_state_at_trap) on_each(store_whole_words);
    if (module.getProfileSummary(false) != nullptr) theirs.run(module, separate_guesses);
    theirs.run(module, optimise_loops);
    theirs.run(module, finish);
    on_each(thaw_loads);
    // Again, since LLVM puts the test of the range back. The first time kept the loop from being rotated.
    on_each(thread_dispatch);
    vectorise_loops(module, machine, traits.marks_cards);

    std::vector<std::string> uncovered;
    on_each([&](llvm::Function& function) {
        if (function.hasFnAttribute(range_tested_attribute)) return;
        if (!accesses_are_covered(function)) uncovered.emplace_back(function.getName());
        if (traits.discards_state_at_trap) merge_probes(function, true);
        make_accesses_volatile(function);
    });
    return uncovered;
}

}  // namespace oribi::codegen
