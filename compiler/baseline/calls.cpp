#include "compiler/baseline/convention.hpp"
#include "compiler/baseline/function.hpp"

#include <algorithm>

namespace oribi::baseline {
namespace {

using wasm::Op;

struct Move {
    Value to;
    Value from;
};

/// Moves into general registers, of which some are the sources of others. It changes `r11`.
void move_at_once(Assembler& out, std::span<Move> moves) {
    while (!moves.empty()) {
        const auto ready = std::ranges::find_if(moves, [&](const Move& move) {
            return std::ranges::none_of(
                moves, [&](const Move& other) { return &other != &move && other.from.is_at(move.to); });
        });
        if (ready == moves.end()) {
            // Only cycles are left, so every source is an argument register.
            const Value aside = Value::of(moves[0].from.type, r11);
            out.move(aside, std::exchange(moves[0].from, aside));
            continue;
        }
        out.move(ready->to, ready->from);
        *ready = moves.back();
        moves = moves.first(moves.size() - 1);
    }
}

}  // namespace

// It leaves `rax` alone.
void FunctionCompiler::pass_arguments(const FunctionType& type) {
    const std::span<const Value> values = stack_.top(type.params.size());
    stack_.free_registers(values.size());
    // Moves to the stack come first, since they may pass through argument registers. Then come floats, which may too.
    std::array<Move, ArgumentPlaces::integer_registers.size()> integers;
    std::size_t count = 0;
    bool has_floats = false;
    for (ArgumentPlaces places{links_->module, 0}; const Value& value : values) {
        const Value place = places.next(value.type);
        if (place.in == Value::In::memory) out_.move(place, value);
        if (place.in == Value::In::gpr) integers[count++] = {place, value};
        has_floats |= place.in == Value::In::xmm;
    }
    for (ArgumentPlaces places{links_->module, 0}; const Value& value : has_floats ? values : values.first(0))
        if (const Value place = places.next(value.type); place.in == Value::In::xmm) out_.move(place, value);
    move_at_once(out_, std::span{integers}.first(count));
    out_.mov(edi, depth_.address(0));
    stack_.drop_to(stack_.height() - values.size());
}

void FunctionCompiler::finish_call(const FunctionType& type) {
    if (wasm::is_tail_call(row().op)) {
        out_.inc(edi);  // It gives its own frame back.
        alive_ = false;
        return out_.jump(tail_exit_);
    }
    out_.call(ptr[rax]);
    if (const std::uint32_t handler = scopes_.back().handler; handler != no_handler) {
        handlers_[handler].is_reached = true;
        landings_.push_back({static_cast<std::uint32_t>(out_.position()), handler});
    }
    mark_ = {};
    for (std::size_t i = 0; i < type.results.size(); ++i) {
        const Value place = result_place(links_->module, type.results, i);
        const Value result =
            type.results.size() == 1 ? stack_.result(place.type) : stack_.cell(place.type, stack_.height());
        out_.move(result, place);
        stack_.push(result);
    }
}

void FunctionCompiler::call() {
    const FunctionType& type = links_->module.type_of(step_->index);
    pass_arguments(type);
    out_.point(rax, links_->targets + step_->index);
    finish_call(type);
}

void FunctionCompiler::call_indirect() {
    const std::uint32_t type_index = step_->index;
    const FunctionType& type = links_->module.types[type_index];
    const bool by_reference = wasm::calls_reference(row().op);
    Label& refused = out_.trap(by_reference ? TrapKind::null_reference : TrapKind::indirect_call);
    if (traits().constant_table) {
        out_.move(Value::of(ValueType::i32, eax), stack_.pop());
        count_outcome();
        out_.cmp(eax, links_->table.size());
        out_.jump_if(Condition::above_or_equal, refused);
        out_.imul(rax, rax, sizeof(TableEntry));
        out_.point(rdx, links_->table.data());
        out_.cmp(dword[rdx + rax + offsetof(TableEntry, type)], type_index);
        out_.jump_if(Condition::not_equal, refused);
        out_.mov(rax, ptr[rdx + rax + offsetof(TableEntry, target)]);
        pass_arguments(type);
        return finish_call(type);
    }

    const Value operand = stack_.pop();
    out_.move(Value::of(ValueType::i64, rax),
              by_reference ? operand : table_element(step_->second, operand, TrapKind::indirect_call));
    out_.test(rax, rax);
    out_.jump_if(Condition::equal, refused);
    pass_arguments(type);
    Detour& foreign = detours_.emplace_back(Detour{.foreign_type = type_index});
    out_.cmp(ptr[rax + offsetof(layout::FunctionRef, instance)], instance);
    out_.jump_if(Condition::not_equal, foreign.start);
    // The validator has shown that a reference has a subtype, so only the way that it passes values is tested.
    if (by_reference)
        out_.cmp(dword[rax + offsetof(layout::FunctionRef, base_type)], links_->module.definitions[type_index].base);
    else
        out_.cmp(dword[rax + offsetof(layout::FunctionRef, type)], type_index);
    out_.jump_if(Condition::not_equal, foreign.start);
    out_.mov(eax, ptr[rax + offsetof(layout::FunctionRef, index)]);
    out_.point(r10, links_->targets);
    out_.lea(rax, ptr[r10 + rax * sizeof(Target)]);
    out_.bind(foreign.back);
    finish_call(type);
}

void FunctionCompiler::call_execute(Op op, std::uint32_t index, std::uint32_t second) {
    out_.mov(rdi, instance);
    out_.mov(esi, static_cast<std::uint32_t>(op));
    out_.mov(edx, index);
    out_.mov(ecx, second);
    out_.call_host(ptr[instance + offsetof(layout::Instance, runtime.execute)]);
}

void FunctionCompiler::execute_in_runtime(std::size_t operands, std::optional<ValueType> result) {
    stack_.free_registers(operands);
    for (std::size_t i = operands; i-- > 0;) {
        const Value value = stack_.pop();
        out_.move(Value::at(value.type, rsp, i * sizeof(Slot)), value);
    }
    out_.mov(r8, rsp);
    call_execute(row().op, step_->index, step_->second);
    out_.check_stop();
    mark_ = {};
    if (!result) return;
    const Value before = stack_.result(*result);
    out_.mov(before.gpr(), ptr[rsp]);
    stack_.push(before);
}

}  // namespace oribi::baseline
