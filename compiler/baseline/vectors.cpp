#include "compiler/baseline/function.hpp"

namespace oribi::baseline {
namespace {

using wasm::Op;
using wasm::Shape;
using G = Xbyak::CodeGenerator;
using Xbyak::Xmm;

constexpr std::uint64_t in_each_lane(unsigned bytes, std::uint64_t value) {
    return value * (~std::uint64_t{0} / (~std::uint64_t{0} >> (64 - 8 * bytes)));
}
constexpr std::uint64_t floats(float value) { return in_each_lane(4, std::bit_cast<std::uint32_t>(value)); }
constexpr std::uint64_t doubles(double value) { return std::bit_cast<std::uint64_t>(value); }

/// Computes in the vector `a`, and may change `b`.
class Lanes {
public:
    Lanes(Assembler& out, const wasm::OpInfo& row, const Xmm& a, const Xmm& b = xmm0) noexcept
        : out_{out},
          row_{row},
          a_{a},
          b_{b},
          bytes_{wasm::bytes_of(wasm::lane_of(wasm::is_vector(row.result) ? row.result : row.params[0]))},
          signed_{row.is_signed()} {}

    void compute(const Step& step) {
        switch (row_.op) {
        case Op::add: return add(a_, b_);
        case Op::sub: return subtract(a_, b_);
        case Op::mul: return multiply();
        case Op::and_: return out_.pand(a_, b_);
        case Op::or_: return out_.por(a_, b_);
        case Op::xor_: return out_.pxor(a_, b_);
        case Op::not_: return invert();
        case Op::andnot: out_.pandn(b_, a_); return out_.movaps(a_, b_);
        case Op::neg:
            out_.movaps(xmm0, a_);
            out_.pxor(a_, a_);
            return subtract(a_, xmm0);
        case Op::abs:
            out_.pxor(xmm0, xmm0);
            greater(xmm0, a_);
            out_.pxor(a_, xmm0);
            return subtract(a_, xmm0);
        case Op::min:
            return signed_ ? by_lane(a_, b_, &G::pminsb, &G::pminsw, &G::pminsd)
                           : by_lane(a_, b_, &G::pminub, &G::pminuw, &G::pminud);
        case Op::max:
            return signed_ ? by_lane(a_, b_, &G::pmaxsb, &G::pmaxsw, &G::pmaxsd)
                           : by_lane(a_, b_, &G::pmaxub, &G::pmaxuw, &G::pmaxud);
        case Op::add_sat:
            return signed_ ? by_lane(a_, b_, &G::paddsb, &G::paddsw) : by_lane(a_, b_, &G::paddusb, &G::paddusw);
        case Op::sub_sat:
            return signed_ ? by_lane(a_, b_, &G::psubsb, &G::psubsw) : by_lane(a_, b_, &G::psubusb, &G::psubusw);
        case Op::avgr: return by_lane(a_, b_, &G::pavgb, &G::pavgw);
        case Op::narrow: return narrow(a_, b_);
        case Op::dot: return out_.pmaddwd(a_, b_);
        case Op::q15mulr_sat:
            // `pmulhrsw` wraps the one product that overflows, and no other product has that result.
            out_.pmulhrsw(a_, b_);
            out_.fill(xmm0, in_each_lane(2, 0x8000));
            out_.pcmpeqw(xmm0, a_);
            return out_.pxor(a_, xmm0);
        case Op::widen: return widen_half(a_);
        case Op::extmul:
            widen_half(a_);
            widen_half(b_);
            return multiply();
        case Op::extadd_pairwise:
            out_.movaps(xmm0, a_);
            shift_left(xmm0, 4 * static_cast<int>(bytes_));
            for (const Xmm& half : {a_, xmm0}) shift_right(half, 4 * static_cast<int>(bytes_), bytes_);
            return add(a_, xmm0);
        case Op::popcnt: return count_ones();
        case Op::swizzle: return pick(a_, b_, 0);
        case Op::shuffle:
            // Each index is in the range of one operand, and gives zero from the other.
            for (const int first : {0, 16}) {
                out_.fill(xmm1, step.bits, step.high_bits());
                pick(first == 0 ? a_ : b_, xmm1, first);
            }
            return out_.por(a_, b_);
        case Op::to_float: return to_floats();
        case Op::to_int_sat: return row_.params[0] == Shape::f32x4 ? truncate_floats() : truncate_doubles();
        default: return compare();
        }
    }

    /// By the count in `eax`.
    void shift() {
        const bool left = row_.op == Op::shl;
        out_.and_(eax, 8 * bytes_ - 1);
        out_.movd(xmm0, eax);
        if (bytes_ == 1) return shift_bytes(left);
        if (left) return shift_left(a_, xmm0);
        if (bytes_ < 8 || !signed_) return shift_right(a_, xmm0, bytes_);
        // The sign is extended from where the shift has put it.
        out_.fill(xmm1, std::uint64_t{1} << 63);
        out_.psrlq(xmm1, xmm0);
        out_.psrlq(a_, xmm0);
        out_.pxor(a_, xmm1);
        out_.psubq(a_, xmm1);
    }

    void splat_first_lane() {
        if (bytes_ == 1) out_.punpcklbw(a_, a_);
        if (bytes_ <= 2) out_.pshuflw(a_, a_, 0);
        out_.pshufd(a_, a_, bytes_ == 8 ? 0x44 : 0);
    }

    /// `from` is an address, or a register of 32 bits or the lane's size.
    void insert(const Xbyak::Operand& from, std::uint8_t lane) {
        if (bytes_ == 1) return out_.pinsrb(a_, from, lane);
        if (bytes_ == 2) return out_.pinsrw(a_, from, lane);
        bytes_ == 4 ? out_.pinsrd(a_, from, lane) : out_.pinsrq(a_, from, lane);
    }

    /// Each lane of the result from one of half its width.
    void widen(const Xmm& to, const Xbyak::Operand& from) {
        if (bytes_ == 2) return signed_ ? out_.pmovsxbw(to, from) : out_.pmovzxbw(to, from);
        if (bytes_ == 4) return signed_ ? out_.pmovsxwd(to, from) : out_.pmovzxwd(to, from);
        signed_ ? out_.pmovsxdq(to, from) : out_.pmovzxdq(to, from);
    }

    /// Sets the zero flag if no lane is zero.
    void test_each() {
        out_.pxor(xmm0, xmm0);
        equal(xmm0, a_);
        out_.ptest(xmm0, xmm0);
    }

    void signs(const Xbyak::Reg32& to) {
        if (bytes_ == 2) {
            out_.pxor(xmm0, xmm0);
            out_.packsswb(a_, xmm0);
        }
        bytes_ <= 2 ? out_.pmovmskb(to, a_) : bytes_ == 4 ? out_.movmskps(to, a_) : out_.movmskpd(to, a_);
    }

private:
    /// The forms are for lanes of 1, 2, 4 and 8 bytes.
    void by_lane(const Xmm& to, const Xmm& from, auto... forms) {
        unsigned bytes = 1;
        ((std::exchange(bytes, 2 * bytes) == bytes_ ? (out_.*forms)(to, from) : void()), ...);
    }

    void add(const Xmm& to, const Xmm& from) { by_lane(to, from, &G::paddb, &G::paddw, &G::paddd, &G::paddq); }
    void subtract(const Xmm& to, const Xmm& from) { by_lane(to, from, &G::psubb, &G::psubw, &G::psubd, &G::psubq); }
    void equal(const Xmm& to, const Xmm& from) {
        by_lane(to, from, &G::pcmpeqb, &G::pcmpeqw, &G::pcmpeqd, &G::pcmpeqq);
    }
    void greater(const Xmm& to, const Xmm& from) {
        by_lane(to, from, &G::pcmpgtb, &G::pcmpgtw, &G::pcmpgtd, &G::pcmpgtq);
    }
    void narrow(const Xmm& to, const Xmm& from) {
        signed_ ? by_lane(to, from, &G::packsswb, &G::packssdw) : by_lane(to, from, &G::packuswb, &G::packusdw);
    }

    void shift_left(const Xmm& value, const auto& count) {
        bytes_ == 2 ? out_.psllw(value, count) : bytes_ == 4 ? out_.pslld(value, count) : out_.psllq(value, count);
    }
    void shift_right(const Xmm& value, const auto& count, unsigned bytes) {
        if (signed_) return bytes == 2 ? out_.psraw(value, count) : out_.psrad(value, count);
        bytes == 2 ? out_.psrlw(value, count) : bytes == 4 ? out_.psrld(value, count) : out_.psrlq(value, count);
    }

    // SSE shifts nothing narrower than a word.
    void shift_bytes(bool left) {
        out_.add(eax, 8);
        out_.movd(xmm1, eax);
        if (left) {
            // The bits that would enter the next byte are cleared first.
            out_.pcmpeqd(xmm2, xmm2);
            out_.psrlw(xmm2, xmm1);
            out_.packuswb(xmm2, xmm2);
            out_.pand(a_, xmm2);
            return out_.psllw(a_, xmm0);
        }
        out_.punpckhbw(xmm2, a_);
        out_.punpcklbw(a_, a_);
        for (const Xmm& words : {a_, xmm2}) shift_right(words, xmm1, 2);
        narrow(a_, xmm2);
    }

    void invert() {
        out_.pcmpeqd(xmm0, xmm0);
        out_.pxor(a_, xmm0);
    }

    void widen_half(const Xmm& value) {
        if (row_.takes_high_half()) out_.punpckhqdq(value, value);
        widen(value, value);
    }

    void multiply() {
        if (bytes_ < 8) return bytes_ == 2 ? out_.pmullw(a_, b_) : out_.pmulld(a_, b_);
        out_.pshufd(xmm0, a_, 0xf5);
        out_.pmuludq(xmm0, b_);
        out_.pshufd(xmm1, b_, 0xf5);
        out_.pmuludq(xmm1, a_);
        out_.paddq(xmm0, xmm1);
        out_.psllq(xmm0, 32);
        out_.pmuludq(a_, b_);
        out_.paddq(a_, xmm0);
    }

    void compare() {
        const Op op = row_.op;
        if (op == Op::eq || op == Op::ne) {
            equal(a_, b_);
        } else {
            if (!signed_) {
                out_.fill(xmm0, in_each_lane(bytes_, std::uint64_t{1} << (8 * bytes_ - 1)));
                for (const Xmm& operand : {a_, b_}) out_.pxor(operand, xmm0);
            }
            const bool swapped = op == Op::lt || op == Op::ge;
            swapped ? greater(b_, a_) : greater(a_, b_);
            if (swapped) out_.movaps(a_, b_);
        }
        if (op == Op::ne || op == Op::le || op == Op::ge) invert();
    }

    /// Takes each byte by an index that counts from `first`. One out of range gets its top bit set, which gives zero.
    void pick(const Xmm& bytes, const Xmm& indexes, int first) {
        if (first != 0) {
            out_.fill(xmm0, in_each_lane(1, first));
            out_.psubb(indexes, xmm0);
        }
        out_.fill(xmm0, in_each_lane(1, 0x70));
        out_.paddusb(indexes, xmm0);
        out_.pshufb(bytes, indexes);
    }

    void count_ones() {
        out_.fill(xmm0, in_each_lane(1, 0x0f));
        out_.movaps(xmm1, a_);
        out_.psrlw(xmm1, 4);
        out_.pand(xmm1, xmm0);
        out_.pand(xmm0, a_);
        out_.fill(a_, 0x0302'0201'0201'0100, 0x0403'0302'0302'0201);  // For each nibble.
        out_.movaps(xmm2, a_);
        out_.pshufb(a_, xmm0);
        out_.pshufb(xmm2, xmm1);
        out_.paddb(a_, xmm2);
    }

    void to_floats() {
        if (signed_) return bytes_ == 4 ? out_.cvtdq2ps(a_, a_) : out_.cvtdq2pd(a_, a_);
        if (bytes_ == 8) {
            // As the low bits of 2^52, the integer is added to it.
            out_.pmovzxdq(a_, a_);
            out_.fill(xmm0, doubles(0x1p52));
            out_.por(a_, xmm0);
            return out_.subpd(a_, xmm0);
        }
        // Each half converts exactly, so only the sum rounds.
        out_.fill(xmm0, in_each_lane(4, 0xffff));
        out_.pand(xmm0, a_);
        out_.psrld(a_, 16);
        for (const Xmm& half : {a_, xmm0}) out_.cvtdq2ps(half, half);
        out_.fill(xmm1, floats(0x1p16F));
        out_.mulps(a_, xmm1);
        out_.addps(a_, xmm0);
    }

    // What is out of its range, the processor converts to the sign bit alone.
    void truncate_floats() {
        if (signed_) {
            out_.movaps(xmm0, a_);
            out_.cmpeqps(xmm0, a_);
            out_.andps(a_, xmm0);
            out_.fill(xmm0, floats(0x1p31F));
            out_.cmpleps(xmm0, a_);
            out_.cvttps2dq(a_, a_);
            return out_.pxor(a_, xmm0);
        }
        out_.pxor(xmm0, xmm0);
        out_.maxps(a_, xmm0);  // For a NaN too this is the second operand.
        out_.fill(xmm0, floats(0x1p32F));
        out_.cmpleps(xmm0, a_);
        out_.fill(xmm1, floats(-0x1p31F));
        out_.addps(xmm1, a_);
        for (const Xmm& value : {a_, xmm1}) out_.cvttps2dq(value, value);
        out_.movaps(xmm2, a_);
        out_.psrad(xmm2, 31);
        out_.pand(xmm1, xmm2);
        out_.por(a_, xmm1);
        out_.por(a_, xmm0);
    }

    void truncate_doubles() {
        out_.movaps(xmm0, a_);
        out_.cmpeqpd(xmm0, a_);
        out_.andps(a_, xmm0);
        out_.fill(xmm0, doubles(signed_ ? 0x1p31 - 1 : 0x1p32 - 1));
        out_.minpd(a_, xmm0);
        if (signed_) return out_.cvttpd2dq(a_, a_);
        out_.pxor(xmm1, xmm1);
        out_.maxpd(a_, xmm1);
        out_.roundpd(a_, a_, 11);  // Towards zero.
        out_.fill(xmm0, doubles(0x1p52));
        out_.addpd(a_, xmm0);
        out_.shufps(a_, xmm1, 0x88);
    }

    Assembler& out_;
    const wasm::OpInfo& row_;
    Xmm a_;
    Xmm b_;
    unsigned bytes_;  ///< The size of a lane. It is the result's lane if the result is a vector.
    bool signed_;
};

void extract(Assembler& out, const Xbyak::Operand& to, const Xmm& from, Shape shape, std::uint8_t lane) {
    const unsigned bytes = wasm::bytes_of(wasm::lane_of(shape));
    if (bytes == 1) return out.pextrb(to, from, lane);
    if (bytes == 2) return out.pextrw(to, from, lane);
    bytes == 4 ? out.pextrd(to, from, lane) : out.pextrq(to, from, lane);
}

}  // namespace

void FunctionCompiler::load_vector(const Xbyak::RegExp& from, const Value& into) {
    Lanes lanes{out_, row(), into.xmm()};
    const Op op = row().op;
    if (op == Op::load) return out_.movups(into.xmm(), out_.guest(from));
    if (op == Op::load_extend) return lanes.widen(into.xmm(), out_.guest(from));
    if (op != Op::load_lane) out_.pxor(into.xmm(), into.xmm());
    lanes.insert(out_.guest(from), op == Op::load_lane ? step_->second : 0);
    if (op == Op::load_splat) lanes.splat_first_lane();
}

void FunctionCompiler::store_lane(const Xbyak::RegExp& to, const Value& from) {
    extract(out_, out_.guest(to), from.xmm(), row().stored, step_->second);
}

// No vector lives in a local's register, so each operand is in one that may be changed. Lanes pass through `rax`.
void FunctionCompiler::vector() {
    const Op op = row().op;
    if (wasm::is_float(row().params[0]) && op < Op::shuffle && op != Op::to_int_sat) return floating();
    if (op == Op::pmin || op == Op::pmax) return floating();
    if (op == Op::madd || op == Op::nmadd) return multiply_and_add();

    std::array<Xmm, 3> operands;
    Value scalar;
    for (std::size_t i = row().arity(); i-- > 0;) {
        if (const Value value = stack_.pop(); value.type == ValueType::v128)
            operands[i] = stack_.loaded(value).xmm();
        else
            out_.move(scalar = Value::of(value.type, rax), value);
    }
    if (op == Op::constant || op == Op::splat) operands[0] = stack_.fresh(ValueType::v128).xmm();
    const auto& [a, b, c] = operands;
    Lanes lanes{out_, row(), a, b};
    switch (op) {
    case Op::constant: out_.fill(a, step_->bits, step_->high_bits()); break;
    case Op::splat:
        out_.movq(a, rax);
        lanes.splat_first_lane();
        break;
    case Op::replace_lane: lanes.insert(scalar.gpr(), step_->second); break;
    case Op::shl:
    case Op::shr: lanes.shift(); break;
    case Op::bitselect:
        out_.pand(a, c);
        out_.pandn(c, b);
        out_.por(a, c);
        break;
    case Op::dot_sat:
    case Op::dot_add:
        // `pmaddubsw` would take one operand as unsigned. So the even and the odd bytes are multiplied apart.
        for (const auto& [even, odd] : {std::pair{xmm0, a}, std::pair{xmm1, b}}) {
            out_.movaps(even, odd);
            out_.psllw(even, 8);
            out_.psraw(even, 8);
            out_.psraw(odd, 8);
        }
        out_.pmullw(xmm0, xmm1);
        out_.pmullw(a, b);
        out_.paddsw(a, xmm0);
        if (op == Op::dot_sat) break;
        out_.fill(xmm0, in_each_lane(2, 1));
        out_.pmaddwd(a, xmm0);
        out_.paddd(a, c);
        break;
    case Op::any_true: out_.ptest(a, a); return conclude(Condition::not_equal);
    case Op::all_true: lanes.test_each(); return conclude(Condition::equal);
    case Op::bitmask:
    case Op::extract_lane: {
        scalar = Value::of(wasm::type_of(row().result), rax);
        op == Op::bitmask ? lanes.signs(eax) : extract(out_, scalar.gpr(), a, row().params[0], step_->second);
        if (row().is_signed()) out_.movsx(eax, eax.changeBit(row().params[0] == Shape::i8x16 ? 8 : 16));
        const Value result = stack_.result(scalar.type);
        out_.move(result, scalar);
        return stack_.push(result);
    }
    default: lanes.compute(*step_);
    }
    stack_.push(Value::of(ValueType::v128, a));
}

}  // namespace oribi::baseline
