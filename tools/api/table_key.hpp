#pragma once

// The scopes and keys of tables as a node's API writes them. Bad text throws `antelope::Error`.

#include "tools/abi/builtin_types.hpp"

#include <oribi/antelope/database.hpp>

namespace oribi::api {

/// A number, a name, a symbol code or a symbol, tried in that order. A space around digits makes them a name. In
/// Oribi's style a number may also be hex.
[[nodiscard]] antelope::Name parse_scope(std::string_view text, abi::Style style);

[[nodiscard]] antelope::Name require_name(std::string_view text);

/// How the keys of an index are written.
struct KeyForm {
    antelope::Index index;
    /// Gives the key as a table stores it.
    antelope::Blob (*parse)(std::string_view text);
    std::string (*text)(Bytes key);

    /// From a request's `key_type`, and whether its `encode_type` is `hex`.
    [[nodiscard]] static KeyForm of(std::string_view name, bool hex, abi::Style style = abi::Style::nodeos);

    /// No key is below it.
    [[nodiscard]] antelope::Blob lowest() const;
};

}  // namespace oribi::api
