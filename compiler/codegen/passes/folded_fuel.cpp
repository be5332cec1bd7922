#include "compiler/codegen/passes/folded_fuel.hpp"

#include "compiler/codegen/conventions.hpp"
#include "compiler/codegen/passes/passes.hpp"

#include <llvm/IR/PatternMatch.h>

namespace oribi::codegen {
namespace {

bool runs_out_of_fuel(const llvm::BasicBlock& block) {
    const auto call = llvm::find_if(block, is_real_call);
    return block.phis().empty() && call != block.end() &&
           llvm::cast<llvm::CallBase>(*call).hasFnAttr(out_of_fuel_attribute);
}

}  // namespace

std::unique_ptr<FoldedFuelTest> FoldedFuelTest::fold(llvm::BasicBlock& head) {
    using namespace llvm::PatternMatch;
    auto* const branch = llvm::dyn_cast<llvm::BranchInst>(head.getTerminator());
    if (branch == nullptr || !branch->isConditional() || !runs_out_of_fuel(*branch->getSuccessor(0))) return nullptr;
    const llvm::BasicBlock& rest = *branch->getSuccessor(1);
    if (rest.getSinglePredecessor() != &head || !rest.phis().empty() ||
        !llvm::is_contained(llvm::successors(&rest), &head))
        return nullptr;
    for (llvm::Instruction& instruction : llvm::reverse(head)) {
        if (!instruction.mayReadOrWriteMemory()) continue;
        auto* const note = llvm::dyn_cast<llvm::StoreInst>(&instruction);
        const bool is_tested =
            note != nullptr && note->isVolatile() && linear_pointer(*note) == nullptr &&
            match(branch->getCondition(),
                  m_SpecificICmp(llvm::CmpInst::ICMP_SLT, m_Specific(note->getValueOperand()), m_Zero()));
        return is_tested ? std::make_unique<FoldedFuelTest>(*note, *branch) : nullptr;
    }
    return nullptr;
}

FoldedFuelTest::FoldedFuelTest(llvm::StoreInst& note, llvm::BranchInst& branch)
    : note{note},
      has_run_out_{branch.getCondition()},
      trap_{branch.getSuccessor(0)},
      first_after_{&branch.getSuccessor(1)->front()},
      weights_{branch.getMetadata(llvm::LLVMContext::MD_prof)},
      location_{branch.getDebugLoc()} {
    llvm::BasicBlock &head = *branch.getParent(), &rest = *branch.getSuccessor(1);
    branch.eraseFromParent();
    rest.replaceSuccessorsPhiUsesWith(&head);
    head.splice(head.end(), &rest);
    rest.eraseFromParent();
}

FoldedFuelTest::~FoldedFuelTest() {
    llvm::BasicBlock& head = *note.getParent();
    llvm::BasicBlock* const rest = head.splitBasicBlock(first_after_);
    head.getTerminator()->eraseFromParent();
    llvm::IRBuilder<>{&head}.CreateCondBr(has_run_out_, trap_, rest, weights_)->setDebugLoc(location_);
}

}  // namespace oribi::codegen
