#include "tools/abi/builtin_types.hpp"

#include "support/text.hpp"
#include "tools/abi/key_text.hpp"
#include "tools/chain/types.hpp"

#include <charconv>
#include <chrono>
#include <cmath>

namespace oribi::abi {
namespace {

using namespace chain;
using Text = std::string_view;

/// Packs the value if there is one.
bool put(Writer& out, const auto& value) {
    if (value) pack(out, *value);
    return value.has_value();
}

bool skip(Text& text, Text prefix) {
    const bool present = text.starts_with(prefix);
    if (present) text.remove_prefix(prefix.size());
    return present;
}

template <class T>
std::optional<T> parse_integer(Text text, bool hex_too = false) {
    constexpr bool is_signed = T(-1) < T(0);
    constexpr Uint128 largest = ~Uint128{} >> (128 - 8 * sizeof(T) + (is_signed ? 1 : 0));
    text = trimmed(text);
    const bool negative = !skip(text, "+") && skip(text, "-");
    const unsigned base = hex_too && (skip(text, "0x") || skip(text, "0X")) ? 16 : 10;
    Uint128 magnitude = 0;
    for (const char& character : text) {
        unsigned digit = 0;
        if (std::from_chars(&character, &character + 1, digit, static_cast<int>(base)).ec != std::errc{} ||
            magnitude > (~Uint128{} - digit) / base)
            return std::nullopt;
        magnitude = magnitude * base + digit;
    }
    if (text.empty() || magnitude > (!negative ? largest : is_signed ? largest + 1 : 0)) return std::nullopt;
    return static_cast<T>(negative ? -magnitude : magnitude);
}

/// Past 32 bits it is a string, as nodes and clients write it.
template <class T>
Json integer_json(T value) {
    const bool negative = value != T(0) && !(value > T(0));
    Uint128 magnitude = negative ? -static_cast<Uint128>(value) : static_cast<Uint128>(value);
    Json json{magnitude >> 32 != 0 ? Json::Kind::string : Json::Kind::number};
    for (; json.text.empty() || magnitude != 0; magnitude /= 10)
        json.text.insert(0, 1, static_cast<char>('0' + magnitude % 10));
    if (negative) json.text.insert(0, 1, '-');
    return json;
}

template <class T>
T read_raw(Reader& in) {
    T value;
    antelope::RawFormat<T>::read(in, value);
    return value;
}

template <class T>
bool put_raw(Writer& out, const std::optional<T>& value) {
    if (value) antelope::RawFormat<T>::write(out, *value);
    return value.has_value();
}

template <class T>
struct Integer {
    static bool encode(Text text, Writer& out) { return put_raw(out, parse_integer<T>(text, true)); }
    static Json decode(Reader& in) { return integer_json(read_raw<T>(in)); }
    static Json decode_as_node(Reader& in) {
        Json json = decode(in);
        if (sizeof(T) > sizeof(std::uint64_t)) json.kind = Json::Kind::string;
        return json;
    }
};

/// A signed one has its sign in the lowest bit.
template <class T>
struct VarInteger {
    static bool encode(Text text, Writer& out) {
        const std::optional<T> value = parse_integer<T>(text, true);
        const auto bits = static_cast<std::uint32_t>(value.value_or(0));
        if (value) pack(out, VarUint{std::is_signed_v<T> ? bits << 1 ^ -(bits >> 31) : bits});
        return value.has_value();
    }
    static Json decode(Reader& in) {
        const std::uint32_t bits = unpacked<VarUint>(in).value;
        return integer_json(static_cast<T>(std::is_signed_v<T> ? bits >> 1 ^ -(bits & 1) : bits));
    }
};

struct Boolean {
    static bool encode(Text text, Writer& out) {
        pack(out, text == "true" || text == "1");
        return text == "true" || text == "1" || text == "false" || text == "0";
    }
    static Json decode(Reader& in) { return {Json::Kind::boolean, unpacked<bool>(in) ? "true" : "false"}; }
    static Json decode_as_node(Reader& in) { return Json::number(unpacked<std::uint8_t>(in)); }
};

template <class T>
struct Float {
    static bool encode(Text text, Writer& out) {
        text = trimmed(text);
        skip(text, "+");
        T value{};
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
        return error == std::errc{} && end == text.data() + text.size() && put_raw<T>(out, value);
    }
    static Json decode(Reader& in) {
        const T value = read_raw<T>(in);
        if (!std::isfinite(value))
            return Json::string(std::isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity");
        std::array<char, 32> text{};
        return Json::string({text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr});
    }
    static Json decode_as_node(Reader& in) { return Json::string(fixed_point_text(read_raw<T>(in))); }
};

/// With `size` 0, any number of bytes after their count.
template <std::size_t size, bool prefixed = false>
struct Hex {
    static bool encode(Text text, Writer& out) {
        skip(text, "0x");
        Blob bytes(size != 0 ? size : text.size() / 2);
        if (!parse_hex(text, bytes)) return false;
        size != 0 ? pack(out, Verbatim{bytes}) : pack(out, bytes);
        return true;
    }
    static Json decode(Reader& in) {
        return Json::string((prefixed ? "0x" : "") + to_hex(size != 0 ? in.take(size) : unpacked<Bytes>(in)));
    }
};

/// The count of bits, then bytes with the lowest bit first. The text has the highest first.
struct Bitset {
    static bool encode(Text text, Writer& out) {
        Blob bytes((text.size() + 7) / 8);
        for (std::size_t i = 0; i < text.size(); ++i)
            if (text[text.size() - 1 - i] == '1') bytes[i / 8] |= std::byte{1} << i % 8;
        pack_count(out, text.size());
        pack(out, Verbatim{bytes});
        return text.find_first_not_of("01") == Text::npos;
    }
    static Json decode(Reader& in) {
        const std::size_t count = unpacked<VarUint>(in).value;
        const Bytes bytes = in.take((count + 7) / 8);
        std::string text(count, '0');
        for (std::size_t i = 0; i < count; ++i)
            if ((bytes[i / 8] & std::byte{1} << i % 8) != std::byte{}) text[count - 1 - i] = '1';
        return Json::string(std::move(text));
    }
};

struct String {
    static bool encode(Text text, Writer& out) { return put(out, std::optional{std::string{text}}); }
    static Json decode(Reader& in) { return Json::string(unpacked<std::string>(in)); }
};

struct NameType {
    static bool encode(Text text, Writer& out) { return put(out, parse_name(text)); }
    static Json decode(Reader& in) { return Json::string(to_string(unpacked<Name>(in))); }
};

std::string padded(std::uint64_t number, std::size_t width) {
    const std::string digits = std::to_string(number);
    return std::string(width - std::min(width, digits.size()), '0') + digits;
}

/// `2020-01-31T23:59:59`, in UTC, with an optional fraction and `Z`.
std::optional<Time> parse_time(Text text) {
    using namespace std::chrono;
    constexpr Text shape = "0000-00-00T00:00:00.000000";
    if (text.ends_with('Z')) text.remove_suffix(1);
    if (text.size() < shape.find('.') || text.size() > shape.size()) return std::nullopt;
    const std::string full = std::string{text}.append(shape.substr(text.size()));
    for (std::size_t i = 0; i < shape.size(); ++i)
        if (shape[i] == '0' ? full[i] < '0' || full[i] > '9' : full[i] != shape[i]) return std::nullopt;
    const auto field = [&](std::size_t at, std::size_t size) { return std::stoi(full.substr(at, size)); };
    const year_month_day date = year{field(0, 4)} / field(5, 2) / field(8, 2);
    if (!date.ok() || field(11, 2) > 23 || field(14, 2) > 59 || field(17, 2) > 59) return std::nullopt;
    const Time whole_days = sys_days{date}.time_since_epoch().count();
    return (((whole_days * 24 + field(11, 2)) * 60 + field(14, 2)) * 60 + field(17, 2)) * one_second + field(20, 6);
}

/// A count of `unit` since `epoch`. It may also be given as that count, and is shown so outside the calendar.
template <class T, Time unit, Time epoch = 0>
struct Moment {
    static bool encode(Text text, Writer& out) {
        const std::optional<Time> time = parse_time(text);
        if (!time) return put(out, parse_integer<T>(text));
        return (*time - epoch) % unit == 0 && put(out, parse_integer<T>(std::to_string((*time - epoch) / unit)));
    }
    static Json decode(Reader& in) {
        using namespace std::chrono;
        const T count = unpacked<T>(in);
        const sys_time<microseconds> time{microseconds{epoch + count * unit}};
        if (time < sys_days{year{0} / 1 / 1} || time >= sys_days{year{10'000} / 1 / 1}) return integer_json(count);
        const year_month_day date{floor<days>(time)};
        const hh_mm_ss clock{time - floor<days>(time)};
        std::string text = concat(padded(int{date.year()}, 4), "-", padded(unsigned{date.month()}, 2), "-",
                                  padded(unsigned{date.day()}, 2), "T", padded(clock.hours().count(), 2), ":",
                                  padded(clock.minutes().count(), 2), ":", padded(clock.seconds().count(), 2));
        const auto fraction = clock.subseconds().count();
        if (unit < one_second) text += '.' + (fraction % 1000 == 0 ? padded(fraction / 1000, 3) : padded(fraction, 6));
        return Json::string(text);
    }
    static Json decode_as_node(Reader& in) {
        constexpr std::size_t to_the_millisecond = Text{"2020-01-31T23:59:59.999"}.size();
        Json json = decode(in);
        if (json.text.size() > to_the_millisecond) json.text.resize(to_the_millisecond);
        return json;
    }
};

std::optional<std::uint64_t> parse_code(Text text) {
    if (text.size() > 7 || !std::ranges::all_of(text, [](char c) { return c >= 'A' && c <= 'Z'; })) return std::nullopt;
    std::uint64_t code = 0;
    for (std::size_t i = 0; i < text.size(); ++i) code |= static_cast<std::uint64_t>(text[i]) << 8 * i;
    return code;
}

std::string code_text(std::uint64_t code) {
    std::string text;
    for (; code != 0; code >>= 8) text += static_cast<char>(code);
    return text;
}

/// A node shows no symbol that it could not read back.
void check_code(std::uint64_t code) {
    require(parse_code(code_text(code)).has_value(), ErrorCode::symbol_type_exception,
            "a symbol is not of capital letters");
}

/// The value that `in` is about to give.
template <class T>
T peeked(Reader in) {
    return unpacked<T>(in);
}

constexpr std::size_t max_precision = 18;

std::size_t precision_of(std::uint64_t symbol) {
    const std::size_t precision = symbol & 0xff;
    require(precision <= max_precision, ErrorCode::assert_exception, "a precision of ", precision, " is over ",
            max_precision);
    return precision;
}

std::optional<std::uint64_t> symbol_of(std::size_t precision, Text text) {
    const std::optional<std::uint64_t> code = parse_code(trimmed(text));
    return code && precision <= max_precision ? std::optional{*code << 8 | precision} : std::nullopt;
}

struct SymbolCode {
    static bool encode(Text text, Writer& out) { return put(out, parse_code(text)); }
    static Json decode(Reader& in) { return Json::string(code_text(unpacked<std::uint64_t>(in))); }
    static Json decode_as_node(Reader& in) {
        check_code(peeked<std::uint64_t>(in));
        return decode(in);
    }
};

struct Symbol {
    static bool encode(Text text, Writer& out) {
        const std::size_t comma = text.find(',');
        const auto precision = parse_integer<std::uint8_t>(text.substr(0, comma));
        return comma != Text::npos && precision && put(out, symbol_of(*precision, text.substr(comma + 1)));
    }
    static Json decode(Reader& in) {
        const auto symbol = unpacked<std::uint64_t>(in);
        return Json::string(concat(precision_of(symbol), ",", code_text(symbol >> 8)));
    }
    static Json decode_as_node(Reader& in) {
        check_code(peeked<std::uint64_t>(in) >> 8);
        return decode(in);
    }
};

struct Asset {
    static bool encode(Text text, Writer& out) {
        text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
        const std::size_t space = text.find(' ');
        if (space == Text::npos) return false;
        std::string digits{text.substr(0, space)};
        const std::size_t point = digits.find('.');
        if (point != Text::npos) digits.erase(point, 1);
        return put(out, parse_integer<std::int64_t>(digits)) &&
               put(out, symbol_of(point == Text::npos ? 0 : digits.size() - point, text.substr(space)));
    }
    static Json decode(Reader& in) {
        const auto [amount, symbol] = unpacked<std::pair<std::uint64_t, std::uint64_t>>(in);
        const bool negative = amount >> 63 != 0;
        const std::size_t precision = precision_of(symbol);
        std::string digits = padded(negative ? -amount : amount, precision + 1);
        if (precision != 0) digits.insert(digits.size() - precision, 1, '.');
        return Json::string(concat(negative ? "-" : "", digits, " ", code_text(symbol >> 8)));
    }
    static Json decode_as_node(Reader& in) {
        constexpr std::int64_t bound = std::int64_t{1} << 62;
        const auto [amount, symbol] = peeked<std::pair<std::int64_t, std::uint64_t>>(in);
        require(amount > -bound && amount < bound, ErrorCode::asset_type_exception, "an amount has more than 62 bits");
        check_code(symbol >> 8);
        return decode(in);
    }
};

template <class T>
struct KeyLike {
    static constexpr Text prefix = std::same_as<T, PublicKey> ? "PUB" : "SIG";

    static bool encode(Text text, Writer& out) try {
        const Blob bytes = parse_key_text(prefix, trimmed(text));
        pack(out, Verbatim{bytes});
        return to_bytes(from_bytes<T>(bytes)) == bytes;
    } catch (const Error&) {
        return false;
    }
    static Json decode(Reader& in) { return Json::string(key_text(prefix, to_bytes(unpacked<T>(in)))); }
    static Json decode_as_node(Reader& in)
        requires std::same_as<T, PublicKey>
    {
        return Json::string(legacy_key_text(to_bytes(unpacked<T>(in))));
    }
};

template <class Codec>
constexpr BuiltinType row(Text name, Text example = "a whole number in its range") {
    return {name, example, Codec::encode, [](Reader& in, Style style) {
                if constexpr (requires { Codec::decode_as_node(in); }) {
                    if (style == Style::nodeos) return Codec::decode_as_node(in);
                }
                return Codec::decode(in);
            }};
}

constexpr BuiltinType types[] = {
    row<Boolean>("bool", "true or false"),
    row<Integer<std::int8_t>>("int8"),
    row<Integer<std::uint8_t>>("uint8"),
    row<Integer<std::int16_t>>("int16"),
    row<Integer<std::uint16_t>>("uint16"),
    row<Integer<std::int32_t>>("int32"),
    row<Integer<std::uint32_t>>("uint32"),
    row<Integer<std::int64_t>>("int64"),
    row<Integer<std::uint64_t>>("uint64"),
    row<Integer<Int128>>("int128"),
    row<Integer<Uint128>>("uint128"),
    row<VarInteger<std::int32_t>>("varint32"),
    row<VarInteger<std::uint32_t>>("varuint32"),
    row<Float<float>>("float32", "such as 1.5"),
    row<Float<double>>("float64", "such as 1.5"),
    row<Hex<16, true>>("float128", "32 hex digits"),
    row<Moment<Time, 1>>("time_point", "such as 2020-01-31T23:59:59.999"),
    row<Moment<std::uint32_t, one_second>>("time_point_sec", "such as 2020-01-31T23:59:59"),
    row<Moment<BlockSlot, one_second / 2, first_slot_time>>("block_timestamp_type", "such as 2020-01-31T23:59:59.500"),
    row<NameType>("name", "up to 12 of a-z, 1-5 and dots"),
    row<Hex<0>>("bytes", "pairs of hex digits"),
    row<Bitset>("bitset", "such as 1011"),
    row<String>("string", "text"),
    row<Hex<20>>("checksum160", "40 hex digits"),
    row<Hex<32>>("checksum256", "64 hex digits"),
    row<Hex<64>>("checksum512", "128 hex digits"),
    row<KeyLike<PublicKey>>("public_key", "PUB_K1_... or EOS..., with its checksum"),
    row<KeyLike<Signature>>("signature", "SIG_K1_..., with its checksum"),
    row<Symbol>("symbol", "such as 4,SYS"),
    row<SymbolCode>("symbol_code", "such as SYS"),
    row<Asset>("asset", "such as 1.0000 SYS"),
};

}  // namespace

const BuiltinType* find_builtin(std::string_view name) {
    const auto* found = std::ranges::find(types, name, &BuiltinType::name);
    return found == std::end(types) ? nullptr : found;
}

std::optional<Blob> encode_builtin(std::string_view type, std::string_view text) {
    Writer out;
    return find_builtin(type)->encode(text, out) ? std::optional{std::move(out.bytes)} : std::nullopt;
}

std::string fixed_point_text(double value) {
    constexpr int decimals = 17;
    std::array<char, std::numeric_limits<double>::max_exponent10 + decimals + 3> digits{};
    return {digits.data(),
            std::to_chars(digits.data(), digits.data() + digits.size(), value, std::chars_format::fixed, decimals).ptr};
}

}  // namespace oribi::abi
