#include "compiler/codegen/conventions.hpp"
#include "compiler/codegen/passes/passes.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/PatternMatch.h>

namespace oribi::codegen {

bool is_real_call(const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return call != nullptr && !call->isInlineAsm() && !llvm::isa<llvm::IntrinsicInst>(call);
}

bool may_resize(const llvm::Instruction& instruction) {
    if (!is_real_call(instruction)) return false;
    // An indirect call goes to the runtime, which may be growing the memory.
    const auto& call = llvm::cast<llvm::CallBase>(instruction);
    if (call.getCalledFunction() != nullptr) return call.hasFnAttr(may_resize_attribute);
    return !call.hasFnAttr(trap_attribute) && !call.hasFnAttr(out_of_fuel_attribute);
}

llvm::Value* linear_pointer(llvm::Instruction& instruction) {
    llvm::Value* const pointer = llvm::getLoadStorePointerOperand(&instruction);
    return pointer != nullptr && pointer->getType()->getPointerAddressSpace() == gs_address_space ? pointer : nullptr;
}

Address split_address(llvm::Value* pointer, const llvm::DataLayout& layout) {
    llvm::APInt offset{64, 0};
    llvm::Value* base = pointer->stripAndAccumulateConstantOffsets(layout, offset, true);
    if (llvm::isa<llvm::GlobalVariable>(base)) return {nullptr, offset.getSExtValue()};
    if (const auto* sum = llvm::dyn_cast<llvm::GEPOperator>(base);
        sum != nullptr && llvm::isa<llvm::GlobalVariable>(sum->getPointerOperand()) && sum->getNumIndices() == 1 &&
        sum->getSourceElementType()->isIntegerTy(8) && sum->getOperand(1)->getType()->isIntegerTy(64))
        base = sum->getOperand(1);
    return {base, offset.getSExtValue()};
}

Sum split_sum(llvm::Value* value) {
    using namespace llvm::PatternMatch;
    std::uint32_t addend = 0;
    llvm::Value* inner = nullptr;
    for (llvm::ConstantInt* constant = nullptr;; value = inner) {
        if (match(value, m_AddLike(m_Value(inner), m_ConstantInt(constant))))
            addend += constant->getZExtValue();
        else if (match(value, m_Sub(m_Value(inner), m_ConstantInt(constant))))
            addend -= constant->getZExtValue();
        else
            return {value, addend};
    }
}

}  // namespace oribi::codegen
