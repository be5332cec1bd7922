#pragma once

#include "support/json_writer.hpp"
#include "tools/abi/builtin_types.hpp"

#include <map>

namespace oribi::abi {

/// A value is not of its built-in type. A node names that error after the type.
struct BadBuiltin : std::invalid_argument {
    BadBuiltin(std::string_view name, const std::string& message) : invalid_argument{message}, type{name} {}

    std::string_view type;
};

/// A contract's types, and the conversion between JSON and their binary form. It throws `std::invalid_argument`,
/// also for a value that would cost time or memory out of proportion to its own size.
struct Abi {
    struct Field {
        std::string name;
        std::string type;
    };

    struct Struct {
        std::string base;
        std::vector<Field> fields;
    };

    template <class T>
    using ByName = std::map<std::string, T, std::less<>>;

    /// Reads an `.abi` file, as JSON or binary, or a node's answer to `get_abi`.
    [[nodiscard]] static Abi parse(std::string_view text);
    [[nodiscard]] static bool is_binary(std::string_view text);

    /// Reads one as a chain stores it.
    [[nodiscard]] static Abi from_binary(Bytes bytes);

    /// A struct is an object, or an array of its fields in order. A message starts its path with `root`. Keys that are
    /// no fields are skipped, and their paths added to `skipped`.
    [[nodiscard]] std::vector<std::byte> encode(std::string_view type, const Json& value, const std::string& root,
                                                std::vector<std::string>* skipped = nullptr) const;

    /// Writes a value, or nothing if it fails. As with a node, bytes after the value are ignored.
    void write(JsonWriter& out, std::string_view type, Bytes bytes, Style style = Style::oribi) const;
    [[nodiscard]] Json decode(std::string_view type, Bytes bytes, Style style = Style::oribi) const;

    using Section = ByName<std::string> Abi::*;

    /// Writes an action's data or result, or a table's row. False, with nothing written, if the ABI lacks the name or
    /// does not fit, or in a node's style if a node would refuse the ABI.
    [[nodiscard]] bool try_write(JsonWriter& out, Section section, antelope::Name name, Bytes bytes, Style style) const;
    /// Writes the bytes as hex where `try_write` cannot decode them.
    void write(JsonWriter& out, Section section, antelope::Name name, Bytes bytes, Style style = Style::oribi) const;

    ByName<std::string> aliases;
    ByName<Struct> structs;
    ByName<std::vector<std::string>> variants;
    // The types of these.
    ByName<std::string> actions;
    ByName<std::string> action_results;
    ByName<std::string> tables;

    ByName<std::string> index_types;  ///< By table. Only `from_binary` gives these and the next.
    /// Why a node refuses to use the ABI at all, if it does. Oribi's own commands use whatever parts they need.
    std::optional<antelope::Error> node_refusal;
};

}  // namespace oribi::abi
