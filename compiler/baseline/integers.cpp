#include "compiler/baseline/function.hpp"

namespace oribi::baseline {

using wasm::Op;
using In = Value::In;

void FunctionCompiler::compare() {
    using enum Condition;
    Value b = stack_.pop(), a = stack_.pop();
    if (b.in == In::constant && !b.is_immediate()) b = stack_.loaded(b);
    if (a.in == In::constant || b.in == In::memory) a = stack_.loaded(a);
    a.as_operand([&](const auto& left) {
        if (b.in == In::constant) return out_.cmp(left, b.immediate());
        b.as_operand([&](const auto& right) { out_.cmp(left, right); });
    });
    // In the order of `Op`, from `eq`.
    static constexpr std::array if_signed{equal, not_equal, less, greater, less_or_equal, greater_or_equal};
    static constexpr std::array if_unsigned{equal, not_equal, below, above, below_or_equal, above_or_equal};
    conclude((row().is_signed() ? if_signed : if_unsigned)[static_cast<int>(row().op) - static_cast<int>(Op::eq)]);
}

void FunctionCompiler::arithmetic() {
    const Op op = row().op;
    Value b = stack_.pop(), a = stack_.pop();
    // The first operand is overwritten, so the better one for that is in a register of its own.
    if (op != Op::sub && (a.in == In::constant || (b.is_register() && b.local == Value::no_local))) std::swap(a, b);
    if (b.in == In::constant && !b.is_immediate()) b = stack_.loaded(b);

    if (op == Op::add && a.is_register() && b.in != In::memory) {
        const Value sum = stack_.result(a.type);
        out_.lea(sum.gpr(), ptr[b.is_register() ? a.gpr64() + b.gpr64() : a.gpr64() + b.bits]);
        return stack_.push(sum);
    }
    const Value result = stack_.result_from(a, b);
    const Xbyak::Reg32e to = result.gpr();
    const auto apply = [&](const auto& from) {
        switch (op) {
        case Op::add: return out_.add(to, from);
        case Op::sub: return out_.sub(to, from);
        case Op::and_: return out_.and_(to, from);
        case Op::or_: return out_.or_(to, from);
        default: return out_.xor_(to, from);
        }
    };
    if (b.in == In::constant)
        op == Op::mul ? out_.imul(to, to, static_cast<int>(b.bits)) : apply(b.immediate());
    else
        b.as_operand([&](const Xbyak::Operand& from) { op == Op::mul ? out_.imul(to, from) : apply(from); });
    stack_.push(result);
}

void FunctionCompiler::shift() {
    const Value count = stack_.pop();
    if (count.in != In::constant) out_.move(Value::of(count.type, rcx), count);
    const Value result = stack_.result_from(stack_.pop());
    const auto apply = [&](const auto& by) {
        if (row().op == Op::shl) return out_.shl(result.gpr(), by);
        if (row().op == Op::rotl) return out_.rol(result.gpr(), by);
        if (row().op == Op::rotr) return out_.ror(result.gpr(), by);
        row().is_signed() ? out_.sar(result.gpr(), by) : out_.shr(result.gpr(), by);
    };
    count.in == In::constant ? apply(static_cast<int>(count.bits & (result.width() - 1))) : apply(cl);
    stack_.push(result);
}

void FunctionCompiler::divide() {
    const Value b = stack_.pop(), a = stack_.pop();
    const Value quotient = Value::of(a.type, rax), remainder = Value::of(a.type, rdx);
    const Xbyak::Reg32e divisor = stack_.loaded(b).gpr();
    const auto may_be = [&](std::int64_t value) { return b.in != In::constant || b.bits == value; };
    if (may_be(0)) {
        out_.test(divisor, divisor);
        out_.jump_if(Condition::equal, out_.trap(TrapKind::division_by_zero));
    }
    out_.move(quotient, a);
    out_.xor_(edx, edx);
    Label usual, done;
    if (row().is_signed() && may_be(-1)) {
        // The processor would fault on the most negative number, even for its remainder.
        out_.cmp(divisor, -1);
        out_.jump_if(Condition::not_equal, usual);
        out_.neg(quotient.gpr());
        if (row().op == Op::div) out_.jump_if(Condition::overflow, out_.trap(TrapKind::division_overflow));
        out_.jump(done);
        out_.bind(usual);
    }
    if (row().is_signed()) a.width() == 32 ? out_.cdq() : out_.cqo();
    row().is_signed() ? out_.idiv(divisor) : out_.div(divisor);
    out_.bind(done);
    const Value result = stack_.result(a.type);
    out_.move(result, row().op == Op::div ? quotient : remainder);
    stack_.push(result);
}

void FunctionCompiler::count_bits() {
    const Value a = stack_.loaded(stack_.pop());
    const Value result = stack_.result(a.type);
    const int width = a.width();
    if (row().op == Op::popcnt) {
        out_.popcnt(result.gpr(), a.gpr());
    } else {
        // A scan of zero has no result, so it gets the one that leads to the width.
        const bool leading = row().op == Op::clz;
        out_.mov(eax, leading ? 2 * width - 1 : width);
        leading ? out_.bsr(result.gpr(), a.gpr()) : out_.bsf(result.gpr(), a.gpr());
        out_.cmove(result.gpr().cvt32(), eax);
        if (leading) out_.xor_(result.gpr(), width - 1);
    }
    stack_.push(result);
}

void FunctionCompiler::resize() {
    const Value a = stack_.loaded(stack_.pop());
    const Value result = stack_.result(wasm::type_of(row().result));
    const int bits = row().op == Op::extend_low_bits ? 8 * wasm::bytes_of(row().stored) : 32;
    const Xbyak::Reg from = a.gpr64().changeBit(bits);
    if (!row().is_signed())
        out_.mov(result.gpr().cvt32(), from);
    else
        bits == 32 ? out_.movsxd(result.gpr64(), from) : out_.movsx(result.gpr(), from);
    stack_.push(result);
}

void FunctionCompiler::integer() {
    switch (const Op op = row().op) {
    case Op::clz:
    case Op::ctz:
    case Op::popcnt: return count_bits();
    case Op::div:
    case Op::rem: return divide();
    case Op::shl:
    case Op::shr:
    case Op::rotl:
    case Op::rotr: return shift();
    case Op::wrap:
    case Op::extend:
    case Op::extend_low_bits: return resize();
    case Op::to_float: return to_float();
    case Op::reinterpret: return floating();
    default: return op <= Op::ge ? compare() : arithmetic();
    }
}

}  // namespace oribi::baseline
