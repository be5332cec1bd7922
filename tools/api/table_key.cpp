#include "tools/api/table_key.hpp"

#include "support/text.hpp"
#include "tools/api/request.hpp"

#include <gmp.h>

#include <bit>

namespace oribi::api {
namespace {

using namespace chain;
using Text = std::string_view;

constexpr std::size_t wide_size = key_size(Index::idx256);
constexpr std::size_t ripemd160_size = 20;

[[noreturn]] void bad_key(Text text, Text expected) {
    fail(ErrorCode::std_exception, "the bound '", text, "' is not ", expected);
}

Blob parse_name_key(Text text) { return to_bytes(require_name(text)); }
template <abi::Style style>
Blob parse_64(Text text) {
    return to_bytes(parse_scope(text, style));
}
std::string text_64(Bytes key) { return std::to_string(from_bytes<std::uint64_t>(key)); }

Blob parse_128(Text text) {
    std::optional<Blob> key = abi::encode_builtin("uint128", text);
    if (!key) bad_key(text, "a number of 128 bits");
    return std::move(*key);
}

std::string text_128(Bytes key) { return abi::as("uint128", Verbatim{key}).text; }

/// Between big-endian bytes and a stored key, which is two little-endian words with the higher one first.
Blob swap_words(Bytes bytes) {
    Blob swapped{bytes.begin(), bytes.end()};
    const auto middle = swapped.begin() + wide_size / 2;
    std::reverse(swapped.begin(), middle);
    std::reverse(middle, swapped.end());
    return swapped;
}

/// As on a node, a short one is filled with zeros at its end, and a long one is cut.
template <std::size_t size>
Blob parse_hash(Text text) {
    Blob bytes(text.size() / 2);
    if (!parse_hex(text, bytes))
        fail(text.size() % 2 == 0 ? ErrorCode::exception : ErrorCode::assert_exception, "the bound '", text,
             "' is not hex");
    bytes.resize(std::min(bytes.size(), size));
    bytes.resize(wide_size);
    return swap_words(bytes);
}

template <std::size_t size>
std::string hash_text(Bytes key) {
    return to_hex(Bytes{swap_words(key)}.first(size));
}

Blob parse_256(Text text) {
    const bool hex = text.size() > 2 && text.starts_with("0x");
    const std::string digits{text.substr(hex ? 2 : 0)};
    mpz_t number;
    const bool is_number = mpz_init_set_str(number, digits.c_str(), hex ? 16 : 10) == 0;
    const std::unique_ptr<std::remove_extent_t<mpz_t>, decltype(&mpz_clear)> owner{number, mpz_clear};
    if (!is_number) bad_key(text, "a number");
    // It wraps on a node too.
    mpz_fdiv_r_2exp(number, number, 8 * wide_size);
    const std::size_t size = mpz_sizeinbase(number, 256);
    Blob bytes(wide_size);
    mpz_export(&bytes[wide_size - size], nullptr, 1, 1, 1, 0, number);
    return swap_words(bytes);
}

std::string text_256(Bytes key) { return "0x" + hash_text<wide_size>(key); }

/// A node reads and writes both widths as doubles.
template <class Float, class Bits>
struct FloatKey {
    static Blob parse(Text text) {
        const std::optional<Blob> bits = abi::encode_builtin("float64", text);
        if (!bits) fail(ErrorCode::parse_error_exception, "the bound '", text, "' is not a number");
        return to_bytes(
            std::bit_cast<Bits>(static_cast<Float>(std::bit_cast<double>(from_bytes<std::uint64_t>(*bits)))));
    }
    static std::string text(Bytes key) {
        return abi::fixed_point_text(static_cast<double>(std::bit_cast<Float>(from_bytes<Bits>(key))));
    }
};

using Double = FloatKey<double, std::uint64_t>;
using Quad = FloatKey<__float128, Uint128>;

}  // namespace

Name parse_scope(Text text, abi::Style style) {
    if (const std::optional<std::uint64_t> number = parse_wrapping(text)) return Name{*number};
    if (const std::optional<Name> name = parse_name(trimmed(text))) return *name;
    const bool is_lenient = style == abi::Style::oribi;
    for (const Text type : {"uint64", "symbol_code", "symbol"})
        if (const auto bytes = abi::encode_builtin(type, is_lenient ? trimmed(text) : text);
            bytes && (is_lenient || type != "uint64"))
            return from_bytes<Name>(*bytes);
    fail(ErrorCode::chain_type_exception, "'", text, "' is no number, name or symbol");
}

Name require_name(Text text) {
    const std::optional<Name> name = parse_name(text);
    if (!name) fail(ErrorCode::name_type_exception, "'", text, "' is not a name");
    return *name;
}

KeyForm KeyForm::of(Text name, bool hex, abi::Style style) {
    if (name == "i64")
        return {Index::idx64, style == abi::Style::oribi ? parse_64<abi::Style::oribi> : parse_64<abi::Style::nodeos>,
                text_64};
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

Blob KeyForm::lowest() const {
    if (index == Index::idx_double) return Double::parse("-inf");
    return index == Index::idx_long_double ? Quad::parse("-inf") : Blob(key_size(index));
}

}  // namespace oribi::api
