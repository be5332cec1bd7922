#pragma once

// BLS12-381 in Antelope's little-endian encoding. A point must be on its curve, but need not be in the subgroup. Each
// function returns false, and writes nothing, if an input is invalid or any size is not exact.

#include "executor/antelope/crypto/poll.hpp"

#include <oribi/types.hpp>

namespace oribi::antelope::crypto::bls12_381 {

using Output = std::span<std::byte>;
/// That of `pairing`: twelve elements of the base field.
inline constexpr std::size_t largest_output = 12 * 48;

enum class Group : std::uint8_t { g1, g2 };

template <Group group>
struct Points {
    [[nodiscard]] static bool is_valid(Bytes point);
    [[nodiscard]] static bool add(Bytes a, Bytes b, Output out);
    [[nodiscard]] static bool weighted_sum(Bytes points, Bytes scalars, std::size_t count, Output out,
                                           const Poll& poll);
    /// `map_to_curve` and then `clear_cofactor` of RFC 9380.
    [[nodiscard]] static bool map(Bytes element, Output out);
};

/// The cube of the product of the reduced pairings.
[[nodiscard]] bool pairing(Bytes g1_points, Bytes g2_points, std::size_t count, Output out, const Poll& poll);

/// Reduces a number of 64 bytes.
[[nodiscard]] bool fp_mod(Bytes number, Output out);
[[nodiscard]] bool fp_mul(Bytes a, Bytes b, Output out);
/// The exponent has 64 bytes.
[[nodiscard]] bool fp_exp(Bytes base, Bytes exponent, Output out);

}  // namespace oribi::antelope::crypto::bls12_381
