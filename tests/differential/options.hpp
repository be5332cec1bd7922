#pragma once

#include "tools/cli/command_line.hpp"

#include <span>

namespace oribi::differential {

/// Reads words such as `--count 5`. Throws `std::invalid_argument` with what was expected.
inline void parse_options(std::span<char*> words, const std::map<std::string_view, cli::Setter>& setters) {
    for (; !words.empty(); words = words.subspan(2)) {
        if (words.size() < 2 || !setters.contains(words[0])) throw std::invalid_argument{"an option and its value"};
        setters.at(words[0])(words[1]);
    }
}

}  // namespace oribi::differential
