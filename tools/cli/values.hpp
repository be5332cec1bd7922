#pragma once

#include <oribi/value.hpp>

// WebAssembly values as they are typed and shown. What `format_value` shows, `parse_value` reads to the same bits.
namespace oribi::cli {

/// Empty if `text` is not a value of that type.
[[nodiscard]] std::optional<Value> parse_value(ValueType type, std::string_view text);

[[nodiscard]] std::string format_value(const Value& value);
/// The narrowest abstract type of an `anyref` that is not null.
[[nodiscard]] std::string_view name_of(Referent referent);

}  // namespace oribi::cli
