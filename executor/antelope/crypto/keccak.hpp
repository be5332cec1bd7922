#pragma once

// OpenSSL has Keccak's own padding only from version 3.2, and libgcrypt lacks it. The libraries of Debian 12 that can
// compute it are slower: on an AMD EPYC, hashing 64 bytes takes 215 ns here, 260 ns in Crypto++ 8.7 and 330 ns on
// Nettle 3.8's permutation.

#include "executor/antelope/crypto/poll.hpp"

#include <oribi/antelope/digest.hpp>

namespace oribi::antelope::crypto {

/// The byte after the message, which is all that sets the two hashes apart.
enum class KeccakPadding : std::uint8_t { keccak = 0x01, sha3 = 0x06 };

[[nodiscard]] Digest keccak256(Bytes message, KeccakPadding padding, const Poll& poll);

}  // namespace oribi::antelope::crypto
