#pragma once

// Points of y² = x³ + b over a field `F`. No formula assumes that a point is in a subgroup.

#include "executor/antelope/crypto/field.hpp"

#include <vector>

namespace oribi::antelope::crypto {

/// (0, 0) stands for infinity.
template <class F>
struct Affine {
    F x;
    F y;

    /// Reads the first bytes. Gives nothing unless the point is on the curve.
    static std::optional<Affine> load(Bytes bytes, std::endian order, const F& b) noexcept {
        const std::optional x = F::load(bytes, order);
        const std::optional y = F::load(bytes.subspan(sizeof(F)), order);
        if (!x || !y) return std::nullopt;
        const Affine point{*x, *y};
        return point.is_infinity() || y->squared() == x->squared() * *x + b ? std::optional{point} : std::nullopt;
    }

    void store(std::span<std::byte> out, std::endian order) const noexcept {
        x.store(out, order);
        y.store(out.subspan(sizeof(F)), order);
    }

    [[nodiscard]] bool is_infinity() const noexcept { return x.is_zero() && y.is_zero(); }
    Affine operator-() const noexcept { return {x, -y}; }
};

/// Jacobian coordinates: (x / z², y / z³), or infinity if z is 0.
template <class F>
struct Point {
    F x;
    F y;
    F z;

    static Point from(const Affine<F>& point) noexcept {
        return {point.x, point.y, point.is_infinity() ? F{} : F::one()};
    }

    [[nodiscard]] Affine<F> affine() const {
        const F scale = z.inverse();
        const F scale_squared = scale.squared();
        return {x * scale_squared, y * scale_squared * scale};
    }

    [[nodiscard]] bool is_infinity() const noexcept { return z.is_zero(); }
    Point operator-() const noexcept { return {x, -y, z}; }

    [[nodiscard]] Point doubled() const noexcept {
        if (is_infinity()) return *this;
        const F slope = thrice(x.squared());
        const F two_yy = twice(y.squared());
        const F scaled_x = twice(x * two_yy);
        const F next_x = slope.squared() - twice(scaled_x);
        return {next_x, slope * (scaled_x - next_x) - twice(two_yy.squared()), twice(y * z)};
    }

    friend Point operator+(const Point& a, const Point& b) noexcept {
        if (a.is_infinity()) return b;
        if (b.is_infinity()) return a;
        const F a_zz = a.z.squared();
        const F b_zz = b.z.squared();
        const F from_x = a.x * b_zz;
        const F from_y = a.y * b_zz * b.z;
        const F run = b.x * a_zz - from_x;
        const F rise = b.y * a_zz * a.z - from_y;
        if (run.is_zero()) return rise.is_zero() ? a.doubled() : Point{};
        const F run_squared = run.squared();
        const F run_cubed = run_squared * run;
        const F scaled_x = from_x * run_squared;
        const F next_x = rise.squared() - run_cubed - twice(scaled_x);
        return {next_x, rise * (scaled_x - next_x) - from_y * run_cubed, a.z * b.z * run};
    }
    friend Point operator-(const Point& a, const Point& b) noexcept { return a + -b; }

    friend Point operator*(const Point& point, Limb factor) noexcept {
        Point result{};
        for (auto bit = std::bit_width(factor); bit-- != 0;) {
            result = result.doubled();
            if ((factor >> bit & 1) != 0) result = result + point;
        }
        return result;
    }
};

using Scalar = Natural<4>;

/// A sum of multiples of points, by Straus's method: a batch of terms shares its doublings.
template <class F>
class WeightedSum {
public:
    explicit WeightedSum(const Poll& poll) noexcept : poll_{poll} {}

    void add(const Affine<F>& point, const Scalar& weight) {
        if (terms_.size() == batch_size) flush();
        Term& term = terms_.emplace_back(recode(weight));
        term.odd_multiples[0] = Point<F>::from(point);
        const Point<F> step = term.odd_multiples[0].doubled();
        for (std::size_t i = 1; i < term.odd_multiples.size(); ++i)
            term.odd_multiples[i] = term.odd_multiples[i - 1] + step;
    }

    [[nodiscard]] Affine<F> finish() {
        flush();
        return total_.affine();
    }

private:
    static constexpr std::size_t batch_size = 64;
    static constexpr int window = 5;
    static constexpr std::size_t places = 8 * sizeof(Scalar) + 1;
    using Digits = std::array<std::int8_t, places>;

    struct Term {
        explicit Term(const Digits& weight) noexcept : digits{weight} {}

        Digits digits;
        std::array<Point<F>, 1 << (window - 2)> odd_multiples;
    };

    /// The non-adjacent form: binary places whose digits are 0, or odd, signed and at least `window` apart.
    static Digits recode(const Scalar& weight) noexcept {
        Digits digits{};
        bool carry = false;
        for (std::size_t place = 0; place < places; ++place) {
            if (bit_of(weight, place) == carry) continue;
            int digit = 1;
            for (int i = 1; i < window; ++i) digit |= int{bit_of(weight, place + i)} << i;
            carry = digit >> (window - 1) != 0;
            digits[place] = static_cast<std::int8_t>(carry ? digit - (1 << window) : digit);
            place += window - 1;
        }
        return digits;
    }

    void flush() {
        Point<F> sum{};
        for (std::size_t place = places; place-- != 0;) {
            poll_();
            sum = sum.doubled();
            for (const auto& [digits, odd_multiples] : terms_) {
                if (digits[place] > 0) sum = sum + odd_multiples[digits[place] / 2];
                if (digits[place] < 0) sum = sum - odd_multiples[-digits[place] / 2];
            }
        }
        total_ = total_ + sum;
        terms_.clear();
    }

    std::vector<Term> terms_;
    Point<F> total_{};
    const Poll& poll_;
};

}  // namespace oribi::antelope::crypto
