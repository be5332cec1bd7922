#include "executor/antelope/binding.hpp"

#include <openssl/sha.h>

namespace oribi::antelope {
namespace {

using Digest512 = std::array<std::byte, 64>;

Digest512 sha512(Bytes data) {
    Digest512 digest;
    if (SHA512(reinterpret_cast<const unsigned char*>(data.data()), data.size(),
               reinterpret_cast<unsigned char*>(digest.data())) == nullptr)
        throw ResourceError{"OpenSSL could not compute SHA-512"};
    return digest;
}

template <auto function>
using DigestOf = decltype(function(Bytes{}));

template <auto function>
void hash(Bytes data, Pointer<DigestOf<function>> out) {
    out.store(function(data));
}

template <auto function>
void assert_hash(Bytes data, Pointer<const DigestOf<function>> expected) {
    require(function(data) == expected.load(), ErrorCode::crypto_api_exception, "the data has another hash");
}

constexpr HostRow rows[] = {
    row<hash<sha256>>("sha256"),
    row<assert_hash<sha256>>("assert_sha256"),
    row<hash<sha512>>("sha512"),
    row<assert_hash<sha512>>("assert_sha512"),
};

}  // namespace

std::span<const HostRow> hash_functions() { return rows; }

}  // namespace oribi::antelope
