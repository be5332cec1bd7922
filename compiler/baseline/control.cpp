// Blocks and branches. Entering a block spills the operand stack, so a branch moves only the values that it carries,
// which meet in their cells.

#include "compiler/baseline/convention.hpp"
#include "compiler/baseline/function.hpp"

namespace oribi::baseline {

using wasm::Op;

Condition FunctionCompiler::condition() {
    if (flags_) return *std::exchange(flags_, std::nullopt);
    if (const Value value = stack_.pop(); value.in == Value::In::memory) {
        out_.cmp(value.address(value.width()), 0);
    } else {
        const Xbyak::Reg32e reg = stack_.loaded(value).gpr();
        out_.test(reg, reg);
    }
    return Condition::not_equal;
}

void FunctionCompiler::conclude(Condition holds) {
    if (const Op next = step_[1].info->op;
        next == Op::br_if || next == Op::if_ || next == Op::select || next == Op::eqz) {
        flags_ = holds;
        return;
    }
    const Value truth = stack_.result(ValueType::i32);
    out_.set_if(holds, al);
    out_.movzx(truth.gpr(), al);
    stack_.push(truth);
}

void FunctionCompiler::open() {
    const Survey::Block& block = survey_.blocks[step_->index];
    const std::optional<Condition> holds = row().op == Op::if_ ? std::optional{counted_condition()} : std::nullopt;
    stack_.spill_all();
    Scope& opened = scopes_.emplace_back(Scope{stack_.height() - block.params.size(), block.params, block.results,
                                               block.is_loop, scopes_.back().handler});
    // Constants among the parameters go to their cells too, where another turn or the `else` finds them.
    for (std::size_t height = opened.height; const Value& value : stack_.top(block.params.size()))
        out_.move(stack_.cell(value.type, height++), value);
    stack_.resume(opened.height, block.params);

    if (holds) out_.jump_if(!*holds, opened.otherwise);
    if (!block.is_loop) return;
    store_constant_operands();
    out_.bind(opened.label);
    mark_ = {};
    count_work(block);
}

void FunctionCompiler::else_() {
    Scope& current = scopes_.back();
    if (std::exchange(alive_, true)) branch(current);
    out_.bind(current.otherwise);
    stack_.resume(current.height, current.params);
    mark_ = {};
}

void FunctionCompiler::end() {
    Scope& current = scopes_.back();
    if (current.is_try)
        end_try();
    else if (current.handler != scope(1).handler)
        try_clauses();
    const bool joins = current.label.is_awaited() || current.otherwise.is_awaited();
    if (joins && alive_) carry(current);
    if (joins || !alive_) {
        // Without an `else`, the parameters are the results, and are in their cells.
        out_.bind(current.otherwise);
        out_.bind(current.label);
        stack_.resume(current.height, current.results);
        mark_ = {};
    }
    alive_ = true;
    scopes_.pop_back();
}

Value FunctionCompiler::place_of_carried(const Scope& target, std::size_t position) const {
    if (&target == &scopes_.front()) return result_place(links_->module, target.results, position);
    return stack_.cell(target.carried()[position], target.height + position);
}

// No value moves up, so in this order none is overwritten before it is read.
void FunctionCompiler::carry(const Scope& target) {
    for (std::size_t i = 0; const Value& value : stack_.top(target.carried().size()))
        out_.move(place_of_carried(target, i++), value);
}

void FunctionCompiler::branch(Scope& target) {
    carry(target);
    out_.jump(target.label);
}

void FunctionCompiler::branch_if(Condition holds) {
    Scope& target = scope(step_->index);
    if (target.carried().empty()) return out_.jump_if(holds, target.label);
    Label past;
    out_.jump_if(!holds, past);
    branch(target);
    out_.bind(past);
}

void FunctionCompiler::test_reference() {
    const Value reference = stack_.top(1)[0];
    const Condition is_null = !condition();
    if (row().op == Op::br_on_null) branch_if(is_null);
    if (row().op == Op::ref_as_non_null) out_.jump_if(is_null, out_.trap(TrapKind::null_reference));
    stack_.push(reference);
    if (row().op != Op::br_on_non_null) return;
    branch_if(!is_null);
    stack_.pop();
}

void FunctionCompiler::branch_table() {
    const std::span depths = std::span{survey_.labels}.subspan(step_->bits, step_->second);
    const bool carries = !scope(step_->index).carried().empty();
    const auto label = [&](std::uint32_t depth) -> Label& { return carries ? scope(depth).pad : scope(depth).label; };

    out_.move(Value::of(ValueType::i32, eax), stack_.pop());
    count_outcome();
    out_.cmp(eax, step_->second);
    out_.jump_if(Condition::above_or_equal, label(step_->index));
    // Each row is the distance from its own end.
    Label table;
    out_.point_at(rcx, table);
    out_.lea(rcx, ptr[rcx + rax * 4 + 4]);
    out_.movsxd(rax, dword[rcx - 4]);
    out_.add(rax, rcx);
    out_.jmp(rax);
    out_.bind(table);
    for (const std::uint32_t depth : depths) out_.distance_to(label(depth));

    const auto land = [&](Scope& target) {
        if (!target.pad.is_awaited()) return;
        out_.bind(target.pad);
        target.pad = {};
        branch(target);
    };
    land(scope(step_->index));
    for (const std::uint32_t depth : depths) land(scope(depth));
}

void FunctionCompiler::select() {
    const Condition holds = condition();
    const Value otherwise = stack_.pop();
    const Value result = stack_.result_from(stack_.pop(), otherwise);
    if (result.is_integer()) {
        (otherwise.in == Value::In::constant ? stack_.loaded(otherwise) : otherwise).as_operand([&](const auto& from) {
            out_.move_if(!holds, result.gpr(), from);
        });
    } else {
        Label past;
        out_.jump_if(holds, past);
        out_.move(result, otherwise);
        out_.bind(past);
    }
    stack_.push(result);
}

}  // namespace oribi::baseline
