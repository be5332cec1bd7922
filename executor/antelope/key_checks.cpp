#include "executor/antelope/key_checks.hpp"

#include "executor/antelope/crypto/bls12_381.hpp"
#include "executor/antelope/crypto/ecdsa.hpp"
#include "executor/antelope/fail.hpp"

namespace oribi::antelope {

bool is_valid(const PublicKey& key) {
    if (key.type == KeyType::k1) return key.point != crypto::CompressedPoint{};
    if (key.type == KeyType::webauthn) return !key.host.empty();
    if (key.point[0] == std::byte{0}) return false;
    require(crypto::is_r1_point(key.point), ErrorCode::exception, "an R1 key is not on its curve");
    return true;
}

bool is_valid_bls_key(Bytes key) { return crypto::bls12_381::Points<crypto::bls12_381::Group::g1>::is_valid(key); }

}  // namespace oribi::antelope
