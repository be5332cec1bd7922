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
    "cgscc(inline,function-attrs,function(early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>))";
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

void run_passes(llvm::Module& module, llvm::TargetMachine& machine, bool antelope,
                std::span<llvm::Function* const> removable) {
    LlvmPasses theirs{machine};
    const auto on_each = [&](auto pass) {
        for (llvm::Function* function : definitions(module)) pass(*function);
    };
    theirs.run(module, clean_up);
    on_each(thread_dispatch);
    if (antelope) on_each(simplify_accesses);
    on_each(limit_inlining);
    theirs.run(module, optimise_fully);
    // Only now: LLVM inlines the last call to an internal function whatever its size, and is slow on the result.
    for (llvm::Function* function : removable) function->setLinkage(llvm::GlobalValue::InternalLinkage);
    theirs.run(module, drop_unused);
    if (antelope) on_each(simplify_accesses);
    if (antelope) on_each(store_whole_words);
    if (antelope) on_each(fence_inner_loops);
    theirs.run(module, optimise_loops);
    remove_fences(module);
    theirs.run(module, finish);
    // Again, since LLVM puts the test of the range back. The first time kept the loop from being rotated.
    on_each(thread_dispatch);
    vectorise_loops(module, machine, antelope);
    if (antelope) on_each([](llvm::Function& function) { merge_probes(function, true); });
}

}  // namespace oribi::codegen
