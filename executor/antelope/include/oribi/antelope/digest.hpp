#pragma once

#include <oribi/types.hpp>

#include <array>
#include <optional>

namespace oribi::antelope {

/// A SHA-256 hash.
using Digest = std::array<std::byte, 32>;

/// Fills `out` from twice as many hex digits of either case. False if `hex` is anything else.
[[nodiscard]] constexpr bool parse_hex(std::string_view hex, std::span<std::byte> out) noexcept {
    if (hex.size() != 2 * out.size()) return false;
    for (std::size_t i = 0; i < hex.size(); ++i) {
        const std::size_t digit = std::string_view{"0123456789abcdefABCDEF"}.find(hex[i]);
        if (digit == std::string_view::npos) return false;
        out[i / 2] = out[i / 2] << 4 | static_cast<std::byte>(digit < 16 ? digit : digit - 6);
    }
    return true;
}

[[nodiscard]] constexpr std::optional<Digest> parse_digest(std::string_view hex) noexcept {
    Digest digest{};
    return parse_hex(hex, digest) ? std::optional{digest} : std::nullopt;
}

[[nodiscard]] ORIBI_API std::string to_hex(Bytes bytes);

[[nodiscard]] ORIBI_API Digest sha256(Bytes bytes) noexcept;

}  // namespace oribi::antelope
