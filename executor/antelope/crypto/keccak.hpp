#pragma once

// OpenSSL has Keccak's own padding only from version 3.2.

#include "executor/antelope/crypto/poll.hpp"

#include <oribi/antelope/digest.hpp>

namespace oribi::antelope::crypto {

/// The byte after the message, which is all that sets the two hashes apart.
enum class KeccakPadding : std::uint8_t { keccak = 0x01, sha3 = 0x06 };

[[nodiscard]] Digest keccak256(Bytes message, KeccakPadding padding, const Poll& poll);

}  // namespace oribi::antelope::crypto
