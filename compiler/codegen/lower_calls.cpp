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

/// Antelope's table is constant, so an indirect call is a switch over direct ones, which can be inlined.
void define_dispatch(Emitter& out, std::uint32_t type) {
    Values arguments = out.parameters();
    Value* const index = arguments.pop_back_val();
    llvm::BasicBlock* const otherwise = out.new_block();
    llvm::SwitchInst* const table = out.CreateSwitch(index, otherwise);
    out.SetInsertPoint(otherwise);
    out.trap(TrapKind::indirect_call);

    llvm::DenseMap<std::uint32_t, llvm::BasicBlock*> calls;
    for (auto [entry, end] = out.unit.calls.table_by_type.equal_range(type); entry != end; ++entry) {
        const auto [element, function] = entry->second;
        llvm::BasicBlock*& call = calls[function];
        if (call == nullptr) {
            out.SetInsertPoint(call = out.new_block());
            out.tail_call(out.unit.function(function), arguments);
        }
        table->addCase(out.getInt32(element), call);
    }
}

void define_foreign_call(Emitter& out, std::uint32_t type) {
    const std::vector<ValueType>& results = out.unit.module.types[type].results;
    Values arguments = out.parameters();
    Value* const reference = arguments.pop_back_val();
    Value* const cells = out.to_cells(arguments, results.size());
    publish_depth(out);
    out.call_runtime(offsetof(layout::Runtime, call_reference), {reference, out.getInt32(type), cells});
    out.check_stop(true);
    out.return_(out.from_cells(cells, results));
}

/// Ends the function with the call of a reference, or of a table's element, which is the last operand. It calls within
/// the instance directly, and leaves every other case to the runtime.
void call_reference(Emitter& out, std::uint32_t type, std::optional<std::uint32_t> table, Values operands) {
    const FunctionType& signature = out.unit.module.types[type];
    llvm::Function* const foreign =
        out.unit.helper("call_foreign." + llvm::Twine{type}, with_parameter(signature, ValueType::funcref),
                        [type](Emitter& body) { define_foreign_call(body, type); });
    foreign->addFnAttr(llvm::Attribute::NoInline);

    Value*& reference = operands.back();
    if (table)
        reference =
            out.read(out.getInt64Ty(), table_element(out, *table, reference, TrapKind::indirect_call), Region::global);
    out.trap_if(out.CreateIsNull(reference), table ? TrapKind::indirect_call : TrapKind::null_reference);
    Value* const target = out.CreateIntToPtr(reference, out.getPtrTy());
    Value* const owner = out.pointer_at(target, offsetof(layout::FunctionRef, instance));
    Value* const elsewhere = out.CreateICmpNE(owner, out.instance());
    // The validator has shown that a reference has a subtype, so only the way that it passes values is tested.
    Value* const its_type = out.read(
        out.getInt32Ty(),
        out.at(target, table ? offsetof(layout::FunctionRef, type) : offsetof(layout::FunctionRef, base_type)));
    Value* const wanted = out.getInt32(table ? type : out.unit.module.definitions[type].base);
    out.leave_if(out.CreateOr(elsewhere, out.CreateICmpNE(its_type, wanted)),
                 [&] { out.tail_call(foreign, operands); });
    out.tail_call({out.unit.type(signature), out.pointer_at(target, offsetof(layout::FunctionRef, code))},
                  Operands{operands}.drop_back());
}

std::optional<std::uint32_t> table_of(const wasm::Instruction& call) {
    return wasm::calls_reference(call.info->op) ? std::nullopt : std::optional{call.second};
}

Values call_directly(Emitter& out, std::uint32_t function, Operands arguments) {
    if (builtin_of(out.unit, function) == Builtin::none)
        return out.call(out.unit.function(function), arguments, out.unit.module.type_of(function).results);
    return out.as_function(function, [&] {
        out.take_frame();
        return lower_builtin(out, function, arguments);
    });
}

Values call_indirectly(Emitter& out, std::uint32_t type, std::optional<std::uint32_t> table, Operands operands) {
    const wasm::Module& module = out.unit.module;
    const std::string name = table ? "call_indirect." + std::to_string(type) + '.' + std::to_string(*table)
                                   : "call_ref." + std::to_string(type);
    llvm::Function* const helper = out.unit.helper(
        name, with_parameter(module.types[type], table ? module.tables[*table].size.address : ValueType::funcref),
        [type, table](Emitter& body) {
            return body.unit.traits().constant_table ? define_dispatch(body, type)
                                                     : call_reference(body, type, table, body.parameters());
        });
    if (out.unit.calls.indirect_calls_may_resize) helper->addFnAttr(may_resize_attribute);
    return out.call(helper, operands, module.types[type].results);
}

/// A function that an indirect call is likely to reach. It does if `found` equals `wanted`.
struct Guess {
    std::uint32_t function;
    Value* found;
    Value* wanted;
    llvm::MDNode* weights = nullptr;
};

llvm::SmallVector<Guess> guesses_for_reference(Emitter& out, std::uint32_t type, Value* reference) {
    const wasm::Module& module = out.unit.module;
    const LikelyCallees::Functions* likely = out.likely_callees.lookup(reference);
    if (likely == nullptr) likely = out.unit.likely_callees.of_type(type);
    if (likely == nullptr || !out.unit.options.optimise) return {};
    Value* const offset = out.CreateSub(reference, function_reference(out, 0));
    llvm::SmallVector<Guess> guesses;
    for (const std::uint32_t function : *likely)
        if (is_subtype(module.functions[function].type, type, module.definitions))
            guesses.push_back({function, offset, out.getInt64(function * sizeof(layout::FunctionRef))});
    return guesses;
}

/// Those of a reference, or the elements of a constant table that a site mostly calls.
llvm::SmallVector<Guess> guesses_for(Emitter& out, const wasm::Instruction& call, std::uint32_t site, Value* callee) {
    if (call.info->op == wasm::Op::call_ref) return guesses_for_reference(out, call.index, callee);
    if (!out.unit.traits().constant_table) return {};
    llvm::SmallVector<Guess> guesses;
    for (const auto [element, weights] : out.unit.frequencies.guesses(out.getContext(), site))
        if (const std::optional<std::uint32_t> function = out.unit.calls.function_at(element);
            function && out.unit.module.functions[*function].type == call.index)
            guesses.push_back({*function, callee, out.getInt32(element), weights});
    return guesses;
}

/// Tests for each guess, and calls its function directly. That is the call that the helper would make.
Values call_with_guesses(Emitter& out, const wasm::Instruction& call, std::uint32_t site, Operands operands) {
    const std::uint32_t type = call.index;
    llvm::BasicBlock* after = nullptr;
    llvm::SmallVector<llvm::PHINode*> results;
    const auto join = [&](const Values& values) {
        if (after == nullptr) {
            llvm::IRBuilder<> start{after = out.new_block()};
            for (const Value* value : values) results.push_back(start.CreatePHI(value->getType(), 2));
        }
        for (const auto [result, value] : llvm::zip(results, values)) result->addIncoming(value, out.GetInsertBlock());
        out.CreateBr(after);
    };
    for (const auto [function, found, wanted, weights] : guesses_for(out, call, site, operands.back())) {
        llvm::BasicBlock *const guessed = out.new_block(), *const next = out.new_block();
        out.CreateCondBr(out.CreateICmpEQ(found, wanted), guessed, next, weights);
        out.SetInsertPoint(guessed);
        join(out.call(out.unit.function(function), operands.drop_back(), out.unit.module.types[type].results));
        out.SetInsertPoint(next);
    }
    Values others = call_indirectly(out, type, table_of(call), operands);
    if (after == nullptr) return others;
    join(others);
    out.SetInsertPoint(after);
    return {results.begin(), results.end()};
}

void lower_tail_call(Emitter& out, const wasm::Instruction& instruction, Operands operands) {
    // Inlining on either side would keep this function in backtraces, which the other engines have left by then.
    out.function.addFnAttr(llvm::Attribute::NoInline);
    Value* const own_depth = std::exchange(out.depth, out.function.getArg(1));
    if (wasm::is_direct_call(instruction.info->op))
        out.tail_call(out.unit.function(instruction.index), operands)->setIsNoInline();
    else
        call_reference(out, instruction.index, table_of(instruction), Values{operands});
    out.depth = own_depth;
}

}  // namespace

Values lower_call(Emitter& out, const wasm::Instruction& instruction, std::uint32_t site, Operands operands) {
    if (instruction.info->op == wasm::Op::call) return call_directly(out, instruction.index, operands);
    if (!wasm::is_tail_call(instruction.info->op)) return call_with_guesses(out, instruction, site, operands);
    lower_tail_call(out, instruction, operands);
    return {};
}

Values call_host(Emitter& out, std::uint32_t import, Operands arguments) {
    const std::vector<ValueType>& results = out.unit.module.type_of(import).results;
    Value* const cells = out.to_cells(arguments, results.size());
    const bool may_enter_another_instance = !out.unit.traits().imports_only_host_functions;
    if (may_enter_another_instance) publish_depth(out);
    Value* const row =
        out.at(out.pointer_at(out.instance(), offsetof(layout::Instance, imports)), import * sizeof(layout::Import));
    Value* const target = out.pointer_at(row, offsetof(layout::Import, call));
    Value* const state = out.pointer_at(row, offsetof(layout::Import, state));
    Value* const caller = out.pointer_at(out.instance(), offsetof(layout::Instance, caller));
    llvm::Type* const pointer = out.getPtrTy();
    out.probe_stack();
    out.CreateCall(llvm::FunctionType::get(out.getVoidTy(), {pointer, pointer, pointer}, false), target,
                   {state, caller, cells})
        ->setDoesNotThrow();
    out.check_stop(may_enter_another_instance);
    return out.from_cells(cells, results);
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
    Value* const cells = out.CreateIntToPtr(out.parameters()[1], out.getPtrTy());
    out.check_stop();
    out.store_cells(
        cells, out.call({out.unit.type(signature), code}, out.from_cells(cells, signature.params), signature.results));
    out.return_({});
}

}  // namespace oribi::codegen
