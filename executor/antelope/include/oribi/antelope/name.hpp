#pragma once

#include <oribi/types.hpp>

#include <optional>

namespace oribi::antelope {

/// Up to 13 characters of `.1-5a-z`, packed from the top bit down.
enum class Name : std::uint64_t {};

namespace detail {
inline constexpr std::string_view name_alphabet = ".12345abcdefghijklmnopqrstuvwxyz";
}

/// Nothing if `text` is too long, has another character, or ends in a dot.
[[nodiscard]] constexpr std::optional<Name> parse_name(std::string_view text) noexcept {
    if (text.size() > 13 || text.ends_with('.')) return std::nullopt;
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const std::uint64_t symbol = detail::name_alphabet.find(text[i]);
        if (symbol >= (i < 12 ? 32U : 16U)) return std::nullopt;
        bits |= i < 12 ? symbol << (59 - 5 * i) : symbol;
    }
    return Name{bits};
}

[[nodiscard]] ORIBI_API std::string to_string(Name name);

inline namespace literals {
consteval Name operator""_n(const char* text, std::size_t size) { return parse_name({text, size}).value(); }
}  // namespace literals

}  // namespace oribi::antelope
