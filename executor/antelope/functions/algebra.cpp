#include "executor/antelope/crypto/bls12_381.hpp"
#include "executor/antelope/crypto/bn254.hpp"
#include "executor/antelope/crypto/modular.hpp"
#include "executor/antelope/functions/primitive.hpp"

#include <bit>

namespace oribi::antelope {
namespace {

namespace bls = crypto::bls12_381;
namespace bn254 = crypto::bn254;

/// A node cannot interrupt `mod_exp`, so producers cap its sizes.
bool producer_accepts(std::size_t operand_size, std::size_t exponent_size) {
    const auto log2 = [](std::size_t size) { return std::countr_zero(std::bit_ceil(size)); };
    return exponent_size <= operand_size && 5 * log2(exponent_size) + 8 * log2(operand_size) <= 106;
}

std::int32_t mod_exp(Host& host, Caller& caller, Bytes base, Bytes exponent, Bytes modulus, Buffer out) {
    require_disjoint({base, exponent, modulus, out});
    require(!host.delivery->producing || producer_accepts(std::max(base.size(), modulus.size()), exponent.size()),
            ErrorCode::subjective_block_production_exception, "a producer does not accept mod_exp at these sizes");
    if (modulus.empty() || out.size() < modulus.size()) return status(false);
    crypto::mod_exp(base, exponent, modulus, out.take(modulus.size()), poll_of(caller));
    return status(true);
}

std::int32_t alt_bn128_add(Bytes a, Bytes b, Buffer out) {
    require_disjoint({a, b, out});
    return give(bn254::add(a, b), out);
}

std::int32_t alt_bn128_mul(Caller& caller, Bytes point, Bytes scalar, Buffer out) {
    require_disjoint({point, scalar, out});
    return give(bn254::multiply(point, scalar, poll_of(caller)), out);
}

std::int32_t alt_bn128_pair(Caller& caller, Bytes pairs) {
    const std::optional<bool> holds = bn254::pairing_holds(pairs, poll_of(caller));
    if (!holds) return status(false);
    return *holds ? 0 : 1;
}

/// A BLS function takes an output of its exact size. One that is larger than any is as wrong as an empty one.
bls::Output bls_output(const Buffer& out) { return out.take(out.size() <= bls::largest_output ? out.size() : 0); }

template <auto function>
std::int32_t unary(Bytes input, Buffer out) {
    require_disjoint({input, out});
    return status(function(input, bls_output(out)));
}

template <auto function>
std::int32_t binary(Bytes a, Bytes b, Buffer out) {
    require_disjoint({a, b, out});
    return status(function(a, b, bls_output(out)));
}

template <auto function>
std::int32_t over_lists(Caller& caller, Bytes a, Bytes b, std::uint32_t count, Buffer out) {
    require_disjoint({a, b, out});
    return status(function(a, b, count, bls_output(out), poll_of(caller)));
}

using G1 = bls::Points<bls::Group::g1>;
using G2 = bls::Points<bls::Group::g2>;

constexpr HostRow algebra_rows[] = {
    row<mod_exp>("mod_exp", Feature::crypto_primitives),
    row<alt_bn128_add>("alt_bn128_add", Feature::crypto_primitives),
    row<alt_bn128_mul>("alt_bn128_mul", Feature::crypto_primitives),
    row<alt_bn128_pair>("alt_bn128_pair", Feature::crypto_primitives),
    row<binary<G1::add>>("bls_g1_add", Feature::bls_primitives2),
    row<binary<G2::add>>("bls_g2_add", Feature::bls_primitives2),
    row<over_lists<G1::weighted_sum>>("bls_g1_weighted_sum", Feature::bls_primitives2),
    row<over_lists<G2::weighted_sum>>("bls_g2_weighted_sum", Feature::bls_primitives2),
    row<over_lists<bls::pairing>>("bls_pairing", Feature::bls_primitives2),
    row<unary<G1::map>>("bls_g1_map", Feature::bls_primitives2),
    row<unary<G2::map>>("bls_g2_map", Feature::bls_primitives2),
    row<unary<bls::fp_mod>>("bls_fp_mod", Feature::bls_primitives2),
    row<binary<bls::fp_mul>>("bls_fp_mul", Feature::bls_primitives2),
    row<binary<bls::fp_exp>>("bls_fp_exp", Feature::bls_primitives2),
};

}  // namespace

std::span<const HostRow> algebra_functions() { return algebra_rows; }

}  // namespace oribi::antelope
