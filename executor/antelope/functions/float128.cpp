// The floating-point helpers that a contract's compiler calls. Our own compiler's binary128 arithmetic rounds as the
// chain does, under the MXCSR that every run sets. NaNs and conversions out of range are the chain's choice, and are
// made here.
#include "executor/antelope/binding.hpp"
#include "executor/antelope/secondary_key.hpp"

#include <bit>
#include <limits>

namespace oribi::antelope {
namespace {

using Quad = __float128;
using Out = Pointer<Uint128>;

/// An IEEE format, seen as an integer.
template <class FloatType, class BitsType, int fraction>
struct Format {
    using Float = FloatType;
    using Bits = BitsType;

    static constexpr int fraction_bits = fraction;
    static constexpr Bits sign = Bits{1} << (8 * sizeof(Bits) - 1);
    static constexpr Bits fraction_mask = (Bits{1} << fraction) - 1;
    static constexpr Bits infinity = ~(sign | fraction_mask);
    static constexpr Bits quiet = Bits{1} << (fraction - 1);

    static constexpr Bits bits(Float value) { return std::bit_cast<Bits>(value); }
    static constexpr Float value(Bits bits) { return std::bit_cast<Float>(bits); }
    static constexpr bool negative(Bits bits) { return (bits & sign) != 0; }
    static constexpr bool is_nan(Bits bits) { return (bits & ~sign) > infinity; }
};

using F32 = Format<float, std::uint32_t, 23>;
using F64 = Format<double, std::uint64_t, 52>;
using F128 = Format<Quad, Uint128, 112>;

/// The first NaN among the operands wins, quieted. An invalid operation gives a negative NaN.
template <class Operation>
void arithmetic(Out out, Uint128 a, Uint128 b) {
    const Uint128 result = F128::bits(Operation{}(F128::value(a), F128::value(b)));
    if (!F128::is_nan(result)) [[likely]]
        return out.store(result);
    out.store((F128::is_nan(a) ? a : F128::is_nan(b) ? b : F128::sign | F128::infinity) | F128::quiet);
}

void negate(Out out, Uint128 a) { out.store(a ^ F128::sign); }

/// A NaN keeps its sign and the leading bits of its payload, and is quieted.
template <class To, class From>
typename To::Bits convert(typename From::Bits bits) {
    if (!From::is_nan(bits)) [[likely]]
        return To::bits(static_cast<typename To::Float>(From::value(bits)));
    const Uint128 left_aligned = Uint128{bits} << (128 - From::fraction_bits);
    const auto payload = static_cast<typename To::Bits>(left_aligned >> (128 - To::fraction_bits));
    return (From::negative(bits) ? To::sign : 0) | To::infinity | To::quiet | payload;
}

template <class From>
void widen(Out out, typename From::Float value) {
    out.store(convert<F128, From>(From::bits(value)));
}

template <class To>
typename To::Float narrow(Uint128 bits) {
    return To::value(convert<To, F128>(bits));
}

/// Unlike a cast in C this rounds to the nearest even. Whatever does not fit gives the integer that x86 calls
/// indefinite.
template <class Integer>
Integer round_to(Uint128 bits) {
    using Range = std::numeric_limits<Integer>;
    // Around this number the last place is worth 1, so adding it rounds, and the bits then count in integers.
    constexpr Quad anchor = 0x1.8p112;
    const auto rounded = static_cast<Int128>(F128::bits(F128::value(bits) + anchor) - F128::bits(anchor));
    if (rounded >= Range::min() && rounded <= Range::max()) return static_cast<Integer>(rounded);
    return Range::is_signed ? Range::min() : Range::max();
}

/// The integer part without the sign, or nothing for a NaN and from 2^128 on.
std::optional<Uint128> whole_magnitude(Uint128 bits) {
    const Uint128 magnitude = bits & ~F128::sign;
    if (magnitude >= F128::bits(0x1p128)) return std::nullopt;
    return static_cast<Uint128>(F128::value(magnitude));
}

/// Saturates only from 2^128 on: magnitudes between 2^127 and that wrap.
void truncate_signed(Out out, Uint128 bits) {
    constexpr Uint128 lowest = Uint128{1} << 127;
    const std::optional<Uint128> magnitude = whole_magnitude(bits);
    out.store(F128::negative(bits) ? -magnitude.value_or(lowest) : magnitude.value_or(lowest - 1));
}

void truncate_unsigned(Out out, Uint128 bits) {
    out.store(F128::negative(bits) ? 0 : whole_magnitude(bits).value_or(~Uint128{0}));
}

template <auto function, class From>
void widened(Out out, typename From::Float value) {
    function(out, convert<F128, From>(From::bits(value)));
}

template <class Integer>
void from_integer(Out out, Integer value) {
    out.store(F128::bits(static_cast<Quad>(value)));
}

template <class Integer, class Argument = Integer>
double to_double(Argument value) {
    return static_cast<double>(static_cast<Integer>(value));
}

bool unordered(Uint128 a, Uint128 b) { return F128::is_nan(a) || F128::is_nan(b); }

template <std::int32_t if_unordered>
std::int32_t compare(Uint128 a, Uint128 b) {
    if (unordered(a, b)) return if_unordered;
    const Uint128 left = detail::float_rank(a);
    const Uint128 right = detail::float_rank(b);
    return left < right ? -1 : static_cast<std::int32_t>(left > right);
}

constexpr HostRow float128_rows[] = {
    row<arithmetic<std::plus<>>>("__addtf3"),
    row<arithmetic<std::minus<>>>("__subtf3"),
    row<arithmetic<std::multiplies<>>>("__multf3"),
    row<arithmetic<std::divides<>>>("__divtf3"),
    row<negate>("__negtf2"),

    row<widen<F32>>("__extendsftf2"),
    row<widen<F64>>("__extenddftf2"),
    row<narrow<F32>>("__trunctfsf2"),
    row<narrow<F64>>("__trunctfdf2"),

    row<round_to<std::int32_t>>("__fixtfsi"),
    row<round_to<std::int64_t>>("__fixtfdi"),
    row<round_to<std::uint32_t>>("__fixunstfsi"),
    row<round_to<std::uint64_t>>("__fixunstfdi"),
    row<truncate_signed>("__fixtfti"),
    row<widened<truncate_signed, F32>>("__fixsfti"),
    row<widened<truncate_signed, F64>>("__fixdfti"),
    row<truncate_unsigned>("__fixunstfti"),
    row<widened<truncate_unsigned, F32>>("__fixunssfti"),
    row<widened<truncate_unsigned, F64>>("__fixunsdfti"),

    row<from_integer<std::int32_t>>("__floatsitf"),
    row<from_integer<std::int64_t>>("__floatditf"),
    row<from_integer<std::uint32_t>>("__floatunsitf"),
    row<from_integer<std::uint64_t>>("__floatunditf"),
    row<to_double<std::int32_t>>("__floatsidf"),
    row<to_double<Int128, Uint128>>("__floattidf"),
    row<to_double<Uint128>>("__floatuntidf"),

    // The answers for a NaN are the chain's. Those of __gttf2 and __lttf2 differ from libgcc's.
    row<compare<1>>("__cmptf2"),
    row<compare<1>>("__eqtf2"),
    row<compare<1>>("__netf2"),
    row<compare<1>>("__letf2"),
    row<compare<-1>>("__getf2"),
    row<compare<0>>("__gttf2"),
    row<compare<0>>("__lttf2"),
    row<unordered>("__unordtf2"),
};

}  // namespace

std::span<const HostRow> float128_functions() { return float128_rows; }

}  // namespace oribi::antelope
