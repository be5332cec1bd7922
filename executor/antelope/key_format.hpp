#pragma once

#include "executor/antelope/serial.hpp"

#include <oribi/antelope/features.hpp>
#include <oribi/antelope/keys.hpp>

namespace oribi::antelope {

/// The last two fields are for WebAuthn.
struct Signature {
    KeyType type = KeyType::k1;
    std::array<std::byte, 65> compact{};
    Blob authenticator_data;
    std::string client_json;
};

inline void require_activated(const PublicKey& key, FeatureSet features) {
    require(key.type != KeyType::webauthn || features.has(Feature::webauthn_key), ErrorCode::unactivated_key_type,
            "a WebAuthn key needs the protocol feature WEBAUTHN_KEY");
}

template <>
struct Format<KeyType> : RawFormat<KeyType> {
    static void read(auto& source, KeyType& type) {
        const std::uint32_t tag = unpacked<VarUint>(source).value;
        require(tag <= static_cast<std::uint32_t>(KeyType::webauthn), ErrorCode::assert_exception, "unknown key type ",
                tag);
        type = static_cast<KeyType>(tag);
    }
};

template <>
struct Format<PublicKey> {
    static void write(auto& sink, const PublicKey& key) {
        pack(sink, key.type, key.point);
        if (key.type == KeyType::webauthn) pack(sink, key.user_presence, key.host);
    }
    static void read(auto& source, PublicKey& key) {
        key = {};
        unpack(source, key.type, key.point);
        if (key.type != KeyType::webauthn) return;
        unpack(source, key.user_presence, key.host);
        require(!key.host.empty(), ErrorCode::assert_exception, "a WebAuthn key has no host");
    }
};

template <>
struct Format<Signature> {
    static void write(auto& sink, const Signature& signature) {
        pack(sink, signature.type, signature.compact);
        if (signature.type == KeyType::webauthn) pack(sink, signature.authenticator_data, signature.client_json);
    }
    static void read(auto& source, Signature& signature) {
        unpack(source, signature.type, signature.compact);
        if (signature.type != KeyType::webauthn) return;
        // For a node this is a list and not bytes, so it has the lower limit.
        signature.authenticator_data.clear();
        for (auto left = unpack_count(source); left != 0; --left)
            signature.authenticator_data.push_back(unpacked<std::byte>(source));
        unpack(source, signature.client_json);
    }
};

}  // namespace oribi::antelope
