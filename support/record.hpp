#pragma once

#include "support/json.hpp"

#include <filesystem>

namespace oribi {

/// A record that Oribi leaves for its next run, as JSON with a `version`. A power cut leaves the old one or the new.
void write_record(const std::filesystem::path& file, Json record);
/// Null if there is no such file. Throws `InputError` if it is damaged, or of a later version than this.
[[nodiscard]] Json read_record(const std::filesystem::path& file);

/// A whole number in a record. Anything else is 0.
[[nodiscard]] std::uint64_t number_in(const Json& value) noexcept;

}  // namespace oribi
