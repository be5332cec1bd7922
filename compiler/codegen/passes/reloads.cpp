// Keeps a value that very many blocks use on the stack, and loads it in each. LLVM's register coalescer and peephole
// optimiser walk all the uses of a register for each copy of it, which takes quadratic time.
//
//     %v = ...                    %v = ...
//                                 store volatile %v, %cell
//   block:                 =>   block:
//                                 %w = load volatile %cell
//     use %v                      use %w
//
// Needs: to run after mark_cards, which must see that two addresses have one base.
// Keeps: every value. The cell is written only where the value is defined, and that dominates each load. The accesses
// are volatile only so that the back end does not join the pieces again.

#include "compiler/codegen/passes/passes.hpp"

#include <llvm/IR/InstIterator.h>

namespace oribi::codegen {
namespace {

/// For a phi, where the value comes from.
llvm::BasicBlock* block_of(const llvm::Use& use) {
    if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(use.getUser())) return phi->getIncomingBlock(use);
    return llvm::cast<llvm::Instruction>(use.getUser())->getParent();
}

bool is_busy(const llvm::Value& value, unsigned most_blocks) {
    // An `invoke` ends its block, so there is no sure place after it for the store.
    if (!value.hasNUsesOrMore(most_blocks + 1) || llvm::isa<llvm::AllocaInst, llvm::InvokeInst>(value)) return false;
    llvm::SmallPtrSet<llvm::BasicBlock*, 32> blocks;
    for (const llvm::Use& use : value.uses()) blocks.insert(block_of(use));
    return blocks.size() > most_blocks;
}

void reload(llvm::Value& value, llvm::Function& function) {
    llvm::IRBuilder<> out{&function.getEntryBlock(), function.getEntryBlock().begin()};
    llvm::AllocaInst* const cell = out.CreateAlloca(value.getType());
    if (auto* const defined = llvm::dyn_cast<llvm::Instruction>(&value))
        out.SetInsertPoint(*defined->getInsertionPointAfterDef());
    llvm::DenseMap<llvm::BasicBlock*, llvm::Value*> copies{{out.GetInsertBlock(), &value}};
    out.CreateStore(&value, cell, true);
    for (llvm::Use& use : llvm::make_early_inc_range(value.uses())) {
        llvm::BasicBlock* const block = block_of(use);
        llvm::Value*& copy = copies[block];
        if (copy == nullptr)
            copy = llvm::IRBuilder<>{block, block->getFirstInsertionPt()}.CreateLoad(value.getType(), cell, true);
        if (copy != &value) use.set(copy);
    }
}

}  // namespace

void reload_busy_values(llvm::Function& function, unsigned most_blocks) {
    if (function.size() <= most_blocks) return;
    llvm::SmallVector<llvm::Value*> busy;
    // The instance has a register of its own.
    for (llvm::Argument& argument : llvm::drop_begin(function.args()))
        if (is_busy(argument, most_blocks)) busy.push_back(&argument);
    for (llvm::Instruction& instruction : llvm::instructions(function))
        if (is_busy(instruction, most_blocks)) busy.push_back(&instruction);
    for (llvm::Value* value : busy) reload(*value, function);
}

}  // namespace oribi::codegen
