// Shapes the loop of a bytecode interpreter. If its head is one block that ends in the jump through the table, LLVM
// copies that to the end of each case. The processor then predicts each copy apart, and takes one jump a step, not
// three.
//
//     br (%op < 20), %table, %other           %index = umin(%op, 20)
//     table: switch %op, [0, %a] ...    =>    switch %index, [0, %a] ... [20, %other], default unreachable
//
// Needs: a dense switch that ends a loop's head, or that is alone in a block behind the head's test of its range.
// Keeps: the block that each value leads to, and the values of its phis. Every index has a case, so the `unreachable`
// is never met. It moves no access and no call.

#include "compiler/codegen/passes/passes.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace oribi::codegen {
namespace {

constexpr unsigned fewest_cases = 16;

/// Where each value of a dense range goes, and where the rest do.
struct Table {
    llvm::ConstantRange range;
    llvm::BasicBlock* otherwise;
    llvm::BasicBlock* otherwise_from;
};

/// The values that the test before a switch lets through, if it tests only that.
std::optional<Table> table_behind_test(llvm::SwitchInst& jump, llvm::BasicBlock& head) {
    using namespace llvm::PatternMatch;
    auto* const branch = llvm::dyn_cast<llvm::BranchInst>(head.getTerminator());
    const auto* test =
        branch != nullptr && branch->isConditional() ? llvm::dyn_cast<llvm::ICmpInst>(branch->getCondition()) : nullptr;
    const llvm::APInt* limit = nullptr;
    if (test == nullptr || jump.getParent()->size() != 1 || !match(test->getOperand(1), m_APInt(limit)))
        return std::nullopt;
    const bool on_true = branch->getSuccessor(0) == jump.getParent();
    auto range =
        llvm::ConstantRange::makeExactICmpRegion(on_true ? test->getPredicate() : test->getInversePredicate(), *limit);
    if (const llvm::APInt* shift = nullptr;
        match(test->getOperand(0), m_Add(m_Specific(jump.getCondition()), m_APInt(shift))))
        range = range.subtract(*shift);
    else if (test->getOperand(0) != jump.getCondition())
        return std::nullopt;
    return Table{range, branch->getSuccessor(on_true ? 1 : 0), &head};
}

std::optional<Table> table_of(llvm::SwitchInst& jump, llvm::BasicBlock& head) {
    if (jump.getParent() != &head) return table_behind_test(jump, head);
    auto range = llvm::ConstantRange::getEmpty(jump.getCondition()->getType()->getIntegerBitWidth());
    for (const auto& entry : jump.cases()) range = range.unionWith(entry.getCaseValue()->getValue());
    return Table{range, jump.getDefaultDest(), &head};
}

/// Gives every value an entry, with the last for all that are out of range, so that no test comes before the jump.
void make_total(llvm::SwitchInst& jump, llvm::BasicBlock& head, const Table& table) {
    llvm::Instruction* const old_end = head.getTerminator();
    llvm::IRBuilder<> out{old_end};
    const std::uint64_t size = (table.range.getUpper() - table.range.getLower()).getZExtValue();
    auto* const type = llvm::cast<llvm::IntegerType>(jump.getCondition()->getType());
    llvm::Value* const index = out.CreateBinaryIntrinsic(
        llvm::Intrinsic::umin, out.CreateSub(jump.getCondition(), out.getInt(table.range.getLower())),
        llvm::ConstantInt::get(type, size));
    llvm::BasicBlock* const never = llvm::BasicBlock::Create(head.getContext(), "", head.getParent());
    llvm::IRBuilder<>{never}.CreateUnreachable();
    llvm::SwitchInst* const total = out.CreateSwitch(index, never);

    // Each entry has a block of its own, since a target may get one value from the test and another from the switch.
    llvm::DenseMap<std::pair<llvm::BasicBlock*, llvm::BasicBlock*>, llvm::BasicBlock*> edges;
    for (std::uint64_t i = 0; i <= size; ++i) {
        llvm::BasicBlock* const from = i == size ? table.otherwise_from : jump.getParent();
        llvm::BasicBlock* const to =
            i == size ? table.otherwise
                      : jump.findCaseValue(out.getInt(table.range.getLower() + i))->getCaseSuccessor();
        llvm::BasicBlock*& edge = edges[{from, to}];
        if (edge == nullptr) {
            edge = llvm::BasicBlock::Create(head.getContext(), "", head.getParent(), to);
            llvm::IRBuilder<>{edge}.CreateBr(to);
            for (llvm::PHINode& phi : to->phis()) phi.addIncoming(phi.getIncomingValueForBlock(from), edge);
        }
        total->addCase(llvm::ConstantInt::get(type, i), edge);
    }
    if (llvm::SmallVector<std::uint32_t> old; llvm::extractBranchWeights(jump, old)) {
        // What is out of range, or takes the default, is taken to be rare.
        llvm::SmallVector<std::uint32_t> weights(size + 2, 1);
        weights[0] = 0;
        for (const auto& entry : jump.cases())
            if (const llvm::APInt i = entry.getCaseValue()->getValue() - table.range.getLower(); i.ult(size))
                weights[i.getZExtValue() + 1] = old[entry.getSuccessorIndex()];
        llvm::setBranchWeights(*total, weights, false);
    }
    for (unsigned i = 0; i < old_end->getNumSuccessors(); ++i) old_end->getSuccessor(i)->removePredecessor(&head, true);
    old_end->eraseFromParent();
}

llvm::SwitchInst* large_switch(llvm::BasicBlock& block) {
    auto* const jump = llvm::dyn_cast<llvm::SwitchInst>(block.getTerminator());
    return jump != nullptr && jump->getNumCases() >= fewest_cases ? jump : nullptr;
}

}  // namespace

void thread_dispatch(llvm::Function& function) {
    if (llvm::none_of(function, large_switch)) return;
    const llvm::DominatorTree tree{function};
    const llvm::LoopInfo loops{tree};
    for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
        llvm::BasicBlock& head = *loop->getHeader();
        llvm::SwitchInst* jump = large_switch(head);
        for (llvm::BasicBlock* next : llvm::successors(&head))
            if (jump == nullptr && next->getSinglePredecessor() != nullptr) jump = large_switch(*next);
        const std::optional<Table> table = jump != nullptr ? table_of(*jump, head) : std::nullopt;
        if (!table || table->range.isEmptySet() || table->range.isFullSet() ||
            table->range.isSizeLargerThan(std::min(2 * jump->getNumCases(), most_threaded_cases)))
            continue;
        make_total(*jump, head, *table);
    }
    llvm::EliminateUnreachableBlocks(function);
}

}  // namespace oribi::codegen
