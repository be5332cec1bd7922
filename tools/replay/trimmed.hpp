#pragma once

#include <algorithm>
#include <string_view>

namespace oribi::replay {

/// Without the spaces that typing and pasting leave around it.
[[nodiscard]] inline std::string_view trimmed(std::string_view text) {
    constexpr std::string_view spaces = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
    return text.substr(0, text.find_last_not_of(spaces) + 1);
}

}  // namespace oribi::replay
