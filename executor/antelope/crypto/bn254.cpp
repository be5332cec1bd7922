#include "executor/antelope/crypto/bn254.hpp"

#include "executor/antelope/crypto/pairing.hpp"

namespace oribi::antelope::crypto::bn254 {
namespace {

constexpr auto order = std::endian::big;
constexpr auto prime = natural_from_hex<4>("30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47");

/// The parameter that the curve is generated from.
constexpr Limb seed = 4965661367192848881;

/// The positive or the negative digits of the non-adjacent form of 6 seed + 2.
constexpr Natural<2> loop_digits(bool positive) {
    const DoubleLimb length = DoubleLimb{seed} * 6 + 2;
    const DoubleLimb digits = (positive ? 3 * length & ~length : length & ~(3 * length)) >> 1;
    return {static_cast<Limb>(digits), static_cast<Limb>(digits >> 64)};
}

struct Curve {
    using Fp = Field<prime>;
    static constexpr int xi = 9;
    static constexpr Family family = Family::bn;
    static constexpr Natural<2> loop_plus = loop_digits(true);
    static constexpr Natural<2> loop_minus = loop_digits(false);
    static constexpr Fp b{3};

    static const Fp2<Curve>& twist_b() {
        static const Fp2<Curve> value = Fp2<Curve>::one().times_xi().inverse() * b;
        return value;
    }
};

using G1 = Affine<Curve::Fp>;
using G2 = Affine<Fp2<Curve>>;
using Target = Fp12<Curve>;

std::optional<G1> load_g1(Bytes bytes) {
    return bytes.size() == sizeof(G1) ? G1::load(bytes, order, Curve::b) : std::nullopt;
}

G1Bytes to_bytes(const G1& point) {
    G1Bytes bytes;
    point.store(bytes, order);
    return bytes;
}

/// The test of Dai, Lin, Zhao and Zhou, "Fast subgroup membership testings for G1, G2 and GT".
bool in_subgroup(const G2& point) {
    const auto q = Point<Fp2<Curve>>::from(point);
    const auto multiple = q * seed;
    return (q + multiple + psi(multiple + psi(multiple - psi(multiple.doubled())))).is_infinity();
}

/// The power (p¹² - 1) / r, times a number prime to r, as in Fuentes-Castañeda et al., "Faster hashing to G2".
Target final_power(const Target& miller) {
    const Target f = miller.to_cyclotomic();
    const Target f_2x = f.cyclotomic_power(seed).cyclotomic_squared();
    const Target f_6x = f_2x.cyclotomic_power(3);
    const Target f_6xx = f_6x.cyclotomic_power(seed);
    const Target a = f_6xx.cyclotomic_squared().cyclotomic_power(seed) * f_6xx * f_6x;
    const Target b = a * f_2x.conjugate();
    return (((b * f.conjugate()).frobenius() * a).frobenius() * b).frobenius() * a * f_6xx * f;
}

}  // namespace

std::optional<G1Bytes> add(Bytes a, Bytes b) {
    const std::optional first = load_g1(a);
    const std::optional second = load_g1(b);
    if (!first || !second) return std::nullopt;
    return to_bytes((Point<Curve::Fp>::from(*first) + Point<Curve::Fp>::from(*second)).affine());
}

std::optional<G1Bytes> multiply(Bytes point, Bytes scalar, const Poll& poll) {
    const std::optional base = load_g1(point);
    if (!base || scalar.size() != sizeof(Scalar)) return std::nullopt;
    WeightedSum<Curve::Fp> sum{poll};
    sum.add(*base, load_natural<4>(scalar, order));
    return to_bytes(sum.finish());
}

std::optional<bool> pairing_holds(Bytes pairs, const Poll& poll) {
    constexpr std::size_t pair_size = sizeof(G1) + sizeof(G2);
    if (pairs.size() % pair_size != 0) return std::nullopt;
    MillerProduct<Curve> product{poll};
    for (; !pairs.empty(); pairs = pairs.subspan(pair_size)) {
        const std::optional p = load_g1(pairs.first(sizeof(G1)));
        const std::optional q = G2::load(pairs.subspan(sizeof(G1)), order, Curve::twist_b());
        if (!p || !q || !in_subgroup(*q)) return std::nullopt;
        product.add(*p, *q);
    }
    return final_power(product.finish()) == Target::one();
}

}  // namespace oribi::antelope::crypto::bn254
