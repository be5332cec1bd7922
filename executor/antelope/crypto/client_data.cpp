#include "executor/antelope/crypto/client_data.hpp"

// Nodes use this parser, and others accept other texts: this one stops at a zero byte and does not check UTF-8.
#include <rapidjson/reader.h>

#include <charconv>
#include <cmath>
#include <limits>

namespace oribi::antelope::crypto {
namespace {

// NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): RapidJSON dispatches statically.

/// RapidJSON does not test its allocations.
struct Allocator : rapidjson::CrtAllocator {
    void* Realloc(void* block, std::size_t old_size, std::size_t size) {
        void* moved = CrtAllocator::Realloc(block, old_size, size);
        if (moved == nullptr && size != 0) throw std::bad_alloc{};
        return moved;
    }
};

class Collector : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Collector> {
public:
    Collector(ClientData& data, const Poll& poll) noexcept : data_{data}, poll_{poll} {}

    /// Any value that is not wanted.
    bool Default() {
        poll_();
        return depth_ != 0 && wanted_ == nullptr;
    }

    bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) {
        if (wanted_ != nullptr) std::exchange(wanted_, nullptr)->assign(text, size);
        return Default();
    }

    bool Key(const char* text, rapidjson::SizeType /*size*/, bool /*copy*/) {
        if (depth_ != 1) return true;
        const std::string_view name = text;  // For a node it ends at an escaped zero.
        if (name == "type") wanted_ = &data_.type;
        if (name == "challenge") wanted_ = &data_.challenge;
        if (name == "origin") wanted_ = &data_.origin;
        return true;
    }

    bool RawNumber(const char* text, rapidjson::SizeType size, bool /*copy*/) {
        long double value = 0;  // It stays 0 on underflow, and the parser has refused whatever overflows this type.
        std::from_chars(text, text + size, value);
        return std::abs(value) <= std::numeric_limits<double>::max() && Default();
    }

    bool StartObject() { return ++depth_ == 1 || Default(); }
    bool StartArray() { return ++depth_ != 1 && Default(); }
    bool EndObject(rapidjson::SizeType /*count*/) { return depth_-- != 0; }
    bool EndArray(rapidjson::SizeType count) { return EndObject(count); }

private:
    ClientData& data_;
    const Poll& poll_;
    std::string* wanted_ = nullptr;
    std::size_t depth_ = 0;
};

// NOLINTEND(bugprone-derived-method-shadowing-base-method)

unsigned base64url_digit(char character) {
    constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    const std::size_t digit = alphabet.find(character);
    require(digit != std::string_view::npos, ErrorCode::assert_exception, "the WebAuthn challenge is not base64url");
    return static_cast<unsigned>(digit);
}

}  // namespace

ClientData parse_client_data(const std::string& json, const Poll& poll) {
    ClientData data;
    Collector collector{data, poll};
    rapidjson::StringStream stream{json.c_str()};
    rapidjson::GenericReader<rapidjson::UTF8<>, rapidjson::UTF8<>, Allocator> reader;
    // Numbers stay text, because RapidJSON 1.1 reads outside a table when it converts an extreme exponent.
    constexpr unsigned flags = unsigned{rapidjson::kParseIterativeFlag} | rapidjson::kParseNumbersAsStringsFlag;
    require(!reader.Parse<flags>(stream, collector).IsError(), ErrorCode::assert_exception,
            "the WebAuthn client data is malformed");
    return data;
}

Blob decode_base64url(std::string_view text) {
    Blob bytes;
    for (std::size_t at = 0; at < text.size() && text[at] != '='; at += 4) {
        const std::string_view group = text.substr(at, 4);
        require(group.size() > 1, ErrorCode::std_exception, "the WebAuthn challenge ends within a byte");
        unsigned bits = base64url_digit(group[0]);
        for (std::size_t i = 1; i < group.size() && (i == 1 || group[i] != '='); ++i) {
            bits = bits << 6 | base64url_digit(group[i]);
            bytes.push_back(static_cast<std::byte>(bits >> (6 - 2 * i)));
        }
    }
    return bytes;
}

}  // namespace oribi::antelope::crypto
