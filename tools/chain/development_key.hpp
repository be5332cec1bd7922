#pragma once

// The key that Antelope's tutorials and test chains use. Everybody knows its secret.

#include "executor/antelope/key_format.hpp"

namespace oribi::chain {

[[nodiscard]] antelope::PublicKey development_key();

/// A canonical signature, which is the same each time.
[[nodiscard]] antelope::Signature sign_with_development_key(const antelope::Digest& digest);

}  // namespace oribi::chain
