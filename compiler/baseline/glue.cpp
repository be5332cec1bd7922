#include "compiler/baseline/glue.hpp"

#include "compiler/baseline/convention.hpp"

namespace oribi::baseline::glue {
namespace {

Value cell_at(const Xbyak::Reg64& cells, std::size_t position, ValueType type) {
    return Value::at(held_as(type), cells, position * sizeof(Slot));
}

/// Calls `visit` with the position and the place of each argument that is in a register, or of each that is not.
void for_each_argument(ArgumentPlaces places, const FunctionType& type, bool in_register, auto visit) {
    for (std::size_t i = 0; i < type.params.size(); ++i)
        if (const Value place = places.next(type.params[i]); place.is_register() == in_register) visit(i, place);
}

/// A function that hands its arguments to the runtime, as cells at the stack pointer.
Routine call_out(Assembler& out, const wasm::Module& module, const FunctionType& type, auto call) {
    out.open_frame(std::max({type.params.size(), type.results.size(), std::size_t{1}}) * sizeof(Slot));
    for (const bool in_register : {true, false}) {
        for_each_argument({module, out.incoming()}, type, in_register,
                          [&](std::size_t i, const Value& place) { out.move(cell_at(rsp, i, place.type), place); });
    }
    call();
    out.check_stop();
    for (std::size_t i = 0; i < type.results.size(); ++i)
        out.move(result_place(module, type.results, i), cell_at(rsp, i, type.results[i]));
    out.close_frame();
    return out.finish();
}

void publish_depth(Assembler& out) { out.mov(ptr[instance + offsetof(layout::Instance, depth)], edi); }

}  // namespace

// `oribi_enter` has saved the registers that this changes.
Routine entry(Assembler& out, const wasm::Module& module, std::uint32_t type_index) {
    const FunctionType& type = module.types[type_index];
    out.open_frame(ArgumentPlaces::stack_bytes(module, type.params));
    out.mov(instance, rdi);
    out.mov(edi, esi);
    out.mov(r10, rdx);
    out.mov(rbx, rcx);
    out.check_stop();
    for (const bool in_register : {false, true})
        for_each_argument({module, 0}, type, in_register,
                          [&](std::size_t i, const Value& place) { out.move(place, cell_at(rbx, i, place.type)); });
    out.call(r10);
    for (std::size_t i = 0; i < type.results.size(); ++i)
        out.move(cell_at(rbx, i, type.results[i]), result_place(module, type.results, i));
    out.close_frame();
    return out.finish();
}

Routine import(Assembler& out, const wasm::Module& module, std::uint32_t function) {
    return call_out(out, module, module.type_of(function), [&] {
        out.sub(edi, 1);
        out.jump_if(Condition::below, out.trap(TrapKind::call_depth));
        if (!module.traits().imports_only_host_functions) publish_depth(out);
        const std::size_t row = function * sizeof(layout::Import);
        out.mov(rax, ptr[instance + offsetof(layout::Instance, imports)]);
        out.mov(rdi, ptr[rax + row + offsetof(layout::Import, state)]);
        out.mov(rsi, ptr[instance + offsetof(layout::Instance, caller)]);
        out.mov(rdx, rsp);
        out.call_host(ptr[rax + row + offsetof(layout::Import, call)]);
    });
}

Routine foreign_call(Assembler& out, const wasm::Module& module, std::uint32_t type) {
    return call_out(out, module, module.types[type], [&] {
        publish_depth(out);
        out.mov(rdi, instance);
        out.mov(rsi, r10);
        out.mov(edx, type);
        out.mov(rcx, rsp);
        out.call_host(ptr[instance + offsetof(layout::Instance, runtime.call_reference)]);
    });
}

Routine resolver(Assembler& out, const Links& links) {
    std::vector<Value> passed{Value::of(ValueType::i64, rdi), Value::of(ValueType::i64, r10)};
    for (const Xbyak::Reg64& reg : ArgumentPlaces::integer_registers) passed.push_back(Value::of(ValueType::i64, reg));
    for (int i = 0; i < ArgumentPlaces::vector_registers; ++i)
        passed.push_back(Value::of(ValueType::v128, Xbyak::Xmm{i}));

    out.open_frame(passed.size() * sizeof(Slot));
    for (std::size_t i = 0; i < passed.size(); ++i) out.move(cell_at(rsp, i, passed[i].type), passed[i]);
    out.mov(rdi, instance);
    out.mov(rsi, rax);
    out.point(rax, links.resolve);
    out.call_host(rax);
    out.check_stop();
    for (std::size_t i = 0; i < passed.size(); ++i) out.move(passed[i], cell_at(rsp, i, passed[i].type));
    out.close_frame_and_jump(rax);
    return out.finish();
}

}  // namespace oribi::baseline::glue
