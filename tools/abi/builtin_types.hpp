#pragma once

#include "executor/antelope/serial.hpp"
#include "support/json.hpp"

namespace oribi::abi {

/// Whose way of writing values: the one that docs/contracts.md describes, or the one that clients expect of a node.
enum class Style : std::uint8_t { oribi, nodeos };

/// A type that every ABI has.
struct BuiltinType {
    std::string_view name;
    std::string_view example;
    /// Takes the text of a string, a number or a boolean, so quotes never matter. False if it is no such value.
    bool (*encode)(std::string_view text, antelope::Writer& out);
    /// Throws `antelope::Error`.
    Json (*decode)(antelope::Reader& in, Style style);
};

/// Null if there is none.
[[nodiscard]] const BuiltinType* find_builtin(std::string_view name);

/// The bytes of a value of a built-in type, if `text` is one.
[[nodiscard]] std::optional<antelope::Blob> encode_builtin(std::string_view type, std::string_view text);

/// A value as the built-in type of that name, in a node's style. Throws `antelope::Error`.
[[nodiscard]] Json as(std::string_view type, const auto& value) {
    const antelope::Blob bytes = antelope::to_bytes(value);
    antelope::Reader in{bytes};
    return find_builtin(type)->decode(in, Style::nodeos);
}

/// As a node writes a float: with 17 decimals, however large or small it is.
[[nodiscard]] std::string fixed_point_text(double value);

}  // namespace oribi::abi
