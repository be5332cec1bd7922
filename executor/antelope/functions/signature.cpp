#include "executor/antelope/crypto/signature.hpp"

#include "executor/antelope/crypto/ecdsa.hpp"
#include "executor/antelope/functions/primitive.hpp"
#include "executor/antelope/key_memo.hpp"

namespace oribi::antelope {
namespace {

void require_activated(const Signature& signature, FeatureSet features) {
    require(signature.type != KeyType::webauthn || features.has(Feature::webauthn_key),
            ErrorCode::unactivated_signature_type, "a WebAuthn signature needs the protocol feature WEBAUTHN_KEY");
}

const crypto::UncompressedPoint* known_key(const Host& host, const crypto::CompactSignature& signature,
                                           const Digest& digest) {
    return host.known_keys != nullptr && signature.has_valid_header() ? host.known_keys->find(signature, digest)
                                                                      : nullptr;
}

PublicKey signer(const Host& host, const Caller& caller, const Signature& signature, const Digest& digest) {
    constexpr std::size_t producer_limit = 16 * 1024;
    require(!host.delivery->producing ||
                signature.authenticator_data.size() + signature.client_json.size() <= producer_limit,
            ErrorCode::sig_variable_size_limit_exception, "a producer does not accept so long a signature");
    if (signature.type == KeyType::k1)
        if (const auto* point = known_key(host, std::bit_cast<crypto::CompactSignature>(signature.compact), digest))
            return {KeyType::k1, crypto::compress(*point)};
    return crypto::recover(signature, digest, poll_of(caller));
}

std::uint32_t recover_key(Host& host, Caller& caller, Pointer<const Digest> digest, Bytes packed, Buffer out) {
    const auto signature = from_bytes<Signature>(packed);
    require_activated(signature, host.chain.features());
    const Blob key = to_bytes(signer(host, caller, signature, digest.load()));
    if (signature.type == KeyType::webauthn)
        require(out.size() >= sizeof(crypto::CompressedPoint), ErrorCode::wasm_execution_error, "no room for a key");
    else
        require(out.size() >= key.size(), ErrorCode::out_of_range_exception, "no room for a key");
    copy_some(key, out);
    return static_cast<std::uint32_t>(key.size());
}

void assert_recover_key(Host& host, Caller& caller, Pointer<const Digest> digest, Bytes packed, Bytes packed_key) {
    const auto signature = from_bytes<Signature>(packed);
    const auto key = from_bytes<PublicKey>(packed_key);
    require_activated(signature, host.chain.features());
    require_activated(key, host.chain.features());
    require(signer(host, caller, signature, digest.load()) == key, ErrorCode::crypto_api_exception,
            "expected key different than recovered key");
}

std::int32_t k1_recover(Host& host, Bytes signature_bytes, Bytes digest_bytes, Buffer out) {
    require_disjoint({signature_bytes, digest_bytes, out});
    crypto::CompactSignature signature;
    Digest digest;
    if (!load_exactly(signature_bytes, signature) || !load_exactly(digest_bytes, digest) ||
        !signature.has_valid_header())
        return status(false);
    if (const auto* point = known_key(host, signature, digest)) return give(std::optional{*point}, out);
    return give(crypto::recover_k1<crypto::UncompressedPoint>(signature, digest), out);
}

constexpr HostRow signature_rows[] = {
    row<recover_key>("recover_key"),
    row<assert_recover_key>("assert_recover_key"),
    row<k1_recover>("k1_recover", Feature::crypto_primitives),
};

}  // namespace

std::span<const HostRow> signature_functions() { return signature_rows; }

}  // namespace oribi::antelope
