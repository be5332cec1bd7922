#pragma once

#include "executor/antelope/crypto/poll.hpp"
#include "executor/antelope/key_format.hpp"

#include <oribi/antelope/digest.hpp>

namespace oribi::antelope::crypto {

/// The key that signed `digest`. Fails with the error that a node gives. A K1 signature need not be canonical.
[[nodiscard]] PublicKey recover(const Signature& signature, const Digest& digest, const Poll& poll);

}  // namespace oribi::antelope::crypto
