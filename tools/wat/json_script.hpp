#pragma once

#include "tools/wat/script.hpp"

#include <functional>

namespace oribi::text {

/// Gives the content of a file that a script names.
using ModuleReader = std::function<std::vector<std::byte>(const std::string& name)>;

/// Reads a script in the form that wabt's wast2json writes. Throws `std::invalid_argument` with the place and the
/// cause. As in `parse_script`, the external reference N becomes N + 1.
[[nodiscard]] std::vector<Command> parse_json_script(std::string_view source, const ModuleReader& read_module);

}  // namespace oribi::text
