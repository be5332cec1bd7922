#pragma once

// The extensions of a prime field that both pairings use: u² = -1, v³ = ξ and w² = v, where ξ = `Curve::xi` + u.

#include "executor/antelope/crypto/field.hpp"

namespace oribi::antelope::crypto {

/// re + im u
template <class Curve>
struct Fp2 {
    using Fp = typename Curve::Fp;

    Fp re;
    Fp im;

    static constexpr Fp2 one() noexcept { return {Fp::one(), {}}; }

    /// In little-endian order the real part comes first, and in big-endian order last.
    static std::optional<Fp2> load(Bytes bytes, std::endian order) noexcept {
        const std::optional first = Fp::load(bytes, order);
        const std::optional second = Fp::load(bytes.subspan(sizeof(Fp)), order);
        if (!first || !second) return std::nullopt;
        return order == std::endian::little ? Fp2{*first, *second} : Fp2{*second, *first};
    }

    void store(std::span<std::byte> out, std::endian order) const noexcept {
        (order == std::endian::little ? re : im).store(out, order);
        (order == std::endian::little ? im : re).store(out.subspan(sizeof(Fp)), order);
    }

    [[nodiscard]] bool is_zero() const noexcept { return re.is_zero() && im.is_zero(); }
    /// `sgn0` of RFC 9380.
    [[nodiscard]] bool is_odd() const noexcept { return re.is_zero() ? im.is_odd() : re.is_odd(); }
    friend bool operator==(const Fp2&, const Fp2&) = default;

    [[gnu::noinline]] friend constexpr Fp2 operator+(const Fp2& a, const Fp2& b) noexcept {
        return {a.re + b.re, a.im + b.im};
    }
    [[gnu::noinline]] friend constexpr Fp2 operator-(const Fp2& a, const Fp2& b) noexcept {
        return {a.re - b.re, a.im - b.im};
    }
    [[gnu::noinline]] friend Fp2 operator*(const Fp2& a, const Fp2& b) noexcept {
        const Fp low = a.re * b.re;
        const Fp high = a.im * b.im;
        return {low - high, (a.re + a.im) * (b.re + b.im) - low - high};
    }
    friend Fp2 operator*(const Fp2& a, const Fp& b) noexcept { return {a.re * b, a.im * b}; }
    constexpr Fp2 operator-() const noexcept { return Fp2{} - *this; }

    [[nodiscard, gnu::noinline]] Fp2 squared() const noexcept { return {(re + im) * (re - im), twice(re * im)}; }
    [[nodiscard]] Fp2 conjugate() const noexcept { return {re, -im}; }
    [[nodiscard]] Fp norm() const noexcept { return re.squared() + im.squared(); }
    [[nodiscard]] Fp2 inverse() const { return conjugate() * norm().inverse(); }

    [[nodiscard, gnu::noinline]] Fp2 times_xi() const noexcept {
        static_assert(Curve::xi == 1 || Curve::xi == 9);
        const Fp2 scaled = Curve::xi == 1 ? *this : thrice(thrice(*this));
        return {scaled.re - im, scaled.im + re};
    }

    [[nodiscard]] std::optional<Fp2> square_root() const {
        if (im.is_zero()) {
            const std::optional root = re.square_root();
            return root ? Fp2{*root, {}} : Fp2{{}, *(-re).square_root()};
        }
        const std::optional length = norm().square_root();
        if (!length) return std::nullopt;
        // The square of the root's real part is (re ± length) / 2, and just one of these is a square.
        const Fp half = Fp{2}.inverse();
        std::optional real = ((re + *length) * half).square_root();
        if (!real) real = ((re - *length) * half).square_root();
        return Fp2{*real, im * twice(*real).inverse()};
    }
};

/// Element k is ξ^(k (p - 1) / 6), by which raising to the power p multiplies w^k.
template <class Curve>
const std::array<Fp2<Curve>, 6>& frobenius_factors() {
    static const auto factors = [] {
        std::array<Fp2<Curve>, 6> powers{Fp2<Curve>::one()};
        powers[1] = power(powers[0].times_xi(), quotient(Curve::Fp::modulus, 6));
        for (std::size_t k = 2; k < powers.size(); ++k) powers[k] = powers[k - 1] * powers[1];
        return powers;
    }();
    return factors;
}

/// c0 + c1 v + c2 v²
template <class Curve>
struct Fp6 {
    using Part = Fp2<Curve>;

    Part c0;
    Part c1;
    Part c2;

    friend bool operator==(const Fp6&, const Fp6&) = default;
    friend Fp6 operator+(const Fp6& a, const Fp6& b) noexcept { return {a.c0 + b.c0, a.c1 + b.c1, a.c2 + b.c2}; }
    friend Fp6 operator-(const Fp6& a, const Fp6& b) noexcept { return {a.c0 - b.c0, a.c1 - b.c1, a.c2 - b.c2}; }
    friend Fp6 operator*(const Fp6& a, const Part& b) noexcept { return {a.c0 * b, a.c1 * b, a.c2 * b}; }

    friend Fp6 operator*(const Fp6& a, const Fp6& b) noexcept {
        const Fp6 same{a.c0 * b.c0, a.c1 * b.c1, a.c2 * b.c2};
        const auto cross = [&](Part Fp6::* i, Part Fp6::* j) {
            return (a.*i + a.*j) * (b.*i + b.*j) - same.*i - same.*j;
        };
        return {same.c0 + cross(&Fp6::c1, &Fp6::c2).times_xi(), cross(&Fp6::c0, &Fp6::c1) + same.c2.times_xi(),
                cross(&Fp6::c0, &Fp6::c2) + same.c1};
    }

    /// The product with b0 + b1 v.
    [[nodiscard]] Fp6 times_linear(const Part& b0, const Part& b1) const noexcept {
        const Part low = c0 * b0;
        const Part high = c1 * b1;
        return {low + (c2 * b1).times_xi(), (c0 + c1) * (b0 + b1) - low - high, high + c2 * b0};
    }

    [[nodiscard]] Fp6 times_v() const noexcept { return {c2.times_xi(), c0, c1}; }

    [[nodiscard]] Fp6 inverse() const {
        const Fp6 adjugate{c0.squared() - (c1 * c2).times_xi(), c2.squared().times_xi() - c0 * c1,
                           c1.squared() - c0 * c2};
        return adjugate * (*this * adjugate).c0.inverse();
    }
};

/// even + odd w
template <class Curve>
struct Fp12 {
    using Half = Fp6<Curve>;
    using Part = Fp2<Curve>;

    Half even;
    Half odd;

    static Fp12 one() noexcept { return {.even = {.c0 = Part::one()}}; }

    /// Karatsuba's product, from those of the even halves, the odd halves and the sums of the halves.
    static Fp12 from_products(const Half& evens, const Half& odds, const Half& sums) noexcept {
        return {evens + odds.times_v(), sums - evens - odds};
    }

    friend bool operator==(const Fp12&, const Fp12&) = default;
    friend Fp12 operator*(const Fp12& a, const Fp12& b) noexcept {
        return from_products(a.even * b.even, a.odd * b.odd, (a.even + a.odd) * (b.even + b.odd));
    }

    [[nodiscard]] Fp12 squared() const noexcept {
        const Half cross = even * odd;
        return {(even + odd) * (even + odd.times_v()) - cross - cross.times_v(), twice(cross)};
    }

    /// The power p⁶. In the cyclotomic subgroup this is the inverse.
    [[nodiscard]] Fp12 conjugate() const noexcept { return {even, Half{} - odd}; }

    [[nodiscard]] Fp12 inverse() const {
        const Half scale = (even * even - (odd * odd).times_v()).inverse();
        return Fp12{even * scale, odd * scale}.conjugate();
    }

    /// The power p.
    [[nodiscard]] Fp12 frobenius() const {
        const auto image = [&](const Part& part, int k) { return part.conjugate() * frobenius_factors<Curve>()[k]; };
        return {{even.c0.conjugate(), image(even.c1, 2), image(even.c2, 4)},
                {image(odd.c0, 1), image(odd.c1, 3), image(odd.c2, 5)}};
    }

    /// The power (p⁶ - 1)(p² + 1), which lies in the cyclotomic subgroup, or is 0.
    [[nodiscard]] Fp12 to_cyclotomic() const {
        const Fp12 unitary = conjugate() * inverse();
        return unitary.frobenius().frobenius() * unitary;
    }

    /// Granger and Scott's squaring, which sees the element as a + b w + c w² over the field of x + y w³.
    [[nodiscard]] Fp12 cyclotomic_squared() const noexcept {
        const auto square = [](const Part& x, const Part& y) {
            const Part xx = x.squared();
            const Part yy = y.squared();
            return std::pair{xx + yy.times_xi(), (x + y).squared() - xx - yy};
        };
        const auto less = [](const Part& next, const Part& old) { return twice(next - old) + next; };
        const auto more = [](const Part& next, const Part& old) { return twice(next + old) + next; };
        const auto [ax, ay] = square(even.c0, odd.c1);
        const auto [bx, by] = square(odd.c0, even.c2);
        const auto [cx, cy] = square(even.c1, odd.c2);
        return {{less(ax, even.c0), less(bx, even.c1), less(cx, even.c2)},
                {more(cy.times_xi(), odd.c0), more(ay, odd.c1), more(by, odd.c2)}};
    }

    [[nodiscard]] Fp12 cyclotomic_power(Limb exponent) const noexcept {
        return power(*this, {&exponent, 1}, &Fp12::cyclotomic_squared);
    }
};

}  // namespace oribi::antelope::crypto
