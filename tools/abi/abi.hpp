#pragma once

#include "support/json.hpp"

#include <oribi/antelope/name.hpp>

#include <map>

namespace oribi::abi {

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

    /// Reads one as a chain stores it.
    [[nodiscard]] static Abi from_binary(Bytes bytes);

    /// A struct is an object, or an array of its fields in order. A message starts its path with `root`. Each value of
    /// type `name` is added to `names`. Keys that are no fields are skipped, and their paths added to `skipped`.
    [[nodiscard]] std::vector<std::byte> encode(std::string_view type, const Json& value, const std::string& root,
                                                std::vector<antelope::Name>& names,
                                                std::vector<std::string>* skipped = nullptr) const;

    /// As with a node, bytes after the value are ignored.
    [[nodiscard]] Json decode(std::string_view type, Bytes bytes) const;

    using Section = ByName<std::string> Abi::*;

    /// Decodes an action's data or result, or a table's row. It is hex if the ABI lacks the name or does not fit.
    [[nodiscard]] Json decode(Section section, antelope::Name name, Bytes bytes) const;

    ByName<std::string> aliases;
    ByName<Struct> structs;
    ByName<std::vector<std::string>> variants;
    // The types of these.
    ByName<std::string> actions;
    ByName<std::string> action_results;
    ByName<std::string> tables;
};

}  // namespace oribi::abi
