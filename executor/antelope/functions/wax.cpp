#include "executor/antelope/crypto/rsa.hpp"
#include "executor/antelope/functions/primitive.hpp"
#include "executor/antelope/sha256.hpp"

#include <charconv>

namespace oribi::antelope {
namespace {

/// A big-endian number from hex digits of any count. A node reads the text as a C string, so a zero byte ends it.
std::optional<Blob> parse_number(const Caller& caller, Bytes text) {
    const std::string_view digits = as_text(text).substr(0, as_text(text).find('\0'));
    Blob number((digits.size() + 1) / 2);
    bool valid = true;
    in_steps(caller, digits.size(), [&](std::size_t offset, std::size_t size) {
        for (std::size_t i = offset; i < offset + size; ++i) {
            std::uint8_t digit = 0;
            valid &= std::from_chars(&digits[i], &digits[i] + 1, digit, 16).ec == std::errc{};
            std::byte& byte = number[(i + digits.size() % 2) / 2];
            byte = byte << 4 | std::byte{digit};
        }
    });
    return valid ? std::optional{std::move(number)} : std::nullopt;
}

bool verify_rsa_sha256_sig(Caller& caller, Bytes message, Bytes signature_text, Bytes exponent_text,
                           Bytes modulus_text) {
    if (message.empty() || signature_text.size() != modulus_text.size() || modulus_text.size() % 2 != 0) return false;
    const auto signature = parse_number(caller, signature_text);
    const auto exponent = parse_number(caller, exponent_text);
    const auto modulus = parse_number(caller, modulus_text);
    if (!signature || !exponent || !modulus) return false;
    // The padding fills the length of the text, whatever the size of the number in it.
    return crypto::rsa_verifies(digest_of<Sha256>(caller, message), *signature,
                                {.exponent = *exponent, .modulus = *modulus, .size = modulus_text.size() / 2},
                                poll_of(caller));
}

constexpr HostRow wax_rows[] = {
    row<verify_rsa_sha256_sig>("verify_rsa_sha256_sig"),
};

}  // namespace

std::span<const HostRow> wax_functions() { return wax_rows; }

}  // namespace oribi::antelope
