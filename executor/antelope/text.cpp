#include <oribi/antelope/digest.hpp>
#include <oribi/antelope/name.hpp>
#include "support/sha256.hpp"

namespace oribi::antelope {

std::string to_string(Name name) {
    std::string text;
    for (auto bits = static_cast<std::uint64_t>(name); bits != 0; bits <<= 5)
        text += detail::name_alphabet[bits >> (text.size() < 12 ? 59 : 60)];
    return text;
}

Digest sha256(Bytes bytes) noexcept { return sha::digest_of(bytes); }

std::string to_hex(Bytes bytes) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text(2 * bytes.size(), '0');
    auto at = text.begin();
    for (const std::byte byte : bytes) {
        *at++ = digits[std::to_integer<unsigned>(byte) >> 4];
        *at++ = digits[std::to_integer<unsigned>(byte) & 15];
    }
    return text;
}

}  // namespace oribi::antelope
