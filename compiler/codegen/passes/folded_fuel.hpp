#pragma once

#include <llvm/IR/Instructions.h>

#include <memory>

namespace oribi::codegen {

/// A metered loop tests its fuel at its head, and so has two blocks. While this lives, the loop is one block without
/// that branch, as `CountedLoop` needs it.
///
///     head: ...; store volatile %left; br (%left < 0), trap, rest    <=>    head: ...; store volatile %left; ...
class FoldedFuelTest {
public:
    /// Null unless the block is the head of such a loop.
    [[nodiscard]] static std::unique_ptr<FoldedFuelTest> fold(llvm::BasicBlock& head);

    FoldedFuelTest(llvm::StoreInst& note, llvm::BranchInst& branch);
    FoldedFuelTest(const FoldedFuelTest&) = delete;
    FoldedFuelTest& operator=(const FoldedFuelTest&) = delete;
    ~FoldedFuelTest();

    /// The store of what the test finds.
    llvm::StoreInst& note;

private:
    llvm::Value* has_run_out_;
    llvm::BasicBlock* trap_;
    llvm::Instruction* first_after_;
    llvm::MDNode* weights_;
    llvm::DebugLoc location_;
};

}  // namespace oribi::codegen
