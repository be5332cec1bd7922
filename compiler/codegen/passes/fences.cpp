// Keeps LLVM from moving an access ahead of a loop that may never end. It hoists a plain load out of a loop if every
// path through the loop leads to it, and takes an inner loop for a path that ends. A load out of bounds would then trap
// where the action should run into its deadline, and a node treats those two differently.
//
//     outer: inner: br %c, inner, after          outer: inner: br %c, inner, after
//            after: load i32, base        =>            after: call @fence
//                                                              load i32, base
//
// Needs: to run after inlining, and LLVM's passes on loops to run while the fences stand.
// Keeps: everything, since a fence does nothing and is removed again. LLVM sees a call that may not return, and that
// touches no memory of ours, so it moves past one only what cannot fault.

#include "compiler/codegen/passes/passes.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>

namespace oribi::codegen {
namespace {

constexpr char fence_symbol[] = "fence";

llvm::FunctionCallee fence_in(llvm::Module& module) {
    llvm::FunctionCallee fence = module.getOrInsertFunction(fence_symbol, llvm::Type::getVoidTy(module.getContext()));
    auto& declaration = llvm::cast<llvm::Function>(*fence.getCallee());
    declaration.setDoesNotThrow();
    // With no effect at all, it would be hoisted itself.
    declaration.setOnlyAccessesInaccessibleMemory();
    return fence;
}

}  // namespace

void fence_inner_loops(llvm::Function& function) {
    const llvm::DominatorTree tree{function};
    const llvm::LoopInfo loops{tree};
    llvm::SmallPtrSet<llvm::BasicBlock*, 8> fenced;
    for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
        if (loop->isOutermost()) continue;
        llvm::SmallVector<llvm::BasicBlock*> exits;
        loop->getExitBlocks(exits);
        for (llvm::BasicBlock* exit : exits)
            if (loops.getLoopFor(exit) != nullptr && fenced.insert(exit).second)
                llvm::IRBuilder<>{exit, exit->getFirstInsertionPt()}.CreateCall(fence_in(*function.getParent()));
    }
}

void remove_fences(llvm::Module& module) {
    llvm::Function* const fence = module.getFunction(fence_symbol);
    if (fence == nullptr) return;
    for (llvm::User* call : llvm::make_early_inc_range(fence->users()))
        llvm::cast<llvm::CallInst>(call)->eraseFromParent();
    fence->eraseFromParent();
}

}  // namespace oribi::codegen
