#include "tools/api/table_key.hpp"

#include "tools/abi/builtin_types.hpp"

#include <oribi/antelope/digest.hpp>

#include <bit>
#include <charconv>
#include <limits>

namespace oribi::node {
namespace {

using namespace antelope;
using Text = std::string_view;

constexpr std::size_t wide_size = key_size(Index::idx256);
constexpr std::size_t ripemd160_size = 20;

std::optional<Blob> encoded(Text type, Text text) {
    Writer out;
    return abi::find_builtin(type)->encode(text, out) ? std::optional{std::move(out.bytes)} : std::nullopt;
}

[[noreturn]] void bad_key(Text text, Text expected) {
    fail(ErrorCode::std_exception, "the bound '", text, "' is not ", expected);
}

Blob parse_name_key(Text text) { return to_bytes(require_name(text)); }
Blob parse_64(Text text) { return to_bytes(parse_scope(text)); }
std::string text_64(Bytes key) { return std::to_string(from_bytes<std::uint64_t>(key)); }

Blob parse_128(Text text) {
    std::optional<Blob> key = encoded("uint128", text);
    if (!key) bad_key(text, "a number of 128 bits");
    return std::move(*key);
}

std::string text_128(Bytes key) {
    Reader in{key};
    return abi::find_builtin("uint128")->decode(in).text;
}

/// Between big-endian bytes and a stored key, which is two little-endian words with the higher one first.
Blob swap_words(Bytes bytes) {
    Blob swapped{bytes.begin(), bytes.end()};
    const auto middle = swapped.begin() + wide_size / 2;
    std::reverse(swapped.begin(), middle);
    std::reverse(middle, swapped.end());
    return swapped;
}

/// A short one is filled with zeros at its end.
template <std::size_t size>
Blob parse_hash(Text text) {
    Blob bytes(wide_size);
    if (text.size() > 2 * size || !parse_hex(text, std::span{bytes}.first(text.size() / 2)))
        bad_key(text, concat("up to ", size, " bytes in hex"));
    return swap_words(bytes);
}

template <std::size_t size>
std::string hash_text(Bytes key) {
    return to_hex(Bytes{swap_words(key)}.first(size));
}

Blob parse_256(Text text) {
    const bool hex = text.size() > 2 && text.starts_with("0x");
    const int base = hex ? 16 : 10;
    Blob bytes(wide_size);
    for (const char& digit : text.substr(hex ? 2 : 0)) {
        unsigned carry = 0;
        const bool is_digit = std::from_chars(&digit, &digit + 1, carry, base).ec == std::errc{};
        for (std::size_t i = wide_size; i-- > 0; carry >>= 8) {
            carry += std::to_integer<unsigned>(bytes[i]) * base;
            bytes[i] = static_cast<std::byte>(carry);
        }
        if (!is_digit || carry != 0) bad_key(text, "a number of 256 bits");
    }
    return swap_words(bytes);
}

std::string text_256(Bytes key) { return "0x" + hash_text<wide_size>(key); }

/// A node reads and writes both widths as doubles.
template <class Float, class Bits>
struct FloatKey {
    static Blob parse(Text text) {
        const std::optional<Blob> bits = encoded("float64", text);
        if (!bits) bad_key(text, "a number");
        return to_bytes(
            std::bit_cast<Bits>(static_cast<Float>(std::bit_cast<double>(from_bytes<std::uint64_t>(*bits)))));
    }
    static std::string text(Bytes key) {
        constexpr int decimals = 17;
        std::array<char, std::numeric_limits<double>::max_exponent10 + decimals + 3> digits{};
        const auto value = static_cast<double>(std::bit_cast<Float>(from_bytes<Bits>(key)));
        return {
            digits.data(),
            std::to_chars(digits.data(), digits.data() + digits.size(), value, std::chars_format::fixed, decimals).ptr};
    }
};

using Double = FloatKey<double, std::uint64_t>;
using Quad = FloatKey<__float128, Uint128>;

}  // namespace

Name parse_scope(Text text) {
    const std::size_t start = std::min(text.find_first_not_of(" \t"), text.size());
    const Text trimmed = text.substr(start, text.find_last_not_of(" \t") + 1 - start);
    if (const std::optional<Name> name = parse_name(trimmed); name && trimmed != text) return *name;
    for (const Text type : {"uint64", "int64", "name", "symbol_code", "symbol"})
        if (const std::optional<Blob> bytes = encoded(type, trimmed)) return from_bytes<Name>(*bytes);
    fail(ErrorCode::chain_type_exception, "'", text, "' is no number, name or symbol");
}

Name require_name(Text text) {
    const std::optional<Name> name = parse_name(text);
    if (!name) fail(ErrorCode::name_type_exception, "'", text, "' is not a name");
    return *name;
}

KeyType KeyType::of(Text name, bool hex) {
    if (name == "i64") return {Index::idx64, parse_64, text_64};
    if (name == "name") return {Index::idx64, parse_name_key, text_64};
    if (name == "i128") return {Index::idx128, parse_128, text_128};
    if (name == "sha256" || (name == "i256" && hex))
        return {Index::idx256, parse_hash<wide_size>, hash_text<wide_size>};
    if (name == "i256") return {Index::idx256, parse_256, text_256};
    if (name == "ripemd160") return {Index::idx256, parse_hash<ripemd160_size>, hash_text<ripemd160_size>};
    if (name == "float64") return {Index::idx_double, Double::parse, Double::text};
    if (name == "float128") return {Index::idx_long_double, hex ? parse_128 : Quad::parse, Quad::text};
    fail(ErrorCode::contract_table_query_exception,
         "a secondary index needs a key type of i64, name, i128, i256, sha256, ripemd160, float64 or float128, not '",
         name, "'");
}

Blob KeyType::lowest() const {
    if (index == Index::idx_double) return Double::parse("-inf");
    return index == Index::idx_long_double ? Quad::parse("-inf") : Blob(key_size(index));
}

}  // namespace oribi::node
