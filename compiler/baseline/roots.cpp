// The function's part of the root stack, as `wasm::Roots` plans it.

#include "compiler/baseline/function.hpp"

namespace oribi::baseline {

void FunctionCompiler::open_root_frame() {
    out_.mov(rax, ptr[instance + offsetof(layout::Instance, roots)]);
    out_.lea(rax, ptr[rax - roots().end_offset()]);
    out_.mov(root_frame_.address(0), rax);
    out_.mov(ptr[instance + offsetof(layout::Instance, roots)], rax);
    const std::size_t params = links_->module.type_of(function_).params.size();
    for (const Survey::Local& local : survey_.locals)
        if (local.root) store_root(*local.root, local.index < params ? local.home : Value::constant(ValueType::i64, 0));
}

void FunctionCompiler::close_root_frame() {
    out_.mov(r11, root_frame_.address(0));
    out_.lea(r11, ptr[r11 + roots().end_offset()]);
    out_.mov(ptr[instance + offsetof(layout::Instance, roots)], r11);
}

void FunctionCompiler::follow_roots(std::uint32_t site) {
    covered_ = roots().follow(site, [&](const wasm::Roots::Note& note) {
        const std::int64_t offset = wasm::Roots::operand_offset(note.slot);
        if (note.kind == wasm::Roots::Note::Kind::restore)
            load_root(stack_.move_to_cell(note.height), offset);
        else
            store_root(offset, stack_.top(stack_.height() - note.height).front());
    });
    if (wasm::may_collect(row().op)) cover(covered_);
}

void FunctionCompiler::cover(std::uint32_t operands) {
    out_.mov(rax, root_frame_.address(0));
    out_.lea(rax, ptr[rax + wasm::Roots::covering(operands)]);
    out_.mov(ptr[instance + offsetof(layout::Instance, roots)], rax);
}

void FunctionCompiler::load_root(const Value& to, std::int64_t offset) {
    const Value in_register = to.is_register() ? to : Value::of(ValueType::i64, rcx);
    out_.mov(rax, root_frame_.address(0));
    out_.mov(in_register.gpr64().cvt32(), ptr[rax + offset]);
    out_.move(to, in_register);
}

void FunctionCompiler::store_root(std::int64_t offset, const Value& from) {
    const Value in_register = from.is_register() ? from : Value::of(ValueType::i64, rcx);
    out_.move(in_register, from);
    out_.mov(rax, root_frame_.address(0));
    out_.mov(ptr[rax + offset], in_register.gpr64().cvt32());
}

}  // namespace oribi::baseline
