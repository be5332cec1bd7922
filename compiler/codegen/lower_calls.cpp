#include "compiler/codegen/conventions.hpp"
#include "compiler/codegen/lowering.hpp"

namespace oribi::codegen {
namespace {

using llvm::Value;

/// `type` with one more parameter at the end.
FunctionType with_parameter(FunctionType type, ValueType last) {
    type.params.push_back(last);
    return type;
}

void publish_depth(Emitter& out) { out.write(out.depth, out.at(out.instance(), offsetof(layout::Instance, depth))); }

/// Returns what `callee` does. The function then has no frame of its own on the stack during the call.
void tail_call(Emitter& out, llvm::FunctionCallee callee, Operands arguments) {
    const Values results = out.call(callee, arguments);
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(&out.GetInsertBlock()->back())) call->setTailCall();
    out.return_(results);
}

/// Antelope's table is constant, so an indirect call is a switch over direct ones, which can be inlined.
void define_dispatch(Emitter& out, std::uint32_t type) {
    const wasm::Module& module = out.unit.module;
    Values arguments = out.parameters();
    Value* const index = arguments.pop_back_val();
    llvm::BasicBlock* const otherwise = out.new_block();
    llvm::SwitchInst* const table = out.CreateSwitch(index, otherwise);
    out.SetInsertPoint(otherwise);
    out.trap(TrapKind::indirect_call);

    const auto slots = module.constant_table();
    llvm::DenseMap<std::uint32_t, llvm::BasicBlock*> calls;
    for (std::uint32_t slot = 0; slots && slot < slots->size(); ++slot) {
        const std::optional<std::uint32_t> function = (*slots)[slot];
        if (!function || module.functions[*function].type != type) continue;
        llvm::BasicBlock*& call = calls[*function];
        if (call == nullptr) {
            out.SetInsertPoint(call = out.new_block());
            tail_call(out, out.unit.function(*function), arguments);
        }
        table->addCase(out.getInt32(slot), call);
    }
}

void define_foreign_call(Emitter& out, std::uint32_t type) {
    const std::vector<ValueType>& results = out.unit.module.types[type].results;
    Values arguments = out.parameters();
    Value* const reference = arguments.pop_back_val();
    Value* const slots = out.to_slots(arguments, results.size());
    publish_depth(out);
    out.call_runtime(offsetof(layout::Runtime, call_reference), {reference, out.getInt32(type), slots});
    out.check_stop();
    out.return_(out.from_slots(slots, results));
}

/// Calls within the instance directly, and leaves every other case to the runtime.
void define_table_call(Emitter& out, std::uint32_t type, std::uint32_t table) {
    const FunctionType& signature = out.unit.module.types[type];
    llvm::Function* const foreign =
        out.unit.helper("call_foreign." + llvm::Twine{type}, with_parameter(signature, ValueType::funcref),
                        [type](Emitter& body) { define_foreign_call(body, type); });
    foreign->addFnAttr(llvm::Attribute::NoInline);

    Values arguments = out.parameters();
    Value* const element = table_element(out, table, arguments.back(), TrapKind::indirect_call);
    arguments.back() = out.read(out.getInt64Ty(), element, Region::global);
    out.trap_if(out.CreateIsNull(arguments.back()), TrapKind::indirect_call);
    Value* const target = out.CreateIntToPtr(arguments.back(), out.getPtrTy());
    Value* const owner = out.pointer_at(target, offsetof(layout::FunctionRef, instance));
    Value* const elsewhere = out.CreateICmpNE(owner, out.instance());
    Value* const its_type = out.read(out.getInt32Ty(), out.at(target, offsetof(layout::FunctionRef, type)));
    out.leave_if(out.CreateOr(elsewhere, out.CreateICmpNE(its_type, out.getInt32(type))),
                 [&] { tail_call(out, foreign, arguments); });
    tail_call(out, {out.unit.type(signature), out.pointer_at(target, offsetof(layout::FunctionRef, code))},
              Operands{arguments}.drop_back());
}

}  // namespace

Values lower_call(Emitter& out, std::uint32_t function, Operands arguments) {
    if (builtin_of(out.unit, function) == Builtin::none)
        return out.call(out.unit.function(function), arguments, out.unit.module.type_of(function).results);
    out.take_frame();
    return lower_builtin(out, function, arguments);
}

Values lower_call_indirect(Emitter& out, const wasm::Instruction& instruction, Operands operands) {
    const std::uint32_t type = instruction.index, table = instruction.second;
    llvm::Function* const helper = out.unit.helper(
        "call_indirect." + llvm::Twine{type} + "." + llvm::Twine{table},
        with_parameter(out.unit.module.types[type], ValueType::i32), [type, table](Emitter& body) {
            return body.unit.antelope() ? define_dispatch(body, type) : define_table_call(body, type, table);
        });
    if (out.unit.calls.indirect_calls_may_resize) helper->addFnAttr(may_resize_attribute);
    return out.call(helper, operands, out.unit.module.types[type].results);
}

Values call_host(Emitter& out, std::uint32_t import, Operands arguments) {
    const std::vector<ValueType>& results = out.unit.module.type_of(import).results;
    Value* const slots = out.to_slots(arguments, results.size());
    if (!out.unit.antelope()) publish_depth(out);
    Value* const row =
        out.at(out.pointer_at(out.instance(), offsetof(layout::Instance, imports)), import * sizeof(layout::Import));
    Value* const target = out.pointer_at(row, offsetof(layout::Import, call));
    Value* const state = out.pointer_at(row, offsetof(layout::Import, state));
    Value* const caller = out.pointer_at(out.instance(), offsetof(layout::Instance, caller));
    llvm::Type* const pointer = out.getPtrTy();
    out.CreateCall(llvm::FunctionType::get(out.getVoidTy(), {pointer, pointer, pointer}, false), target,
                   {state, caller, slots})
        ->setDoesNotThrow();
    out.check_stop();
    return out.from_slots(slots, results);
}

void define_import(Emitter& out, std::uint32_t import) {
    // Inlining this saves one predictable call, and costs more than that in code size and compile time.
    out.function.addFnAttr(llvm::Attribute::NoInline);
    out.depth = out.take_frame();
    out.return_(call_host(out, import, out.parameters()));
}

void define_entry(Emitter& out, std::uint32_t type) {
    const FunctionType& signature = out.unit.module.types[type];
    Value* const code = out.CreateIntToPtr(out.parameters()[0], out.getPtrTy());
    Value* const slots = out.CreateIntToPtr(out.parameters()[1], out.getPtrTy());
    out.check_stop();
    out.store_slots(
        slots, out.call({out.unit.type(signature), code}, out.from_slots(slots, signature.params), signature.results));
    out.return_({});
}

}  // namespace oribi::codegen
