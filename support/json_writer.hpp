#pragma once

#include "support/json.hpp"

#include <concepts>
#include <optional>
#include <span>

namespace oribi {

/// Writes JSON from left to right, on one line and in printable ASCII. It places the commas itself.
///
/// A value is text, a number, a boolean, bytes (as hex), a `Json`, an optional, a function that writes one value, or
/// any type that has a `write_json(JsonWriter&, T)`.
class JsonWriter {
public:
    /// nodeos puts a number past 32 bits in quotes, and leaves out a byte that is not UTF-8. Otherwise that is U+FFFD.
    enum class Dialect : std::uint8_t { plain, nodeos };

    explicit JsonWriter(Dialect dialect = Dialect::plain) noexcept : dialect_{dialect} {}

    JsonWriter& key(std::string_view name);
    JsonWriter& add(std::string_view name, const auto& content) { return key(name).value(content); }

    template <class T>
    JsonWriter& value(const T& content) {
        if constexpr (std::same_as<T, bool>) {
            raw(content ? "true" : "false");
        } else if constexpr (std::same_as<T, std::nullptr_t>) {
            raw("null");
        } else if constexpr (std::integral<T>) {
            const bool is_negative = std::signed_integral<T> && static_cast<std::int64_t>(content) < 0;
            const auto bits = static_cast<std::uint64_t>(content);
            integer(is_negative, is_negative ? -bits : bits);
        } else if constexpr (std::convertible_to<const T&, std::string_view>) {
            string(content);
        } else if constexpr (std::convertible_to<const T&, std::span<const std::byte>>) {
            hex(content);
        } else if constexpr (std::invocable<const T&>) {
            content();
        } else if constexpr (requires { content.has_value(); }) {
            content ? value(*content) : value(nullptr);
        } else {
            write_json(*this, content);
        }
        return *this;
    }

    /// `members` calls `add`, or `key` and then writes a value.
    JsonWriter& object(const auto& members) { return enclose('{', members, '}'); }
    JsonWriter& array(const auto& elements) { return enclose('[', elements, ']'); }

    /// An array with a value for each item.
    JsonWriter& list(const auto& items) {
        return array([&] {
            for (const auto& item : items) value(item);
        });
    }
    /// An array with an object for each item, whose members `describe` adds.
    JsonWriter& objects(const auto& items, const auto& describe) {
        return array([&] {
            for (const auto& item : items) object([&] { describe(item); });
        });
    }

    /// Writes a value that is JSON already.
    JsonWriter& raw(std::string_view json);
    /// Ends a line of JSON Lines.
    void end_line() { text += '\n'; }

    /// What has been written. Shortening it to an earlier size takes back what was written since.
    std::string text;

private:
    JsonWriter& enclose(char open, const auto& content, char close) {
        separate();
        text += open;
        content();
        text += close;
        return *this;
    }

    void separate() {
        if (!text.empty() && text.back() != ':' && text.back() != '{' && text.back() != '[' && text.back() != '\n')
            text += ',';
    }

    void string(std::string_view content);
    void hex(std::span<const std::byte> bytes);
    void integer(bool is_negative, std::uint64_t magnitude);

    Dialect dialect_;
};

void write_json(JsonWriter& out, const Json& json);

/// The text of the object whose members `describe` adds.
[[nodiscard]] std::string json_object(const auto& describe) {
    JsonWriter out;
    return std::move(out.object([&] { describe(out); }).text);
}

}  // namespace oribi
