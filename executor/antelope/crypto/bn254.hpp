#pragma once

// The curve of EIP-196 and EIP-197, in their big-endian encoding. Input of a wrong size is invalid.

#include "executor/antelope/crypto/poll.hpp"

#include <oribi/types.hpp>

#include <array>
#include <optional>

namespace oribi::antelope::crypto::bn254 {

using G1Bytes = std::array<std::byte, 64>;

[[nodiscard]] std::optional<G1Bytes> add(Bytes a, Bytes b);
[[nodiscard]] std::optional<G1Bytes> multiply(Bytes point, Bytes scalar, const Poll& poll);

/// Whether the product of the pairings is 1. Each pair is a point of G1 and one of G2.
[[nodiscard]] std::optional<bool> pairing_holds(Bytes pairs, const Poll& poll);

}  // namespace oribi::antelope::crypto::bn254
