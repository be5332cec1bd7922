#include "compiler/codegen/float_assembly.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/VFABIDemangler.h>

namespace oribi::codegen {
namespace {

llvm::Function& stand_in(llvm::Module& module, llvm::StringRef stem, llvm::Type* type, unsigned operands) {
    const std::string name = (stem + FloatAssembly::suffix(type) + llvm::Twine{type->getPrimitiveSizeInBits()}).str();
    auto& function = *llvm::cast<llvm::Function>(
        module.getOrInsertFunction(name, llvm::FunctionType::get(type, std::vector(operands, type), false))
            .getCallee());
    function.setDoesNotAccessMemory();
    function.setDoesNotThrow();
    function.setWillReturn();
    function.setSpeculatable();
    function.addFnAttr(lanewise_attribute, stem);
    return function;
}

/// Replaces each lanewise call by what `make` builds from its stem and its operands.
void replace_lanewise(llvm::Function& function, auto make) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
        auto* const call = llvm::dyn_cast<llvm::CallInst>(&instruction);
        if (call == nullptr || !call->hasFnAttr(lanewise_attribute)) continue;
        llvm::IRBuilder<> out{call};
        const llvm::SmallVector<llvm::Value*, 2> operands{call->args()};
        call->replaceAllUsesWith(make(out, call->getFnAttr(lanewise_attribute).getValueAsString(), operands));
        call->eraseFromParent();
    }
}

}  // namespace

FloatAssembly::FloatAssembly(llvm::StringRef cpu_features)
    : has_avx_{llvm::is_contained(llvm::split(cpu_features, ','), "+avx")} {}

std::string FloatAssembly::suffix(const llvm::Type* type) {
    return {type->isVectorTy() ? 'p' : 's', type->getScalarType()->isFloatTy() ? 's' : 'd'};
}

llvm::CallInst* FloatAssembly::instruction(llvm::IRBuilderBase& out, const std::string& mnemonic, llvm::Type* result,
                                           llvm::ArrayRef<llvm::Value*> operands, std::string_view immediate) const {
    llvm::Type* const type = operands[0]->getType();
    std::string constraints = "=x,x", sources = has_avx_ && !type->isVectorTy() ? "$1, $1" : "$1";
    if (operands.size() == 2) {
        constraints = has_avx_ ? "=x,x,x" : "=x,0,x";
        sources = has_avx_ ? "$2, $1" : "$2";
    }
    // Even the assembler swaps the sources for a shorter encoding, unless it is told which to use.
    const char* const prefix = operands.size() == 2 ? "{vex3} v" : "v";
    const std::string text = (has_avx_ ? prefix : "") + mnemonic + ' ' + std::string{immediate} + sources + ", $0";
    auto* const signature = llvm::FunctionType::get(result, std::vector(operands.size(), type), false);
    llvm::CallInst* const call = out.CreateCall(llvm::InlineAsm::get(signature, text, constraints, false), operands);
    call->setDoesNotAccessMemory();
    call->setDoesNotThrow();
    call->addFnAttr(llvm::Attribute::WillReturn);
    return call;
}

llvm::CallInst* FloatAssembly::lanewise(llvm::IRBuilderBase& out, llvm::StringRef stem,
                                        llvm::ArrayRef<llvm::Value*> operands) const {
    llvm::Type* const type = operands[0]->getType();
    llvm::CallInst* const call = instruction(out, stem.str() + suffix(type), type, operands);
    call->addFnAttr(llvm::Attribute::get(out.getContext(), lanewise_attribute, stem));
    return call;
}

void FloatAssembly::offer_to_vectoriser(llvm::Function& function) const {
    llvm::Module& module = *function.getParent();
    replace_lanewise(function, [&](llvm::IRBuilder<>& out, llvm::StringRef stem, llvm::ArrayRef<llvm::Value*> values) {
        llvm::Type* const type = values[0]->getType();
        llvm::Function& scalar = stand_in(module, stem, type, values.size());
        llvm::SmallVector<std::string, 2> variants;
        for (unsigned bits = 128; bits <= (has_avx_ ? 256 : 128); bits *= 2) {
            const unsigned lanes = bits / type->getScalarSizeInBits();
            const llvm::Function& packed =
                stand_in(module, stem, llvm::FixedVectorType::get(type, lanes), values.size());
            variants.push_back(("_ZGV_LLVM_N" + llvm::Twine{lanes} + std::string(values.size(), 'v') + "_" +
                                scalar.getName() + "(" + packed.getName() + ")")
                                   .str());
        }
        llvm::CallInst* const call = out.CreateCall(&scalar, values);
        call->addFnAttr(
            llvm::Attribute::get(out.getContext(), llvm::VFABI::MappingsAttrName, llvm::join(variants, ",")));
        return call;
    });
}

void FloatAssembly::take_back(llvm::Function& function) const {
    replace_lanewise(function, [&](llvm::IRBuilder<>& out, llvm::StringRef stem, llvm::ArrayRef<llvm::Value*> values) {
        return lanewise(out, stem, values);
    });
}

}  // namespace oribi::codegen
