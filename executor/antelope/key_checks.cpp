#include "executor/antelope/key_checks.hpp"

#include "executor/antelope/fail.hpp"

#include <gmpxx.h>
#include <openssl/ec.h>
#include <openssl/obj_mac.h>

namespace oribi::antelope {

bool is_valid(const PublicKey& key) {
    if (key.type == KeyType::k1) return key.point != PublicKey{}.point;
    if (key.type == KeyType::webauthn) return !key.host.empty();
    if (key.point[0] == std::byte{0}) return false;
    const std::unique_ptr<EC_GROUP, decltype(&EC_GROUP_free)> group{EC_GROUP_new_by_curve_name(NID_X9_62_prime256v1),
                                                                    EC_GROUP_free};
    const std::unique_ptr<EC_POINT, decltype(&EC_POINT_free)> point{EC_POINT_new(group.get()), EC_POINT_free};
    if (point == nullptr) throw ResourceError{"OpenSSL could not make a point"};
    const auto* bytes = reinterpret_cast<const unsigned char*>(key.point.data());
    require(EC_POINT_oct2point(group.get(), point.get(), bytes, key.point.size(), nullptr) == 1, ErrorCode::exception,
            "an R1 key is not on its curve");
    return true;
}

bool is_valid_bls_key(Bytes key) {
    if (key.size() != 96) return false;
    const mpz_class p{
        "1a0111ea397fe69a4b1ba7b6434bacd764774b84f38512bf6730d2a0f6b0f6241eabfffeb153ffffb9feffffffffaaab", 16};
    mpz_class x;
    mpz_class y;
    mpz_import(x.get_mpz_t(), 48, -1, 1, 0, 0, key.data());
    mpz_import(y.get_mpz_t(), 48, -1, 1, 0, 0, key.data() + 48);
    return x < p && y < p && ((x == 0 && y == 0) || (x * x * x + 4 - y * y) % p == 0);
}

}  // namespace oribi::antelope
