#include "tools/chain/development_key.hpp"

#include "tools/chain/blocks/signing.hpp"

#include <secp256k1_recovery.h>

namespace oribi::chain {
namespace {

constexpr Digest secret = *parse_digest("d2653ff7cbb2d8ff129ac27ef5781ce68b2558c41a74af1f2ddca635cbeef07d");

const unsigned char* raw(Bytes bytes) { return reinterpret_cast<const unsigned char*>(bytes.data()); }
unsigned char* writable(std::span<std::byte> bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }

const secp256k1_context* context() {
    static const std::unique_ptr<secp256k1_context, decltype(&secp256k1_context_destroy)> made{
        secp256k1_context_create(SECP256K1_CONTEXT_NONE), secp256k1_context_destroy};
    return made.get();
}

void check_call(int result) {
    if (result != 1) throw std::logic_error{"libsecp256k1 refused the development key"};
}

struct Compact {
    [[nodiscard]] Signature signature() const {
        constexpr int compressed_header = 31;
        return from_bytes<Signature>(
            to_bytes(KeyType::k1, static_cast<std::uint8_t>(compressed_header + recovery_id), r_and_s[0], r_and_s[1]));
    }

    std::array<Digest, 2> r_and_s{};
    int recovery_id = 0;
};

Compact sign_once(const Digest& digest, std::uint64_t attempt) {
    const std::array<std::uint64_t, 4> salt{attempt};
    secp256k1_ecdsa_recoverable_signature signature;
    check_call(secp256k1_ecdsa_sign_recoverable(context(), &signature, raw(digest), raw(secret), nullptr, salt.data()));
    Compact compact;
    check_call(secp256k1_ecdsa_recoverable_signature_serialize_compact(
        context(), writable(std::as_writable_bytes(std::span{compact.r_and_s})), &compact.recovery_id, &signature));
    return compact;
}

}  // namespace

PublicKey development_key() {
    secp256k1_pubkey point;
    check_call(secp256k1_ec_pubkey_create(context(), &point, raw(secret)));
    PublicKey key;
    std::size_t size = key.point.size();
    check_call(secp256k1_ec_pubkey_serialize(context(), writable(key.point), &size, &point, SECP256K1_EC_COMPRESSED));
    return key;
}

Signature sign_with_development_key(const Digest& digest) {
    for (std::uint64_t attempt = 0;; ++attempt)
        if (Signature signature = sign_once(digest, attempt).signature(); is_canonical(signature)) return signature;
}

}  // namespace oribi::chain
