#pragma once

// What `push` and `table` both read. Bad input throws `std::invalid_argument`.

#include <oribi/antelope/name.hpp>

#include <stdexcept>

namespace oribi::cli {

/// Adds the source of the input to a complaint about it.
auto about(const std::string& source, const auto& work) {
    try {
        return work();
    } catch (const std::invalid_argument& error) {
        throw std::invalid_argument{source + ": " + error.what()};
    }
}

[[nodiscard]] inline antelope::Name name_of(const std::string& text) {
    const std::optional<antelope::Name> name = antelope::parse_name(text);
    if (!name || text.empty())
        throw std::invalid_argument{"'" + text + "' is not a name, which has up to 12 of a-z, 1-5 and dots"};
    return *name;
}

}  // namespace oribi::cli
