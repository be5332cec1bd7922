#include "executor/antelope/crypto/signature.hpp"

#include "executor/antelope/crypto/client_data.hpp"
#include "executor/antelope/crypto/ecdsa.hpp"
#include "executor/antelope/sha256.hpp"

#include <bit>

namespace oribi::antelope::crypto {
namespace {

constexpr std::string_view no_key = "no key can have made the signature";

CompactSignature compact_part(const Signature& signature) {
    const auto compact = std::bit_cast<CompactSignature>(signature.compact);
    require(compact.has_valid_header() && (signature.type != KeyType::webauthn || compact.asks_for_compression()),
            ErrorCode::exception, "a signature starts with the byte ", compact.header);
    return compact;
}

PublicKey k1_key(const Signature& signature, const Digest& digest) {
    const std::optional point = recover_k1<CompressedPoint>(compact_part(signature), digest);
    require(point.has_value(), ErrorCode::assert_exception, no_key);
    return {KeyType::k1, *point};
}

PublicKey r1_key(const Signature& signature, const Digest& digest) {
    const CompactSignature compact = compact_part(signature);
    require(has_low_r1_s(compact), ErrorCode::exception, "an R1 signature has a high s");
    const std::optional point = recover_r1(compact, digest);
    require(point.has_value(), ErrorCode::exception, no_key);
    return {KeyType::r1, *point};
}

Digest hash_text(std::string_view text) { return sha256(std::as_bytes(std::span{text})); }

/// Checks that the client was asked to sign `digest`, and returns the host that asked.
std::string requesting_host(const ClientData& client, const Digest& digest) {
    require(client.type == "webauthn.get", ErrorCode::assert_exception, "the WebAuthn type is not webauthn.get");
    const Blob challenge = decode_base64url(client.challenge);
    require(challenge.size() == digest.size(), ErrorCode::exception, "the WebAuthn challenge is no digest");
    require(std::ranges::equal(challenge, digest), ErrorCode::assert_exception,
            "the WebAuthn challenge is another digest");
    constexpr std::string_view scheme = "https://";
    require(client.origin.starts_with(scheme), ErrorCode::assert_exception, "the WebAuthn origin is not HTTPS");
    const std::string_view authority = std::string_view{client.origin}.substr(scheme.size());
    return std::string{authority.substr(0, authority.rfind(':'))};
}

PublicKey webauthn_key(const Signature& signature, const Digest& digest, const Poll& poll) {
    // The authenticator's data starts with the hash of the host, a byte of flags and a counter.
    constexpr std::size_t min_data_size = sizeof(Digest) + 1 + 4;
    constexpr unsigned user_present = 0x01;
    constexpr unsigned user_verified = 0x04;

    std::string host = requesting_host(parse_client_data(signature.client_json, poll), digest);
    const Bytes data = signature.authenticator_data;
    require(data.size() >= min_data_size, ErrorCode::assert_exception, "the WebAuthn authenticator data is too short");
    require(std::ranges::equal(data.first<sizeof(Digest)>(), hash_text(host)), ErrorCode::assert_exception,
            "the WebAuthn authenticator signed for another host");
    const auto flags = std::to_integer<unsigned>(data[sizeof(Digest)]);
    const std::uint8_t presence = (flags & user_verified) != 0 ? 2 : flags & user_present;

    const std::optional point =
        recover_r1(compact_part(signature), hash_of(Verbatim{data}, hash_text(signature.client_json)));
    require(point.has_value() && *point != CompressedPoint{}, ErrorCode::exception, no_key);
    return {KeyType::webauthn, *point, presence, std::move(host)};
}

}  // namespace

PublicKey recover(const Signature& signature, const Digest& digest, const Poll& poll) {
    if (signature.type == KeyType::k1) return k1_key(signature, digest);
    return signature.type == KeyType::r1 ? r1_key(signature, digest) : webauthn_key(signature, digest, poll);
}

}  // namespace oribi::antelope::crypto
