#include "executor/antelope/crypto/rsa.hpp"

#include "executor/antelope/crypto/modular.hpp"

#include <algorithm>
#include <vector>

namespace oribi::antelope::crypto {
namespace {

/// The DER encoding of a SHA-256 DigestInfo, up to the digest. RFC 8017, section 9.2, note 1.
constexpr auto digest_info = std::to_array<std::uint8_t>(
    {0x30, 0x31, 0x30, 0x0d, 0x06, 0x09, 0x60, 0x86, 0x48, 0x01, 0x65, 0x03, 0x04, 0x02, 0x01, 0x05, 0x00, 0x04, 0x20});
constexpr std::size_t least_padding = 11;

/// 00 01, then ff to fill, then 00, the DigestInfo and the digest.
std::vector<std::byte> padded(const Digest& digest, std::size_t size) {
    std::vector message(size - 1 - digest_info.size() - digest.size(), std::byte{0xff});
    message[0] = std::byte{0};
    message[1] = std::byte{1};
    message.push_back(std::byte{0});
    for (const std::uint8_t byte : digest_info) message.push_back(std::byte{byte});
    message.insert(message.end(), digest.begin(), digest.end());
    return message;
}

}  // namespace

bool rsa_verifies(const Digest& digest, Bytes signature, const RsaKey& key, const Poll& poll) {
    if (key.size < least_padding + digest_info.size() + digest.size()) return false;
    std::vector<std::byte> recovered(key.size);
    mod_exp(signature, key.exponent, key.modulus, std::span{recovered}.last(key.modulus.size()), poll);
    return recovered == padded(digest, key.size);
}

}  // namespace oribi::antelope::crypto
