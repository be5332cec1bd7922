#pragma once

#include "executor/antelope/serial.hpp"
#include "support/json.hpp"

namespace oribi::abi {

/// A type that every ABI has.
struct BuiltinType {
    std::string_view name;
    std::string_view example;
    /// Takes the text of a string, a number or a boolean, so quotes never matter. False if it is no such value.
    bool (*encode)(std::string_view text, antelope::Writer& out);
    /// Throws `antelope::Error`.
    Json (*decode)(antelope::Reader& in);
};

/// Null if there is none.
[[nodiscard]] const BuiltinType* find_builtin(std::string_view name);

}  // namespace oribi::abi
