#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace oribi::text {

/// Turns a module in the text format into the binary format, with its names, without validating it.
/// Throws `std::invalid_argument` with the line, the column and the cause.
[[nodiscard]] std::vector<std::byte> assemble(std::string_view source);

/// The same in a child process, because wabt aborts or overflows its stack on some input.
[[nodiscard]] std::vector<std::byte> assemble_untrusted(std::string_view source);

}  // namespace oribi::text
