#include "tools/node/development_key.hpp"

#include <secp256k1_recovery.h>

namespace oribi::node {
namespace {

using namespace antelope;

constexpr Digest secret = *parse_digest("d2653ff7cbb2d8ff129ac27ef5781ce68b2558c41a74af1f2ddca635cbeef07d");

const unsigned char* raw(Bytes bytes) { return reinterpret_cast<const unsigned char*>(bytes.data()); }

const secp256k1_context* context() {
    static const std::unique_ptr<secp256k1_context, decltype(&secp256k1_context_destroy)> made{
        secp256k1_context_create(SECP256K1_CONTEXT_NONE), secp256k1_context_destroy};
    return made.get();
}

void check(int result) {
    if (result != 1) throw std::logic_error{"libsecp256k1 refused the development key"};
}

/// Nodes take only a number that has exactly 32 bytes in DER.
bool is_canonical(const unsigned char* number) { return number[0] < 0x80 && (number[0] != 0 || number[1] >= 0x80); }

}  // namespace

PublicKey development_key() {
    secp256k1_pubkey point;
    check(secp256k1_ec_pubkey_create(context(), &point, raw(secret)));
    PublicKey key;
    std::size_t size = key.point.size();
    check(secp256k1_ec_pubkey_serialize(context(), reinterpret_cast<unsigned char*>(key.point.data()), &size, &point,
                                        SECP256K1_EC_COMPRESSED));
    return key;
}

Signature sign_with_development_key(const Digest& digest) {
    constexpr int compressed_header = 31;
    Signature result;
    auto* const r = reinterpret_cast<unsigned char*>(&result.compact[1]);
    for (std::array<std::uint64_t, 4> attempt{};; ++attempt[0]) {
        secp256k1_ecdsa_recoverable_signature signature;
        int recovery_id = 0;
        check(
            secp256k1_ecdsa_sign_recoverable(context(), &signature, raw(digest), raw(secret), nullptr, attempt.data()));
        check(secp256k1_ecdsa_recoverable_signature_serialize_compact(context(), r, &recovery_id, &signature));
        result.compact[0] = static_cast<std::byte>(compressed_header + recovery_id);
        if (is_canonical(r) && is_canonical(r + sizeof(Digest))) return result;
    }
}

}  // namespace oribi::node
