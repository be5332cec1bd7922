#include "tools/cli/values.hpp"

#include <spdlog/fmt/fmt.h>

#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

namespace oribi::cli {
namespace {

template <class Float>
struct FloatLayout {
    using Bits = std::conditional_t<sizeof(Float) == 4, std::uint32_t, std::uint64_t>;
    static constexpr Bits quiet = Bits{1} << (std::numeric_limits<Float>::digits - 2);
    static constexpr Bits payload = 2 * quiet - 1;
    static constexpr Bits sign = Bits{1} << (8 * sizeof(Float) - 1);
    static constexpr Bits exponent = ~(sign | payload);
};

bool consume(std::string_view& text, std::string_view prefix) {
    if (!text.starts_with(prefix)) return false;
    text.remove_prefix(prefix.size());
    return true;
}

/// True for a minus.
bool consume_sign(std::string_view& text) { return !consume(text, "+") && consume(text, "-"); }

/// A number with no sign that is all of `text`.
template <class T>
std::optional<T> parse_magnitude(std::string_view text, auto base) {
    T value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
    if (error != std::errc{} || end != text.data() + text.size() || text.starts_with('-')) return std::nullopt;
    return value;
}

/// An integer has no signedness, so both ranges are accepted.
template <class Unsigned>
std::optional<Value> parse_integer(std::string_view text) {
    const bool negative = consume_sign(text);
    const int base = consume(text, "0x") ? 16 : 10;
    const auto magnitude = parse_magnitude<Unsigned>(text, base);
    if (!magnitude || (negative && *magnitude > std::numeric_limits<Unsigned>::max() / 2 + 1)) return std::nullopt;
    return negative ? -*magnitude : *magnitude;
}

template <class Float>
std::optional<Value> parse_float(std::string_view text) {
    using Layout = FloatLayout<Float>;
    using Bits = typename Layout::Bits;
    const Bits sign = consume_sign(text) ? Layout::sign : 0;
    if (consume(text, "nan")) {
        Bits payload = text.empty() ? Layout::quiet : 0;
        if (consume(text, ":0x")) payload = parse_magnitude<Bits>(text, 16).value_or(0);
        if (payload == 0 || payload > Layout::payload) return std::nullopt;
        return std::bit_cast<Float>(sign | Layout::exponent | payload);
    }
    const auto format = consume(text, "0x") ? std::chars_format::hex : std::chars_format::general;
    const auto magnitude = parse_magnitude<Float>(text, format);
    if (!magnitude || std::isnan(*magnitude)) return std::nullopt;
    return std::bit_cast<Float>(sign | std::bit_cast<Bits>(*magnitude));
}

std::optional<Value> parse_vector(std::string_view text) {
    constexpr std::size_t half = 16;
    if (!consume(text, "0x") || text.size() != 2 * half) return std::nullopt;
    const auto high = parse_magnitude<std::uint64_t>(text.substr(0, half), 16);
    const auto low = parse_magnitude<std::uint64_t>(text.substr(half), 16);
    if (!high || !low) return std::nullopt;
    return Value{ValueType::v128, {.low = *low, .high = *high}};
}

template <class Float>
std::string format_float(Float value) {
    using Layout = FloatLayout<Float>;
    const auto payload = std::bit_cast<typename Layout::Bits>(value) & Layout::payload;
    const std::string shortest = fmt::format("{}", value);
    return std::isnan(value) && payload != Layout::quiet ? fmt::format("{}:{:#x}", shortest, payload) : shortest;
}

}  // namespace

std::optional<Value> parse_value(ValueType type, std::string_view text) {
    switch (type) {
    case ValueType::i32: return parse_integer<std::uint32_t>(text);
    case ValueType::i64: return parse_integer<std::uint64_t>(text);
    case ValueType::f32: return parse_float<float>(text);
    case ValueType::f64: return parse_float<double>(text);
    case ValueType::v128: return parse_vector(text);
    case ValueType::funcref:
    case ValueType::externref:
    case ValueType::anyref:
    case ValueType::exnref: break;
    }
    return text == "null" ? std::optional{Value{type, {}}} : std::nullopt;
}

std::string format_value(const Value& value) {
    switch (value.type()) {
    case ValueType::i32: return std::to_string(value.as<std::int32_t>());
    case ValueType::i64: return std::to_string(value.as<std::int64_t>());
    case ValueType::f32: return format_float(value.as<float>());
    case ValueType::f64: return format_float(value.as<double>());
    case ValueType::v128: return fmt::format("0x{:016x}{:016x}", value.bits().high, value.bits().low);
    case ValueType::funcref:
    case ValueType::externref:
    case ValueType::anyref:
    case ValueType::exnref: break;
    }
    if (value.bits().low == 0) return "null";
    if (value.type() != ValueType::anyref) return std::string{to_string(value.type())};
    const Referent referent = referent_of(value);
    return std::string{name_of(referent)} + (referent == Referent::i31 ? ' ' + std::to_string(i31_of(value)) : "");
}

std::string_view name_of(Referent referent) {
    if (referent == Referent::i31) return "i31ref";
    if (referent == Referent::struct_) return "structref";
    return referent == Referent::array ? "arrayref" : "anyref";
}

}  // namespace oribi::cli
