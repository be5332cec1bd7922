#pragma once

// The BLS signatures of finalizers: the basic scheme with keys in G1, in Antelope's little-endian encoding.

#include "tools/chain/types.hpp"

namespace oribi::chain {

using G1Point = std::array<std::byte, 96>;
using G2Point = std::array<std::byte, 192>;

/// A message, and the keys that are said to have signed it.
struct BlsMessage {
    Blob bytes;
    std::vector<Blob> keys;
};

[[nodiscard]] G1Point g1_generator();
/// The point that a secret key multiplies to sign a message.
[[nodiscard]] G2Point hash_to_g2(Bytes message);

/// Whether `signature` is the sum of every key's signature of its message.
[[nodiscard]] bool is_aggregate_of(Bytes signature, std::span<const BlsMessage> messages);

}  // namespace oribi::chain
