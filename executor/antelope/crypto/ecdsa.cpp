#include "executor/antelope/crypto/ecdsa.hpp"

#include <oribi/value.hpp>

#include <openssl/bn.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/obj_mac.h>
#include <secp256k1_recovery.h>

#include <memory>

namespace oribi::antelope::crypto {
namespace {

const unsigned char* raw(Bytes bytes) { return reinterpret_cast<const unsigned char*>(bytes.data()); }
unsigned char* writable(std::span<std::byte> bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }

/// For calls that no input can make fail.
void check(bool succeeded) {
    if (succeeded) return;
    ERR_clear_error();
    throw ResourceError{"OpenSSL could not compute on P-256"};
}

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

template <class T>
Owned<T> own(T* object, void (*release)(T*)) {
    check(object != nullptr);
    return {object, release};
}

Owned<BIGNUM> number(Bytes bytes = {}) {
    return own(BN_bin2bn(raw(bytes), static_cast<int>(bytes.size()), nullptr), BN_free);
}

const EC_GROUP* p256() {
    static const Owned<EC_GROUP> group = own(EC_GROUP_new_by_curve_name(NID_X9_62_prime256v1), EC_GROUP_free);
    return group.get();
}

/// Null if there is no such point.
Owned<EC_POINT> decompress(const CompressedPoint& bytes) {
    Owned<EC_POINT> point = own(EC_POINT_new(p256()), EC_POINT_free);
    ERR_clear_error();
    if (EC_POINT_oct2point(p256(), point.get(), raw(bytes), bytes.size(), nullptr) != 1) {
        check(ERR_GET_REASON(ERR_peek_error()) != ERR_R_MALLOC_FAILURE);
        ERR_clear_error();
        point.reset();
    }
    return point;
}

}  // namespace

template <class Encoding>
std::optional<Encoding> recover_k1(const CompactSignature& signature, const Digest& digest) noexcept {
    const secp256k1_context* context = secp256k1_context_static;
    const Bytes r_and_s = std::as_bytes(std::span{&signature, 1}).subspan(offsetof(CompactSignature, r));
    secp256k1_ecdsa_recoverable_signature parsed;
    secp256k1_pubkey key;
    if (secp256k1_ecdsa_recoverable_signature_parse_compact(context, &parsed, raw(r_and_s), signature.recovery_id()) !=
            1 ||
        secp256k1_ecdsa_recover(context, &key, &parsed, raw(digest)) != 1)
        return std::nullopt;
    Encoding point;
    std::size_t size = point.size();
    secp256k1_ec_pubkey_serialize(
        context, writable(point), &size, &key,
        std::same_as<Encoding, CompressedPoint> ? SECP256K1_EC_COMPRESSED : SECP256K1_EC_UNCOMPRESSED);
    return point;
}

template std::optional<CompressedPoint> recover_k1(const CompactSignature&, const Digest&) noexcept;
template std::optional<UncompressedPoint> recover_k1(const CompactSignature&, const Digest&) noexcept;

// SEC 1, 2.3.3: the first byte gives the parity of y, and x follows.
CompressedPoint compress(const UncompressedPoint& point) noexcept {
    CompressedPoint compressed;
    std::ranges::copy(std::span{point}.first(compressed.size()), compressed.begin());
    compressed.front() = std::byte{2} | (point.back() & std::byte{1});
    return compressed;
}

// SEC 1, 4.1.6: the key is (s R - digest G) / r.
std::optional<CompressedPoint> recover_r1(const CompactSignature& signature, const Digest& digest) {
    const BIGNUM* order = EC_GROUP_get0_order(p256());
    const auto x = number(signature.r);
    if (signature.recovery_id() >= 2) check(BN_add(x.get(), x.get(), order) == 1);
    CompressedPoint bytes{static_cast<std::byte>(2 + signature.recovery_id() % 2)};
    if (BN_bn2binpad(x.get(), writable(bytes) + 1, bytes.size() - 1) < 0) return std::nullopt;
    const auto nonce_point = decompress(bytes);
    if (nonce_point == nullptr || BN_is_zero(x.get()) != 0 || BN_cmp(x.get(), order) == 0) return std::nullopt;

    const auto context = own(BN_CTX_new(), BN_CTX_free);
    const auto inverse = own(BN_mod_inverse(nullptr, x.get(), order, context.get()), BN_free);
    const auto s = number(signature.s);
    const auto e = number(digest);
    BN_set_negative(e.get(), 1);
    for (BIGNUM* factor : {s.get(), e.get()})
        check(BN_mod_mul(factor, factor, inverse.get(), order, context.get()) == 1);
    const auto key = own(EC_POINT_new(p256()), EC_POINT_free);
    check(EC_POINT_mul(p256(), key.get(), e.get(), nonce_point.get(), s.get(), context.get()) == 1);
    if (EC_POINT_is_at_infinity(p256(), key.get()) == 1) return CompressedPoint{};
    check(EC_POINT_point2oct(p256(), key.get(), POINT_CONVERSION_COMPRESSED, writable(bytes), bytes.size(),
                             context.get()) == bytes.size());
    return bytes;
}

bool has_low_r1_s(const CompactSignature& signature) {
    const auto half = number();
    check(BN_rshift1(half.get(), EC_GROUP_get0_order(p256())) == 1);
    return BN_cmp(number(signature.s).get(), half.get()) <= 0;
}

bool is_r1_point(const CompressedPoint& point) { return decompress(point) != nullptr; }

}  // namespace oribi::antelope::crypto
