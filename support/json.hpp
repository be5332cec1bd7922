#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace oribi {

/// A JSON value that keeps the order of keys, and numbers as they were written, since they may have 128 bits.
struct Json {
    enum class Kind : std::uint8_t { null, boolean, number, string, array, object };

    Kind kind = Kind::null;
    std::string text;  ///< The value of a boolean, a number or a string.
    std::vector<Json> items;
    std::vector<std::string> keys;  ///< An object has one for each item.

    [[nodiscard]] static Json string(std::string text) { return {Kind::string, std::move(text)}; }
    [[nodiscard]] static Json number(auto value) { return {Kind::number, std::to_string(value)}; }
    [[nodiscard]] static Json array() { return {Kind::array}; }
    [[nodiscard]] static Json object() { return {Kind::object}; }

    /// Null if this is no object or lacks the key.
    [[nodiscard]] const Json* find(std::string_view key) const;
    /// A null value if `find` gives nothing.
    [[nodiscard]] const Json& operator[](std::string_view key) const;
    Json& add(std::string key, Json value);
};

/// The most values that one may consist of, itself included.
inline constexpr std::size_t max_parts = 4'000'000;

/// Takes UTF-8, or UTF-16 with a byte order mark. Throws `std::invalid_argument`.
[[nodiscard]] Json parse_json(std::string_view text);

/// The same for an object on each line that is not blank. `visit` also gets the line's number. An error of either
/// starts with that number.
void parse_json_lines(std::string_view text, const std::function<void(const Json&, std::size_t line)>& visit);

/// What is allowed beyond strict JSON.
enum class Relaxation : std::uint8_t {
    commas,  ///< Commas anywhere or nowhere, as nodeos reads a request.
    words,   ///< Also words without quotes, and single quotes, as cleos reads action data.
};

[[nodiscard]] Json parse_relaxed_json(std::string_view text, Relaxation relaxation = Relaxation::words);

/// The value as `JsonWriter` writes it.
[[nodiscard]] std::string dump(const Json& value);

}  // namespace oribi
