#include "tools/api/request.hpp"

#include "support/text.hpp"
#include "tools/abi/builtin_types.hpp"

namespace oribi::api {

using namespace chain;

Json parse_request(std::string_view body, Takes takes) {
    Json request = Json::object();
    try {
        if (!trimmed(body).empty()) request = parse_json(body);
    } catch (const std::invalid_argument&) {
        request = parse_relaxed_json(body, Relaxation::commas);
    }
    const bool is_empty = request.kind == Json::Kind::object && request.keys.empty();
    if (is_empty && takes == Takes::parameters) throw std::invalid_argument{"the request needs a body"};
    if (!is_empty && takes == Takes::nothing) throw std::invalid_argument{"the request takes no parameters"};
    return request;
}

Blob encoded(const Json& value, std::string_view type, std::string_view what) {
    std::optional<Blob> bytes = value.kind < Json::Kind::array ? abi::encode_builtin(type, value.text) : std::nullopt;
    if (!bytes)
        throw std::invalid_argument{concat(what, " is no ", type, ", which is ", abi::find_builtin(type)->example)};
    return std::move(*bytes);
}

Fields::Fields(const Json& object) : object_{object} {
    if (object.kind != Json::Kind::object) throw std::invalid_argument{"expected a JSON object"};
}

std::string Fields::text(std::string_view key) const {
    const Json& value = object_[key];
    if (value.kind >= Json::Kind::array) throw std::invalid_argument{concat(key, " is an array or an object")};
    if (value.kind == Json::Kind::number && value.text.find('.') != std::string::npos)
        return abi::fixed_point_text(parse_number<double>(value.text).value_or(0));
    return value.text;
}

Name Fields::name(std::string_view key) const {
    if (has(key) && object_[key].kind != Json::Kind::string)
        throw std::invalid_argument{concat(key, " is not a string")};
    return value<Name>(key, "name");
}

bool Fields::flag(std::string_view key, bool absent) const {
    const Json* const value = object_.find(key);
    if (value == nullptr) return absent;
    if (value->kind == Json::Kind::number) return parse_number<double>(value->text) != 0.0;
    if (value->kind != Json::Kind::null && value->text != "true" && value->text != "false")
        throw std::invalid_argument{concat(key, " is neither true nor false")};
    return value->text == "true";
}

std::uint64_t Fields::wide_number(std::string_view key) const {
    const Json& value = object_[key];
    if (value.kind <= Json::Kind::boolean) return value.text == "true" ? 1 : 0;
    const std::string_view whole =
        value.kind == Json::Kind::number ? std::string_view{value.text}.substr(0, value.text.find('.')) : value.text;
    const std::optional<std::uint64_t> number = parse_wrapping(whole);
    if (!number) throw std::invalid_argument{concat(key, " is not a whole number")};
    return *number;
}

std::optional<std::uint64_t> parse_wrapping(std::string_view text) {
    const bool is_negative = text.starts_with('-');
    const auto magnitude = parse_number<std::uint64_t>(text.substr(is_negative || text.starts_with('+') ? 1 : 0));
    return magnitude && is_negative ? -*magnitude : magnitude;
}

std::optional<Digest> parse_short_digest(std::string_view hex) {
    Digest digest{};
    hex = hex.substr(0, 2 * digest.size());
    const std::string even = std::string{hex} + (hex.size() % 2 != 0 ? "0" : "");
    return parse_hex(even, std::span{digest}.first(even.size() / 2)) ? std::optional{digest} : std::nullopt;
}

std::span<const Json> Fields::list(std::string_view key) const {
    const Json* const value = object_.find(key);
    if (value != nullptr && value->kind != Json::Kind::array) throw std::invalid_argument{concat(key, " is no array")};
    return value != nullptr ? std::span{value->items} : std::span<const Json>{};
}

Digest Fields::digest(std::string_view key) const {
    const std::optional<Digest> digest = parse_short_digest(text(key));
    if (!digest) throw std::invalid_argument{concat(key, " is not hex")};
    return *digest;
}

void Fields::allow_only(std::initializer_list<std::string_view> keys) const {
    for (const std::string& key : object_.keys) {
        if (std::ranges::count(keys, key) != 0) continue;
        std::string known;
        for (const std::string_view one : keys) known += concat(known.empty() ? "" : ", ", one);
        throw std::invalid_argument{
            concat("the key \"", key, "\" is unknown; this route takes ", known.empty() ? "none" : known)};
    }
}

}  // namespace oribi::api
