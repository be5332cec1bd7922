#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace oribi::test {

/// Assembles a text module, function names included, without validating it.
[[nodiscard]] std::vector<std::byte> wat(std::string_view text);

}  // namespace oribi::test
