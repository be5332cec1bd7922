#pragma once

// Keys and signatures as text: a prefix, the kind, and then in base 58 the content and a checksum.

#include <oribi/types.hpp>

namespace oribi::abi {

/// `prefix` is `PUB` or `SIG`, and `packed` starts with a valid kind. Throws `antelope::Error` past 4 KiB.
[[nodiscard]] std::string key_text(std::string_view prefix, Bytes packed);

/// A public key as nodes show it: a K1 key has the old `EOS` form.
[[nodiscard]] std::string legacy_key_text(Bytes packed);

/// A finalizer's key or signature, which is in base 64. `prefix` is `PUB` or `SIG`.
[[nodiscard]] std::string bls_text(std::string_view prefix, Bytes key);

[[nodiscard]] std::string base64(Bytes bytes);

/// Also takes the old `EOS` form of a key. The result is empty if the text is damaged.
[[nodiscard]] std::vector<std::byte> parse_key_text(std::string_view prefix, std::string_view text);

}  // namespace oribi::abi
