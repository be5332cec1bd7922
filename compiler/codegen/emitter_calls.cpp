// How guest functions and helpers call each other.
//
// LLVM guarantees a tail call only between functions of one prototype. So in a module with tail calls, every function
// takes all the argument registers, whatever its type, and the other arguments are in the transfer cells.

#include "compiler/codegen/emitter.hpp"

namespace oribi::codegen {
namespace {

constexpr unsigned first_integer = 2, first_vector = first_integer + layout::integer_argument_registers;

/// Says where each argument goes in a module with tail calls, in order.
class Places {
public:
    /// A position in the prototype, or nothing for the next transfer cell.
    std::optional<unsigned> next(const llvm::Type* type) {
        if (type->isIntegerTy())
            return integers_ < layout::integer_argument_registers ? std::optional{first_integer + integers_++}
                                                                  : std::nullopt;
        return vectors_ < layout::vector_argument_registers ? std::optional{first_vector + vectors_++} : std::nullopt;
    }

    std::size_t transferred = 0;

private:
    unsigned integers_ = 0;
    unsigned vectors_ = 0;
};

llvm::Type* vector_of(llvm::Type* scalar) {
    return llvm::FixedVectorType::get(scalar, 128 / scalar->getScalarSizeInBits());
}

llvm::Value* widen(Emitter& out, llvm::Value* value, llvm::Type* passed) {
    llvm::Type* const type = value->getType();
    if (type->isIntegerTy()) return out.CreateZExt(value, passed);
    if (!type->isVectorTy()) value = out.CreateInsertElement(vector_of(type), value, std::uint64_t{0});
    return out.CreateBitCast(value, passed);
}

llvm::Value* narrow_passed(Emitter& out, llvm::Value* passed, llvm::Type* type) {
    if (type->isIntegerTy()) return out.CreateTrunc(passed, type);
    if (type->isVectorTy()) return out.CreateBitCast(passed, type);
    return out.CreateExtractElement(out.CreateBitCast(passed, vector_of(type)), std::uint64_t{0});
}

}  // namespace

llvm::FunctionType* Unit::type(const FunctionType& type) const {
    llvm::LLVMContext& context = ir.getContext();
    llvm::SmallVector<llvm::Type*> params{llvm::PointerType::getUnqual(context), this->type(ValueType::i32)};
    if (module.has_tail_calls) {
        params.append(layout::integer_argument_registers, this->type(ValueType::i64));
        // With narrow lanes, those that a scalar leaves undefined share none with it.
        params.append(layout::vector_argument_registers, this->type(wasm::Shape::f32x4));
    } else {
        for (const ValueType param : type.params) params.push_back(this->type(param));
    }
    // Several results go through the transfer cells. Which registers LLVM would use for them is not specified.
    return llvm::FunctionType::get(
        type.results.size() == 1 ? this->type(type.results[0]) : llvm::Type::getVoidTy(context), params, false);
}

llvm::Value* Emitter::transfer_cell(std::size_t position) {
    return at(instance(), layout::cell_offset(unit.module.globals.size() + position));
}

void Emitter::receive(wasm::Types params) {
    Places places;
    for (unsigned position = first_integer; const ValueType param : params) {
        llvm::Type* const type = unit.type(param);
        if (!unit.module.has_tail_calls)
            parameters_.push_back(function.getArg(position++));
        else if (const std::optional<unsigned> place = places.next(type))
            parameters_.push_back(narrow_passed(*this, function.getArg(*place), type));
        else
            parameters_.push_back(read(type, transfer_cell(places.transferred++)));
    }
}

llvm::CallBase* Emitter::pass(llvm::FunctionCallee callee, Operands arguments, llvm::BasicBlock* pad) {
    Values all{instance(), depth};
    if (unit.module.has_tail_calls) {
        for (llvm::Type* const type : callee.getFunctionType()->params().drop_front(first_integer))
            all.push_back(llvm::PoisonValue::get(type));
        for (Places places; llvm::Value* const argument : arguments) {
            if (const std::optional<unsigned> place = places.next(argument->getType()))
                all[*place] = widen(*this, argument, all[*place]->getType());
            else
                write(argument, transfer_cell(places.transferred++));
        }
    } else {
        all.append(arguments.begin(), arguments.end());
    }

    llvm::CallBase* call = nullptr;
    if (pad == nullptr) {
        call = CreateCall(callee, all);
    } else {
        llvm::BasicBlock* const next = new_block();
        call = CreateInvoke(callee, next, pad, all);
        SetInsertPoint(next);
    }
    if (const llvm::Function* known = call->getCalledFunction()) call->setCallingConv(known->getCallingConv());
    call->addParamAttr(0, llvm::Attribute::SwiftSelf);
    if (!unit.module.has_handlers) call->setDoesNotThrow();
    // The callee's plain accesses would come with it.
    if (is_all_volatile()) call->setIsNoInline();
    return call;
}

Values Emitter::call(llvm::FunctionCallee callee, Operands arguments, wasm::Types results) {
    llvm::CallBase* const call = pass(callee, arguments, landing_pad);
    if (results.size() > 1) return from_cells(transfer_cell(0), results);
    return call->getType()->isVoidTy() ? Values{} : Values{call};
}

llvm::CallInst* Emitter::tail_call(llvm::FunctionCallee callee, Operands arguments) {
    auto* const call = llvm::cast<llvm::CallInst>(pass(callee, arguments, nullptr));
    call->setTailCallKind(unit.module.has_tail_calls ? llvm::CallInst::TCK_MustTail : llvm::CallInst::TCK_Tail);
    return_(call->getType()->isVoidTy() ? Values{} : Values{call});
    return call;
}

void Emitter::return_(Operands results) {
    if (results.size() > 1) store_cells(transfer_cell(0), results);
    results.size() == 1 ? CreateRet(results[0]) : CreateRetVoid();
    ClearInsertionPoint();
}

}  // namespace oribi::codegen
