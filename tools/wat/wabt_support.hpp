#pragma once

#include <wabt/error.h>
#include <wabt/ir.h>

#include <cstddef>
#include <functional>
#include <vector>

namespace oribi::text {

/// The binary format, with names. Throws `std::invalid_argument`.
[[nodiscard]] std::vector<std::byte> encode(const wabt::Module& module);

/// Throws the first of `errors` as a `std::invalid_argument`, if there is one or `result` is a failure.
void require_parsed(wabt::Result result, const wabt::Errors& errors);

/// Runs `work` in a child process, because wabt aborts or overflows its stack on some input. What it throws, and its
/// death, become a `std::invalid_argument`.
std::vector<std::byte> in_child_process(const std::function<std::vector<std::byte>()>& work);

}  // namespace oribi::text
