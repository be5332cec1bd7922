#pragma once

// A request's JSON as nodeos reads it. What cannot be read throws `std::invalid_argument`.

#include "support/json.hpp"
#include "tools/chain/types.hpp"

namespace oribi::api {

/// Whether a route takes parameters. An empty object counts as none.
enum class Takes : std::uint8_t { nothing, anything, parameters };

[[nodiscard]] Json parse_request(std::string_view body, Takes takes);

/// The bytes of a value of an ABI's built-in type. The message names `what`.
[[nodiscard]] antelope::Blob encoded(const Json& value, std::string_view type, std::string_view what);

/// A decimal number of 64 bits. A negative one wraps.
[[nodiscard]] std::optional<std::uint64_t> parse_wrapping(std::string_view text);
/// A node fills a hash that is too short with zeros.
[[nodiscard]] std::optional<antelope::Digest> parse_short_digest(std::string_view hex);

/// The members of an object. One that is absent has the value that its reader gives.
class Fields {
public:
    explicit Fields(const Json& object);

    [[nodiscard]] const Json& operator[](std::string_view key) const { return object_[key]; }
    /// Null counts as absent here.
    [[nodiscard]] bool has(std::string_view key) const { return object_[key].kind != Json::Kind::null; }

    /// A number or a boolean is taken as text too.
    [[nodiscard]] std::string text(std::string_view key) const;
    [[nodiscard]] antelope::Name name(std::string_view key) const;
    [[nodiscard]] bool flag(std::string_view key, bool absent = false) const;
    /// A number wraps to fit, so clients ask for everything with -1.
    template <std::unsigned_integral T>
    [[nodiscard]] T number(std::string_view key, T absent = 0) const {
        return object_.find(key) == nullptr ? absent : static_cast<T>(wide_number(key));
    }
    [[nodiscard]] std::span<const Json> list(std::string_view key) const;

    /// A value of an ABI's built-in type, or `T{}`.
    template <class T>
    [[nodiscard]] T value(std::string_view key, std::string_view type) const {
        return has(key) ? antelope::from_bytes<T>(encoded(object_[key], type, key)) : T{};
    }
    [[nodiscard]] antelope::Digest digest(std::string_view key) const;

    /// Refuses any other key.
    void allow_only(std::initializer_list<std::string_view> keys) const;

private:
    [[nodiscard]] std::uint64_t wide_number(std::string_view key) const;

    const Json& object_;
};

}  // namespace oribi::api
