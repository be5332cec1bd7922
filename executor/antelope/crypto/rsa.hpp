#pragma once

#include "executor/antelope/crypto/poll.hpp"

#include <oribi/antelope/digest.hpp>

namespace oribi::antelope::crypto {

/// The numbers are big-endian.
struct RsaKey {
    Bytes exponent;
    Bytes modulus;
    std::size_t size;  ///< The size of a padded message, which is at least that of the modulus.
};

/// RSASSA-PKCS1-v1_5 with SHA-256, of RFC 8017. Unlike the RFC and OpenSSL, WAX takes any numbers at all: a signature
/// above the modulus is reduced, and the modulus may be even.
[[nodiscard]] bool rsa_verifies(const Digest& digest, Bytes signature, const RsaKey& key, const Poll& poll);

}  // namespace oribi::antelope::crypto
