#include "tools/abi/key_text.hpp"

#include "executor/antelope/fail.hpp"

// The older interface has RIPEMD-160 whichever providers the system has enabled.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <gmp.h>
#include <openssl/evp.h>
#include <openssl/ripemd.h>

#include <algorithm>
#include <array>

namespace oribi::abi {
namespace {

using Digits = std::vector<unsigned char>;

constexpr std::string_view alphabet = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";
constexpr std::array<std::string_view, 3> kinds{"K1", "R1", "WA"};
constexpr std::size_t checksum_size = 4;
constexpr std::size_t max_size = 4096;

/// Digits come most significant first, and leading zeros are kept.
Digits change_base(const Digits& digits, int from, int to) {
    const auto past_zeros = [](const Digits& all) { return std::ranges::find_if(all, std::identity{}); };
    const std::span significant{past_zeros(digits), digits.end()};
    Digits result(digits.size() - significant.size());
    if (significant.empty()) return result;
    // GMP wants room for the largest number of that length, and for one more limb or digit.
    std::vector<mp_limb_t> number(significant.size() / sizeof(mp_limb_t) + 2);
    const mp_size_t limbs = mpn_set_str(number.data(), significant.data(), significant.size(), from);
    Digits changed(2 * sizeof(mp_limb_t) * number.size());
    changed.resize(mpn_get_str(changed.data(), to, number.data(), limbs));
    result.insert(result.end(), past_zeros(changed), changed.cend());
    return result;
}

Digits with_checksum(Digits content, std::string_view kind) {
    Digits hashed = content;
    hashed.insert(hashed.end(), kind.begin(), kind.end());
    std::array<unsigned char, RIPEMD160_DIGEST_LENGTH> digest{};
    if (RIPEMD160(hashed.data(), hashed.size(), digest.data()) == nullptr)
        throw ResourceError{"OpenSSL could not compute a hash"};
    content.insert(content.end(), digest.begin(), digest.begin() + checksum_size);
    return content;
}

std::vector<std::byte> parse_content(std::size_t tag, std::string_view kind, std::string_view text) {
    if (text.size() > 2 * max_size) return {};
    Digits digits(text.size());
    for (std::size_t i = 0; i < text.size(); ++i) {
        const std::size_t digit = alphabet.find(text[i]);
        if (digit == std::string_view::npos) return {};
        digits[i] = static_cast<unsigned char>(digit);
    }
    const Digits whole = change_base(digits, 58, 256);
    const Digits content{whole.begin(), whole.end() - std::min(checksum_size, whole.size())};
    if (with_checksum(content, kind) != whole) return {};
    std::vector<std::byte> packed{static_cast<std::byte>(tag)};
    for (const unsigned char byte : content) packed.push_back(std::byte{byte});
    return packed;
}

}  // namespace

std::string key_text(std::string_view prefix, Bytes packed) {
    antelope::require(packed.size() <= max_size, antelope::ErrorCode::out_of_range_exception,
                      "a key is too long to show");
    const std::string_view kind = kinds.at(std::to_integer<std::size_t>(packed.front()));
    const auto* bytes = reinterpret_cast<const unsigned char*>(packed.data());
    std::string text = antelope::concat(prefix, "_", kind, "_");
    for (const unsigned char digit : change_base(with_checksum({bytes + 1, bytes + packed.size()}, kind), 256, 58))
        text += alphabet[digit];
    return text;
}

std::string legacy_key_text(Bytes packed) {
    if (packed.front() != std::byte{}) return key_text("PUB", packed);
    const auto* bytes = reinterpret_cast<const unsigned char*>(packed.data());
    std::string text = "EOS";
    for (const unsigned char digit : change_base(with_checksum({bytes + 1, bytes + packed.size()}, ""), 256, 58))
        text += alphabet[digit];
    return text;
}

std::string base64(Bytes bytes) {
    std::string text((bytes.size() + 2) / 3 * 4, '\0');
    EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), reinterpret_cast<const unsigned char*>(bytes.data()),
                    static_cast<int>(bytes.size()));
    return text;
}

std::string bls_text(std::string_view prefix, Bytes key) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(key.data());
    const Digits content = with_checksum({bytes, bytes + key.size()}, "");
    std::string encoded = base64(std::as_bytes(std::span{content}));
    // The alphabet for URLs, without padding.
    std::ranges::replace(encoded, '+', '-');
    std::ranges::replace(encoded, '/', '_');
    std::erase(encoded, '=');
    return antelope::concat(prefix, "_BLS_", encoded);
}

std::vector<std::byte> parse_key_text(std::string_view prefix, std::string_view text) {
    for (std::size_t tag = 0; tag < kinds.size(); ++tag) {
        const std::string start = antelope::concat(prefix, "_", kinds[tag], "_");
        if (text.starts_with(start)) return parse_content(tag, kinds[tag], text.substr(start.size()));
    }
    return prefix == "PUB" && text.starts_with("EOS") ? parse_content(0, "", text.substr(3)) : std::vector<std::byte>{};
}

}  // namespace oribi::abi
