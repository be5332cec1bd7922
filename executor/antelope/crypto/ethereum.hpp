#pragma once

#include "executor/antelope/crypto/ecdsa.hpp"

namespace oribi::antelope::crypto {

struct Signing {
    CompactSignature signature;
    Digest digest;
};

/// The signature of an Ethereum transaction and what it signs, if the bytes have that shape: a plain one, one that
/// names its chain (EIP-155) or a typed one (EIP-2718). It is no check that the transaction is valid.
[[nodiscard]] std::optional<Signing> ethereum_signing(Bytes transaction);

}  // namespace oribi::antelope::crypto
