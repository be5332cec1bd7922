#pragma once

#include "compiler/wasm/dialect.hpp"
#include "compiler/wasm/module.hpp"

namespace oribi::wasm {

/// `decode` without `validate_bodies`. No body may be read until that has run, or is known to pass.
[[nodiscard]] Module decode_sections(Bytes binary, Rules rules, const Limits& limits);

/// A worker's sandbox allows no thread.
enum class Threads : std::uint8_t { one, as_needed };

/// Checks the types of every function body, and the limits that the rule set puts on them. Notes in each
/// `Body` what it learns.
void validate_bodies(Module& module, const Dialect& dialect, Threads threads = Threads::one);
void validate_body(Module& module, const Dialect& dialect, std::uint32_t function);

/// What a value counts for in Antelope's limits on locals and globals.
[[nodiscard]] constexpr unsigned billed_bytes(ValueType type) {
    if (type == ValueType::i32 || type == ValueType::f32) return 4;
    return type == ValueType::i64 || type == ValueType::f64 ? 8 : 0;
}

}  // namespace oribi::wasm
