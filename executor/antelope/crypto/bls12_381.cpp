#include "executor/antelope/crypto/bls12_381.hpp"

#include "executor/antelope/crypto/bls12_381_constants.hpp"

namespace oribi::antelope::crypto::bls12_381 {
namespace {

constexpr auto order = std::endian::little;

template <Group group>
using FieldOf = typename Constants<group>::F;

template <Group group>
constexpr std::size_t point_size = sizeof(Affine<FieldOf<group>>);

using Target = Fp12<Curve>;
using Wide = Natural<8>;

template <class F>
std::optional<F> load_element(Bytes bytes) {
    return bytes.size() == sizeof(F) ? F::load(bytes, order) : std::nullopt;
}

template <Group group>
std::optional<Affine<FieldOf<group>>> load_point(Bytes bytes) {
    if (bytes.size() != point_size<group>) return std::nullopt;
    return Affine<FieldOf<group>>::load(bytes, order, Constants<group>::b);
}

template <Group group>
auto load_point(Bytes points, std::size_t index) {
    return load_point<group>(points.subspan(index * point_size<group>, point_size<group>));
}

bool store(const auto& value, Output out) {
    if (out.size() != sizeof value) return false;
    value.store(out, order);
    return true;
}

/// The simplified Shallue-van de Woestijne-Ulas method: RFC 9380, section 6.6.2.
template <Group group, class F = FieldOf<group>>
Affine<F> to_isogenous_curve(const F& u) {
    using C = Constants<group>;
    const auto root_at = [](const F& x) { return ((x.squared() + C::map_a) * x + C::map_b).square_root(); };
    const F ratio = C::map_z * u.squared();
    const F sum = ratio.squared() + ratio;
    F x = C::map_b * (sum + F::one()) * (C::map_a * (sum.is_zero() ? C::map_z : -sum)).inverse();
    std::optional<F> y = root_at(x);
    if (!y) y = root_at(x = x * ratio);
    return {x, y->is_odd() == u.is_odd() ? *y : -*y};
}

template <Group group, class F = FieldOf<group>>
Point<F> isogeny(const Affine<F>& point) {
    using C = Constants<group>;
    const auto evaluate = [&](std::span<const F> polynomial) {
        F value{};
        for (std::size_t i = polynomial.size(); i-- != 0;) value = value * point.x + polynomial[i];
        return value;
    };
    const F under_x = evaluate(C::x_denominator);
    const F under_y = evaluate(C::y_denominator);
    const F z = under_x * under_y;
    return {evaluate(C::x_numerator) * under_y * z, point.y * evaluate(C::y_numerator) * under_x * z.squared(), z};
}

Point<Fp> clear_cofactor(const Point<Fp>& point) { return point * (seed + 1); }

/// RFC 9380, appendix G.3.
Point<Fp2<Curve>> clear_cofactor(const Point<Fp2<Curve>>& point) {
    const auto multiple = point * (seed + 1);
    return multiple * seed - point + psi(psi(point.doubled()) - multiple);
}

/// The power 3 (p¹² - 1) / r. With x = -seed its hard part is (x - 1)² (x + p) (x² + p² - 1) + 3, as Hayashida,
/// Hayasaka and Teruya found.
Target final_exponentiation(const Target& miller) {
    const Target f = miller.to_cyclotomic();
    const Target a = f.cyclotomic_power(seed + 1).cyclotomic_power(seed + 1);
    const Target b = a.cyclotomic_power(seed).conjugate() * a.frobenius();
    const Target c = b.cyclotomic_power(seed).cyclotomic_power(seed) * b.frobenius().frobenius() * b.conjugate();
    return c * f.cyclotomic_power(3);
}

}  // namespace

template <Group group>
bool Points<group>::is_valid(Bytes point) {
    return load_point<group>(point).has_value();
}

template <Group group>
bool Points<group>::add(Bytes a, Bytes b, Output out) {
    using Jacobian = Point<FieldOf<group>>;
    const std::optional first = load_point<group>(a);
    const std::optional second = load_point<group>(b);
    return first && second && store((Jacobian::from(*first) + Jacobian::from(*second)).affine(), out);
}

template <Group group>
bool Points<group>::weighted_sum(Bytes points, Bytes scalars, std::size_t count, Output out, const Poll& poll) {
    if (count == 0 || points.size() != count * point_size<group> || scalars.size() != count * sizeof(Scalar) ||
        out.size() != point_size<group>)
        return false;
    WeightedSum<FieldOf<group>> sum{poll};
    for (std::size_t i = 0; i < count; ++i) {
        const std::optional point = load_point<group>(points, i);
        if (!point) return false;
        sum.add(*point, load_natural<4>(scalars.subspan(i * sizeof(Scalar)), order));
    }
    return store(sum.finish(), out);
}

template <Group group>
bool Points<group>::map(Bytes element, Output out) {
    const std::optional u = load_element<FieldOf<group>>(element);
    return u && store(clear_cofactor(isogeny<group>(to_isogenous_curve<group>(*u))).affine(), out);
}

template struct Points<Group::g1>;
template struct Points<Group::g2>;

bool pairing(Bytes g1_points, Bytes g2_points, std::size_t count, Output out, const Poll& poll) {
    if (count == 0 || g1_points.size() != count * point_size<Group::g1> ||
        g2_points.size() != count * point_size<Group::g2> || out.size() != sizeof(Target))
        return false;
    MillerProduct<Curve> product{poll};
    for (std::size_t i = 0; i < count; ++i) {
        const std::optional p = load_point<Group::g1>(g1_points, i);
        const std::optional q = load_point<Group::g2>(g2_points, i);
        if (!p || !q) return false;
        product.add(*p, *q);
    }
    const auto [even, odd] = final_exponentiation(product.finish().conjugate());  // The curve's parameter is negative.
    for (const Fp2<Curve>& part : {even.c0, even.c1, even.c2, odd.c0, odd.c1, odd.c2}) {
        part.store(out, order);
        out = out.subspan(sizeof part);
    }
    return true;
}

bool fp_mod(Bytes number, Output out) {
    if (number.size() != sizeof(Wide)) return false;
    constexpr Fp shift{Fp::Number{0, 0, 0, 0, 1}};
    const Wide n = load_natural<8>(number, order);
    return store(Fp{Fp::Number{n[0], n[1], n[2], n[3]}} + Fp{Fp::Number{n[4], n[5], n[6], n[7]}} * shift, out);
}

bool fp_mul(Bytes a, Bytes b, Output out) {
    const std::optional first = load_element<Fp>(a);
    const std::optional second = load_element<Fp>(b);
    return first && second && store(*first * *second, out);
}

bool fp_exp(Bytes base, Bytes exponent, Output out) {
    const std::optional element = load_element<Fp>(base);
    return element && exponent.size() == sizeof(Wide) && store(power(*element, load_natural<8>(exponent, order)), out);
}

}  // namespace oribi::antelope::crypto::bls12_381
