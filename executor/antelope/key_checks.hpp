#pragma once

#include <oribi/antelope/keys.hpp>

namespace oribi::antelope {

/// The test of a key in a producer schedule. It is weak: any K1 key but all zeros passes, and any WebAuthn key with a
/// host. An R1 key is invalid if its first byte is 0; any other that is no point fails with `ErrorCode::exception`.
[[nodiscard]] bool is_valid(const PublicKey& key);

/// The test of a finalizer's key: 96 bytes that are a point of the curve, in the subgroup or not, or infinity.
[[nodiscard]] bool is_valid_bls_key(Bytes key);

}  // namespace oribi::antelope
