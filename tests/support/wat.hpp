#pragma once

#include "tools/wat/assemble.hpp"

namespace oribi::test {

/// Assembles a text module, function names included, without validating it.
[[nodiscard]] inline std::vector<std::byte> wat(std::string_view source) { return text::assemble(source); }

}  // namespace oribi::test
