#pragma once

// Miller's loop of the optimal ate pairing. A `Curve` has the members
//
//   Fp, xi                  the tower
//   family                  which also tells the twist
//   twist_b()               b of the curve over Fp2
//   loop_plus, loop_minus   the length of the loop is their difference

#include "executor/antelope/crypto/curve.hpp"
#include "executor/antelope/crypto/tower.hpp"

namespace oribi::antelope::crypto {

enum class Family : std::uint8_t {
    bn,     ///< Its twist divides b by ξ.
    bls12,  ///< Its twist multiplies b by ξ.
};

/// The Frobenius map, carried over to the twist.
template <class Curve>
Point<Fp2<Curve>> psi(const Point<Fp2<Curve>>& point) {
    static const Affine<Fp2<Curve>> scale = [] {
        const auto& factors = frobenius_factors<Curve>();
        return Curve::family == Family::bn ? Affine<Fp2<Curve>>{factors[2], factors[3]}
                                           : Affine<Fp2<Curve>>{factors[2].inverse(), factors[3].inverse()};
    }();
    return {point.x.conjugate() * scale.x, point.y.conjugate() * scale.y, point.z.conjugate()};
}

/// The product of the Miller functions of pairs of points. A batch of pairs shares its squarings.
///
/// The steps are those of Aranha et al., "Faster explicit formulas for computing pairings over ordinary curves", with
/// no special cases. Consensus depends on that: a point of small order can make the product 0.
template <class Curve>
class MillerProduct {
public:
    using Fp = typename Curve::Fp;
    using F = Fp2<Curve>;

    explicit MillerProduct(const Poll& poll) noexcept : poll_{poll} {}

    void add(const Affine<Fp>& p, const Affine<F>& q) {
        poll_();
        if (p.is_infinity() || q.is_infinity()) return;
        if (pairs_.size() == batch_size) flush();
        pairs_.push_back({p, q, q.x, q.y, F::one()});
    }

    [[nodiscard]] Fp12<Curve> finish() {
        flush();
        return total_;
    }

private:
    static constexpr std::size_t batch_size = 32;

    /// constant + per_x x + per_y y
    struct Line {
        F constant;
        F per_x;
        F per_y;
    };

    struct Pair {
        Affine<Fp> p;
        Affine<F> q;
        F x, y, z;  ///< The multiple of `q` reached so far, which is (x / z, y / z).

        Line step_tangent() noexcept {
            const F yy = y.squared();
            const F e = thrice(z.squared() * Curve::twist_b());
            const F f = thrice(e);
            const F h = twice(y * z);
            const Line line{e - yy, thrice(x.squared()), -h};
            x = twice(x * y) * (yy - f);
            y = (yy + f).squared() - thrice(twice(e).squared());
            z = twice(twice(yy * h));
            return line;
        }

        Line step_chord(const Affine<F>& other) noexcept {
            const F rise = y - other.y * z;
            const F run = x - other.x * z;
            const F run_squared = run.squared();
            const F run_cubed = run_squared * run;
            const F g = x * run_squared;
            const F h = run_cubed + z * rise.squared() - twice(g);
            x = run * h;
            y = rise * (g - h) - y * run_cubed;
            z = z * run_cubed;
            return {rise * other.x - run * other.y, -rise, run};
        }
    };

    /// `f` times the line's value at `p`, which has three of its six coefficients.
    static Fp12<Curve> times(const Fp12<Curve>& f, const Line& line, const Affine<Fp>& p) noexcept {
        const F& c = line.constant;
        const F x = line.per_x * p.x;
        const F y = line.per_y * p.y;
        const Fp6<Curve> both = f.even + f.odd;
        if constexpr (Curve::family == Family::bn)  // y + x w + c w³
            return f.from_products(f.even * y, f.odd.times_linear(x, c), both.times_linear(x + y, c));
        else  // c + x w² + y w³
            return f.from_products(f.even.times_linear(c, x), (f.odd * y).times_v(), both.times_linear(c, x + y));
    }

    void flush() {
        if (pairs_.empty()) return;
        auto f = Fp12<Curve>::one();
        for (std::size_t bit = bit_width(Curve::loop_plus) - 1; bit-- != 0;) {
            poll_();
            f = f.squared();
            for (Pair& pair : pairs_) {
                f = times(f, pair.step_tangent(), pair.p);
                if (bit_of(Curve::loop_plus, bit)) f = times(f, pair.step_chord(pair.q), pair.p);
                if (bit_of(Curve::loop_minus, bit)) f = times(f, pair.step_chord(-pair.q), pair.p);
            }
        }
        if constexpr (Curve::family == Family::bn) {
            for (Pair& pair : pairs_) {
                const Point<F> first = psi(Point<F>::from(pair.q));  // Its z stays 1.
                const Point<F> second = -psi(first);
                f = times(f, pair.step_chord({first.x, first.y}), pair.p);
                f = times(f, pair.step_chord({second.x, second.y}), pair.p);
            }
        }
        total_ = total_ * f;
        pairs_.clear();
    }

    std::vector<Pair> pairs_;
    Fp12<Curve> total_ = Fp12<Curve>::one();
    const Poll& poll_;
};

}  // namespace oribi::antelope::crypto
