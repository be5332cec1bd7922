// SSE gives the chain's NaN bits when the left operand is the first source, so operands are never swapped.

#include "compiler/baseline/function.hpp"

#include <cmath>

namespace oribi::baseline {
namespace {

using wasm::Op;
using wasm::Shape;
using G = Xbyak::CodeGenerator;

/// The forms of an instruction for `f32`, `f64`, `f32x4` and `f64x2`.
using Forms = std::array<void (G::*)(const Xbyak::Xmm&, const Xbyak::Operand&), 4>;

constexpr Forms add{&G::addss, &G::addsd, &G::addps, &G::addpd};
constexpr Forms subtract{&G::subss, &G::subsd, &G::subps, &G::subpd};
constexpr Forms multiply{&G::mulss, &G::mulsd, &G::mulps, &G::mulpd};
constexpr Forms quotient{&G::divss, &G::divsd, &G::divps, &G::divpd};
constexpr Forms root{&G::sqrtss, &G::sqrtsd, &G::sqrtps, &G::sqrtpd};
constexpr Forms lesser{&G::minss, &G::minsd, &G::minps, &G::minpd};
constexpr Forms greater{&G::maxss, &G::maxsd, &G::maxps, &G::maxpd};
constexpr Forms other_width{&G::cvtss2sd, &G::cvtsd2ss, &G::cvtps2pd, &G::cvtpd2ps};
constexpr Forms order{&G::ucomiss, &G::ucomisd};
constexpr Forms equal{&G::cmpeqss, &G::cmpeqsd, &G::cmpeqps, &G::cmpeqpd};
constexpr Forms unequal{&G::cmpneqss, &G::cmpneqsd, &G::cmpneqps, &G::cmpneqpd};
constexpr Forms less{&G::cmpltss, &G::cmpltsd, &G::cmpltps, &G::cmpltpd};
constexpr Forms less_or_equal{&G::cmpless, &G::cmplesd, &G::cmpleps, &G::cmplepd};
constexpr Forms unordered{&G::cmpunordss, &G::cmpunordsd, &G::cmpunordps, &G::cmpunordpd};

/// Writes the form of an instruction that suits a shape.
struct Sse {
    Assembler& out;
    Shape shape;

    [[nodiscard]] bool is_double() const noexcept { return wasm::lane_of(shape) == Shape::f64; }
    [[nodiscard]] std::uint64_t signs() const noexcept {
        return is_double() ? 0x8000'0000'0000'0000 : 0x8000'0000'8000'0000;
    }

    void operator()(const Forms& forms, const Xbyak::Xmm& to, const Xbyak::Xmm& from) const {
        (out.*forms[2 * wasm::is_vector(shape) + is_double()])(to, from);
    }

    void load(const Xbyak::Xmm& to, double value) const {
        out.fill(to, is_double() ? std::bit_cast<std::uint64_t>(value)
                                 : std::bit_cast<std::uint32_t>(static_cast<float>(value)));
    }

    void round(const Xbyak::Xmm& value, Op op) const {
        constexpr int quietly = 8;
        const int mode = quietly | (op == Op::nearest ? 0 : op == Op::floor ? 1 : op == Op::ceil ? 2 : 3);
        if (wasm::is_vector(shape))
            return is_double() ? out.roundpd(value, value, mode) : out.roundps(value, value, mode);
        is_double() ? out.roundsd(value, value, mode) : out.roundss(value, value, mode);
    }

    void truncate(const Xbyak::Reg& to, const Xbyak::Xmm& from) const {
        is_double() ? out.cvttsd2si(to, from) : out.cvttss2si(to, from);
    }
};

}  // namespace

void FunctionCompiler::compare_floats() {
    const Op op = row().op;
    const Sse sse{out_, row().params[0]};
    Value b = stack_.pop(), a = stack_.pop();
    if (op == Op::gt || op == Op::ge) std::swap(a, b);
    const bool strict = op == Op::lt || op == Op::gt, is_equality = op == Op::eq || op == Op::ne;
    const Xbyak::Xmm right = stack_.loaded(b).xmm();
    if (!is_equality && !wasm::is_vector(sse.shape)) {
        // A NaN counts as below, so these are false for it.
        sse(order, right, stack_.loaded(a).xmm());
        return conclude(strict ? Condition::above : Condition::above_or_equal);
    }
    const Value mask = stack_.loaded(a);
    sse(op == Op::eq ? equal : op == Op::ne ? unequal : strict ? less : less_or_equal, mask.xmm(), right);
    if (wasm::is_vector(sse.shape)) return stack_.push(mask);
    out_.movd(eax, mask.xmm());
    out_.test(eax, eax);
    conclude(Condition::not_equal);
}

void FunctionCompiler::min_or_max(const Xbyak::Xmm& a, const Xbyak::Xmm& b) {
    const Sse sse{out_, row().params[0]};
    const bool min = row().op == Op::min;
    // What a NaN gives. Antelope picks it as it is.
    if (traits().keeps_signalling_nans) {
        out_.movaps(xmm0, a);
        sse(unordered, xmm0, a);
        out_.movaps(xmm1, b);
        out_.blendvps(xmm1, a);
    } else {
        out_.movaps(xmm1, a);
        sse(add, xmm1, b);
    }
    out_.movaps(xmm0, a);
    sse(unordered, xmm0, b);
    // The two orders differ only for zeros, in the sign.
    out_.movaps(xmm2, b);
    sse(min ? lesser : greater, xmm2, a);
    sse(min ? lesser : greater, a, b);
    min ? out_.orps(a, xmm2) : out_.andps(a, xmm2);
    out_.blendvps(a, xmm1);
}

void FunctionCompiler::multiply_and_add() {
    const Sse sse{out_, row().params[0]};
    const Value c = stack_.loaded(stack_.pop()), b = stack_.loaded(stack_.pop()), a = stack_.loaded(stack_.pop());
    if (row().op == Op::nmadd) {
        out_.fill(xmm0, sse.signs());
        out_.xorps(a.xmm(), xmm0);
    }
    sse(multiply, a.xmm(), b.xmm());
    sse(add, a.xmm(), c.xmm());
    stack_.push(a);
}

void FunctionCompiler::to_integer() {
    const Sse sse{out_, row().params[0]};
    const bool is_signed = row().is_signed(), saturates = row().op == Op::to_int_sat;
    const Xbyak::Xmm a = stack_.loaded(stack_.pop()).xmm();
    const Value result = stack_.result(wasm::type_of(row().result));
    const int magnitude = result.width() - (is_signed ? 1 : 0);
    const double limit = std::ldexp(1.0, magnitude);
    Label done;
    const auto outside_if = [&](Condition condition, std::uint64_t nearest) {
        if (saturates) out_.move(result, Value::literal(result.type, nearest));
        out_.jump_if(condition, saturates ? done : out_.trap(TrapKind::invalid_conversion));
    };

    // Only an f64 can lie between -2^31 - 1 and -2^31, and Antelope traps there although the result would fit.
    const bool exact_bound =
        is_signed && (!sse.is_double() || result.width() == 64 || traits().checks_bound_before_truncating);
    sse.load(xmm0, exact_bound ? -limit : is_signed ? -limit - 1 : -1);
    sse(order, a, xmm0);
    outside_if(Condition::unordered, 0);
    outside_if(exact_bound ? Condition::below : Condition::below_or_equal,
               is_signed ? ~std::uint64_t{0} << magnitude : 0);
    sse.load(xmm0, limit);
    sse(order, a, xmm0);
    outside_if(Condition::above_or_equal, ~std::uint64_t{0} >> (64 - magnitude));

    sse.truncate(is_signed ? Xbyak::Reg{result.gpr()} : result.gpr64(), a);
    if (magnitude == 64) {
        // From 2^63 on that gave only the top bit.
        out_.test(result.gpr(), result.gpr());
        out_.jump_if(Condition::not_negative, done);
        sse.load(xmm0, limit / 2);
        sse(subtract, a, xmm0);
        sse.truncate(rax, a);
        out_.or_(result.gpr(), rax);
    }
    out_.bind(done);
    stack_.push(result);
}

void FunctionCompiler::to_float() {
    const Sse sse{out_, row().result};
    const Value a = stack_.loaded(stack_.pop());
    const Value result = stack_.result(wasm::type_of(row().result));
    const auto convert = [&](const Xbyak::Reg& from) {
        sse.is_double() ? out_.cvtsi2sd(result.xmm(), from) : out_.cvtsi2ss(result.xmm(), from);
    };
    out_.xorps(result.xmm(), result.xmm());
    convert(row().is_signed() ? Xbyak::Reg{a.gpr()} : a.gpr64());
    if (!row().is_signed() && a.width() == 64) {
        // From 2^63 on it is halved. The lowest bit is kept, since it may decide the rounding.
        Label done;
        out_.test(a.gpr(), a.gpr());
        out_.jump_if(Condition::not_negative, done);
        out_.mov(rax, a.gpr());
        out_.mov(rcx, a.gpr());
        out_.shr(rax, 1);
        out_.and_(ecx, 1);
        out_.or_(rax, rcx);
        convert(rax);
        sse(add, result.xmm(), result.xmm());
        out_.bind(done);
    }
    stack_.push(result);
}

void FunctionCompiler::floating() {
    const Op op = row().op;
    if (op <= Op::ge) return compare_floats();
    if (op == Op::to_int || op == Op::to_int_sat) return to_integer();
    if (op == Op::reinterpret) {
        const Value from = stack_.pop(), to = stack_.result(wasm::type_of(row().result));
        out_.move(to, from);
        return stack_.push(to);
    }

    // No float lives in a local's register, so both of these may be changed.
    const Sse sse{out_, row().params[0]};
    const Value second = row().arity() == 2 ? stack_.loaded(stack_.pop()) : Value{};
    Value result = stack_.loaded(stack_.pop());
    const Xbyak::Xmm a = result.xmm(), b = second.xmm();
    switch (op) {
    case Op::add: sse(add, a, b); break;
    case Op::sub: sse(subtract, a, b); break;
    case Op::mul: sse(multiply, a, b); break;
    case Op::div: sse(quotient, a, b); break;
    case Op::sqrt: sse(root, a, a); break;
    case Op::min:
    case Op::max: min_or_max(a, b); break;
    case Op::pmin:
    case Op::pmax:
        sse(op == Op::pmin ? lesser : greater, b, a);
        result = second;
        break;
    case Op::demote:
    case Op::promote:
        sse(other_width, a, a);
        result.type = wasm::type_of(row().result);
        break;
    case Op::neg:
        out_.fill(xmm0, sse.signs());
        out_.xorps(a, xmm0);
        break;
    case Op::abs:
    case Op::copysign:
        out_.fill(xmm0, ~sse.signs());
        out_.andps(a, xmm0);
        if (op == Op::abs) break;
        out_.andnps(xmm0, b);
        out_.orps(a, xmm0);
        break;
    default: {
        Label done;
        if (traits().keeps_signalling_nans) {  // A signalling NaN stays as it is.
            sse(order, a, a);
            out_.jump_if(Condition::unordered, done);
        }
        sse.round(a, op);
        out_.bind(done);
    }
    }
    stack_.push(result);
}

}  // namespace oribi::baseline
