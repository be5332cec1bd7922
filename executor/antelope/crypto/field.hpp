#pragma once

// Prime fields in Montgomery form. Everything that a contract computes is public, so nothing takes constant time.

#include "executor/antelope/crypto/modular.hpp"

#include <immintrin.h>

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

namespace oribi::antelope::crypto {

__extension__ using DoubleLimb = unsigned __int128;

/// An unsigned number, the lowest limb first.
template <std::size_t size>
using Natural = std::array<Limb, size>;

template <std::size_t size>
constexpr Natural<size> natural_from_hex(std::string_view hex) {
    Natural<size> number{};
    for (std::size_t i = 0; i < hex.size(); ++i) {
        const char digit = hex[hex.size() - 1 - i];
        number.at(i / 16) |= static_cast<Limb>(digit <= '9' ? digit - '0' : digit - 'a' + 10) << 4 * (i % 16);
    }
    return number;
}

/// Reads the first `size` limbs of `bytes`.
template <std::size_t size>
Natural<size> load_natural(Bytes bytes, std::endian order) noexcept {
    std::array<std::byte, sizeof(Natural<size>)> copy;
    std::copy_n(bytes.begin(), copy.size(), copy.begin());
    if (order == std::endian::big) std::ranges::reverse(copy);
    return std::bit_cast<Natural<size>>(copy);
}

/// Bits beyond the number are 0.
constexpr bool bit_of(std::span<const Limb> number, std::size_t bit) noexcept {
    return bit / 64 < number.size() && (number[bit / 64] >> bit % 64 & 1) != 0;
}

constexpr std::size_t bit_width(std::span<const Limb> number) noexcept {
    while (!number.empty() && number.back() == 0) number = number.first(number.size() - 1);
    return number.empty() ? 0 : 64 * number.size() - std::countl_zero(number.back());
}

/// Rounds down.
template <std::size_t size>
constexpr Natural<size> quotient(Natural<size> number, Limb divisor) noexcept {
    DoubleLimb rest = 0;
    for (std::size_t i = size; i-- != 0; rest %= divisor) {
        rest = rest << 64 | number[i];
        number[i] = static_cast<Limb>(rest / divisor);
    }
    return number;
}

/// Returns the carry. Compilers only chain the flag through the intrinsic, which is not `constexpr`.
template <std::size_t size>
[[gnu::always_inline]] constexpr bool add_to(Natural<size>& a, const Natural<size>& b) noexcept {
    unsigned char carry = 0;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < size; ++i) {
        unsigned long long sum = a[i] + b[i] + carry;
        carry = std::is_constant_evaluated() ? sum < DoubleLimb{a[i]} + b[i] + carry
                                             : _addcarry_u64(carry, a[i], b[i], &sum);
        a[i] = sum;
    }
    return carry != 0;
}

/// Returns the borrow.
template <std::size_t size>
[[gnu::always_inline]] constexpr bool subtract_from(Natural<size>& a, const Natural<size>& b) noexcept {
    unsigned char borrow = 0;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < size; ++i) {
        unsigned long long difference = a[i] - b[i] - borrow;
        borrow = std::is_constant_evaluated() ? a[i] < DoubleLimb{b[i]} + borrow
                                              : _subborrow_u64(borrow, a[i], b[i], &difference);
        a[i] = difference;
    }
    return borrow != 0;
}

/// The integers modulo a prime `p`, which is 3 modulo 4 and leaves the top two bits of its limbs clear.
template <const auto& p>
class Field {
public:
    static constexpr auto modulus = p;
    static constexpr std::size_t limbs = p.size();
    using Number = Natural<limbs>;

    constexpr Field() = default;
    /// `number` must be below `p`.
    constexpr explicit Field(const Number& number) noexcept : value_{product(number, radix_squared)} {}
    constexpr explicit Field(Limb number) noexcept : Field{Number{number}} {}

    static constexpr Field from_hex(std::string_view hex) { return Field{natural_from_hex<limbs>(hex)}; }
    static constexpr Field one() noexcept { return from_montgomery(radix); }

    /// Reads the first bytes. A number that is not below `p` gives nothing.
    static std::optional<Field> load(Bytes bytes, std::endian order) noexcept {
        const Number number = load_natural<limbs>(bytes, order);
        Number difference = number;
        return subtract_from(difference, p) ? std::optional{Field{number}} : std::nullopt;
    }

    void store(std::span<std::byte> out, std::endian order) const noexcept {
        auto bytes = std::bit_cast<std::array<std::byte, sizeof(Number)>>(number());
        if (order == std::endian::big) std::ranges::reverse(bytes);
        std::ranges::copy(bytes, out.begin());
    }

    [[nodiscard]] constexpr Number number() const noexcept { return product(value_, Number{1}); }
    [[nodiscard]] constexpr bool is_odd() const noexcept { return bit_of(number(), 0); }
    [[nodiscard]] constexpr bool is_zero() const noexcept { return *this == Field{}; }
    friend constexpr bool operator==(const Field&, const Field&) = default;

    friend constexpr Field operator+(const Field& a, const Field& b) noexcept {
        return from_montgomery(sum(a.value_, b.value_));
    }
    friend constexpr Field operator-(const Field& a, const Field& b) noexcept {
        return from_montgomery(difference(a.value_, b.value_));
    }
    friend constexpr Field operator*(const Field& a, const Field& b) noexcept {
        return from_montgomery(product(a.value_, b.value_));
    }
    constexpr Field operator-() const noexcept { return Field{} - *this; }
    [[nodiscard]] constexpr Field squared() const noexcept { return *this * *this; }

    /// That of 0 is 0.
    [[nodiscard]] Field inverse() const {
        Number result = number();
        invert(result, p);
        return Field{result};
    }

    [[nodiscard]] std::optional<Field> square_root() const noexcept {
        const Field root = power(*this, quotient(p, 4)) * *this;
        return root.squared() == *this ? std::optional{root} : std::nullopt;
    }

private:
    static_assert(p.front() % 4 == 3 && p.back() >> 62 == 0);

    static constexpr Field from_montgomery(const Number& value) noexcept {
        Field element;
        element.value_ = value;
        return element;
    }

    /// The difference must lie in [-p, p). A branch here could not be predicted.
    [[gnu::always_inline]] static constexpr Number difference(Number a, const Number& b) noexcept {
        const Limb mask = -static_cast<Limb>(subtract_from(a, b));
        Number correction = p;
#pragma GCC unroll 8
        for (Limb& limb : correction) limb &= mask;
        add_to(a, correction);
        return a;
    }

    [[gnu::always_inline]] static constexpr Number sum(Number a, const Number& b) noexcept {
        add_to(a, b);
        return difference(a, p);
    }

    /// Adds `row` times `factor` to `total`: all the low halves in one carry chain, then all the high ones.
    [[gnu::always_inline]] static constexpr void add_row(Natural<limbs + 1>& total, const Number& row,
                                                         Limb factor) noexcept {
        Natural<limbs + 1> low{};
        Natural<limbs + 1> high{};
#pragma GCC unroll 8
        for (std::size_t i = 0; i < limbs; ++i) {
            const DoubleLimb part = DoubleLimb{row[i]} * factor;
            low[i] = static_cast<Limb>(part);
            high[i + 1] = static_cast<Limb>(part >> 64);
        }
        add_to(low, high);
        add_to(total, low);
    }

    /// a b / radix, by Montgomery's method.
    [[gnu::noinline]] static constexpr Number product(const Number& a, const Number& b) noexcept {
        Number result{};
#pragma GCC unroll 8
        for (const Limb factor : b) {
            Natural<limbs + 1> total{};
#pragma GCC unroll 8
            for (std::size_t i = 0; i < limbs; ++i) total[i] = result[i];
            add_row(total, a, factor);
            add_row(total, p, total[0] * minus_inverse);
#pragma GCC unroll 8
            for (std::size_t i = 0; i < limbs; ++i) result[i] = total[i + 1];
        }
        return difference(result, p);
    }

    static constexpr Number times_radix(Number number) noexcept {
        for (std::size_t i = 0; i < 64 * limbs; ++i) number = sum(number, number);
        return number;
    }

    /// -1/p modulo 2^64. Each of Newton's steps doubles the number of right bits.
    static constexpr Limb minus_inverse = [] {
        Limb inverse = 1;
        for (int i = 0; i < 6; ++i) inverse *= 2 - p[0] * inverse;
        return -inverse;
    }();
    static constexpr Number radix = times_radix({1});
    static constexpr Number radix_squared = times_radix(radix);

    Number value_{};  ///< The element times the radix.
};

template <class T>
constexpr T twice(const T& value) noexcept {
    return value + value;
}

template <class T>
constexpr T thrice(const T& value) noexcept {
    return twice(value) + value;
}

template <class T, class Square = decltype(&T::squared)>
T power(const T& base, std::span<const Limb> exponent, Square square = &T::squared) noexcept {
    const std::size_t width = bit_width(exponent);
    if (width == 0) return T::one();
    T result = base;
    for (std::size_t bit = width - 1; bit-- != 0;) {
        result = std::invoke(square, result);
        if (bit_of(exponent, bit)) result = result * base;
    }
    return result;
}

}  // namespace oribi::antelope::crypto
