#pragma once

#include "support/json_writer.hpp"

#include <oribi/antelope/error.hpp>
#include <oribi/engine.hpp>

namespace oribi::devnode {

/// Where a contract failed, with source lines if it has DWARF. It is empty if there is no error, or no contract made
/// it.
[[nodiscard]] std::vector<StackFrame> backtrace_of(const std::optional<antelope::Error>& error, const Engine& engine);

/// Writes it as docs/contracts.md describes.
void write_backtrace(JsonWriter& out, std::span<const StackFrame> backtrace);

}  // namespace oribi::devnode
