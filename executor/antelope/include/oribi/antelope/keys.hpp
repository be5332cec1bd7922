#pragma once

#include <oribi/types.hpp>

#include <array>

namespace oribi::antelope {

enum class KeyType : std::uint8_t { k1, r1, webauthn };

struct PublicKey {
    KeyType type = KeyType::k1;
    std::array<std::byte, 33> point{};  ///< Compressed.
    std::uint8_t user_presence = 0;     ///< For WebAuthn.
    std::string host;                   ///< For WebAuthn.

    friend auto operator<=>(const PublicKey&, const PublicKey&) = default;
};

struct KeyWeight {
    PublicKey key;
    std::uint16_t weight = 0;

    friend bool operator==(const KeyWeight&, const KeyWeight&) = default;
};

}  // namespace oribi::antelope
