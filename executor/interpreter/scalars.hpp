#pragma once

// What each operator means on one number. Written from the rules and not from the compiler, which it checks.

#include "compiler/wasm/opcodes.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <limits>

namespace oribi::interpreter {

template <std::floating_point F>
using BitsOf = std::conditional_t<sizeof(F) == 4, std::uint32_t, std::uint64_t>;

template <std::floating_point F>
inline constexpr int fraction_bits = std::numeric_limits<F>::digits - 1;

template <std::floating_point F>
inline constexpr BitsOf<F> sign_bit = BitsOf<F>{1} << (8 * sizeof(F) - 1);

template <std::floating_point F>
constexpr BitsOf<F> bits_of(F value) {
    return std::bit_cast<BitsOf<F>>(value);
}

template <std::floating_point F>
constexpr F quieted(F nan) {
    return std::bit_cast<F>(bits_of(nan) | BitsOf<F>{1} << (fraction_bits<F> - 1));
}

/// The NaN of an arithmetic operator: its first NaN operand, quieted, or else a negative one with no payload.
template <std::floating_point F>
constexpr F nan_of(F a, F b) {
    return quieted(std::isnan(a) ? a : std::isnan(b) ? b : -std::numeric_limits<F>::infinity());
}

/// A NaN keeps its sign and the leading bits of its payload.
template <std::floating_point To, std::floating_point From>
To converted(From value) {
    if (!std::isnan(value)) return static_cast<To>(value);
    const std::uint64_t payload = std::uint64_t{bits_of(value)} << (64 - fraction_bits<From>);
    const BitsOf<To> sign = std::signbit(value) ? sign_bit<To> : 0;
    return quieted(std::bit_cast<To>(static_cast<BitsOf<To>>(sign | bits_of(std::numeric_limits<To>::infinity()) |
                                                             payload >> (64 - fraction_bits<To>))));
}

/// Whether truncating gives a value of the integer type.
template <std::integral I, std::floating_point F>
bool truncates_to(F value, bool checks_bound_before_truncating) {
    constexpr auto lowest = static_cast<F>(std::numeric_limits<I>::min());
    constexpr F beyond = 2 * static_cast<F>(I{1} << (std::numeric_limits<I>::digits - 1));
    return value < beyond &&
           (checks_bound_before_truncating && std::signed_integral<I> ? value : std::trunc(value)) >= lowest;
}

template <std::integral To>
constexpr To saturated(std::int64_t value) {
    return static_cast<To>(
        std::clamp<std::int64_t>(value, std::numeric_limits<To>::min(), std::numeric_limits<To>::max()));
}

template <wasm::Op op, class T>
constexpr bool holds(T a, T b) {
    using enum wasm::Op;
    // clang-format off
    if constexpr (op == eqz) return a == 0;
    else if constexpr (op == eq) return a == b;
    else if constexpr (op == ne) return a != b;
    else if constexpr (op == lt) return a < b;
    else if constexpr (op == gt) return a > b;
    else if constexpr (op == le) return a <= b;
    else return a >= b;
    // clang-format on
}

/// The caller has ruled out the traps.
template <wasm::Op op, class Out, std::integral T>
constexpr Out apply(T a, T b, bool /*keeps_signalling_nans*/) {
    using enum wasm::Op;
    using Unsigned = std::make_unsigned_t<T>;
    using Wrapping = std::common_type_t<Unsigned, unsigned>;
    [[maybe_unused]] const Wrapping x = static_cast<Unsigned>(a), y = static_cast<Unsigned>(b);
    [[maybe_unused]] const auto count = static_cast<int>(y % (8 * sizeof(T)));
    // clang-format off
    if constexpr (op == add) return x + y;
    else if constexpr (op == sub) return x - y;
    else if constexpr (op == mul) return x * y;
    else if constexpr (op == wasm::Op::div) return a / b;
    else if constexpr (op == rem) return std::signed_integral<T> && b == T(-1) ? 0 : a % b;
    else if constexpr (op == and_) return x & y;
    else if constexpr (op == or_) return x | y;
    else if constexpr (op == xor_) return x ^ y;
    else if constexpr (op == not_) return ~x;
    else if constexpr (op == andnot) return x & ~y;
    else if constexpr (op == shl) return x << count;
    else if constexpr (op == shr) return a >> count;
    else if constexpr (op == rotl) return std::rotl(a, count);
    else if constexpr (op == rotr) return std::rotr(a, count);
    else if constexpr (op == clz) return std::countl_zero(a);
    else if constexpr (op == ctz) return std::countr_zero(a);
    else if constexpr (op == popcnt) return std::popcount(a);
    else if constexpr (op == neg) return 0 - x;
    else if constexpr (op == wasm::Op::abs) return static_cast<std::make_signed_t<T>>(a) < 0 ? 0 - x : x;
    else if constexpr (op == min) return std::min(a, b);
    else if constexpr (op == max) return std::max(a, b);
    else if constexpr (op == add_sat) return saturated<Out>(a + b);
    else if constexpr (op == sub_sat) return saturated<Out>(a - b);
    else if constexpr (op == avgr) return (x + y + 1) / 2;
    else if constexpr (op == q15mulr_sat) return saturated<Out>((a * b + 0x4000) >> 15);
    else if constexpr (op == extmul) return static_cast<Out>(a) * static_cast<Out>(b);
    else if constexpr (op == reinterpret) return std::bit_cast<Out>(a);
    else {
        static_assert(op == wrap || op == extend || op == widen || op == to_float);
        return static_cast<Out>(a);
    }
    // clang-format on
}

template <wasm::Op op, class Out, std::floating_point T>
Out apply(T a, T b, [[maybe_unused]] bool keeps_signalling_nans) {
    using enum wasm::Op;
    [[maybe_unused]] const auto arithmetic = [&](T result) { return std::isnan(result) ? nan_of(a, b) : result; };
    // Antelope leaves a signalling NaN as it is where the operator only picks or rounds.
    [[maybe_unused]] const auto picked = [&](T result) {
        if (!std::isunordered(a, b)) return result;
        return keeps_signalling_nans ? (std::isnan(a) ? a : b) : nan_of(a, b);
    };
    // clang-format off
    if constexpr (op == add) return arithmetic(a + b);
    else if constexpr (op == sub) return arithmetic(a - b);
    else if constexpr (op == mul) return arithmetic(a * b);
    else if constexpr (op == wasm::Op::div) return arithmetic(a / b);
    else if constexpr (op == wasm::Op::sqrt) return a >= 0 ? std::sqrt(a) : nan_of(a, a);
    else if constexpr (op == min) return picked(a < b || (a == b && std::signbit(a)) ? a : b);
    else if constexpr (op == max) return picked(a > b || (a == b && !std::signbit(a)) ? a : b);
    else if constexpr (op == pmin) return b < a ? b : a;
    else if constexpr (op == pmax) return a < b ? b : a;
    else if constexpr (op == wasm::Op::ceil) return picked(std::ceil(a));
    else if constexpr (op == wasm::Op::floor) return picked(std::floor(a));
    else if constexpr (op == wasm::Op::trunc) return picked(std::trunc(a));
    else if constexpr (op == nearest) return picked(std::nearbyint(a));
    else if constexpr (op == wasm::Op::abs) return std::bit_cast<T>(bits_of(a) & ~sign_bit<T>);
    else if constexpr (op == neg) return std::bit_cast<T>(bits_of(a) ^ sign_bit<T>);
    else if constexpr (op == wasm::Op::copysign) return std::bit_cast<T>((bits_of(a) & ~sign_bit<T>) | (bits_of(b) & sign_bit<T>));
    else if constexpr (op == demote || op == promote) return converted<Out>(a);
    else if constexpr (op == reinterpret) return bits_of(a);
    else if constexpr (op == to_int) return static_cast<Out>(a);
    else {
        static_assert(op == to_int_sat);
        if (truncates_to<Out>(a, false)) return static_cast<Out>(a);
        return std::isnan(a) ? 0 : a < 0 ? std::numeric_limits<Out>::min() : std::numeric_limits<Out>::max();
    }
    // clang-format on
}

}  // namespace oribi::interpreter
