#include "support/json.hpp"

#include "support/json_writer.hpp"
#include "support/relaxed_json.hpp"
#include "support/text.hpp"

#include <boost/algorithm/hex.hpp>
#include <nlohmann/json.hpp>

#include <set>

namespace oribi {
namespace {

constexpr std::size_t max_nesting = 100;

/// Receives the parser's events.
class Builder {
public:
    bool null() { return put({}); }
    bool boolean(bool value) { return put({Json::Kind::boolean, value ? "true" : "false"}); }
    bool number_integer(std::int64_t value) { return put(Json::number(value)); }
    bool number_unsigned(std::uint64_t value) { return put(Json::number(value)); }
    bool number_float(double /*value*/, const std::string& text) { return put({Json::Kind::number, text}); }
    bool string(std::string& text) { return put(Json::string(std::move(text))); }
    static bool binary(nlohmann::json::binary_t& /*value*/) { return false; }
    bool start_object(std::size_t /*size*/) { return open(Json::object()); }
    bool start_array(std::size_t /*size*/) { return open(Json::array()); }
    bool key(std::string& name) {
        open_.back().keys.push_back(std::move(name));
        return true;
    }
    bool end_object() {
        std::set<std::string_view> seen;
        for (const std::string& name : open_.back().keys)
            if (!seen.insert(name).second) throw std::invalid_argument{"the key \"" + name + "\" appears twice"};
        return end_array();
    }
    bool end_array() {
        Json done = std::move(open_.back());
        open_.pop_back();
        return put(std::move(done));
    }
    static bool parse_error(std::size_t /*position*/, const std::string& /*token*/, const std::exception& error) {
        const std::string message = error.what();
        throw std::invalid_argument{"not JSON:" + message.substr(message.find(']') + 1, 300)};
    }

    [[nodiscard]] Json result() { return std::move(open_.front().items.at(0)); }

private:
    bool put(Json value) {
        if (++parts_ > max_parts) throw std::invalid_argument{"the JSON has more than 4 million parts"};
        open_.back().items.push_back(std::move(value));
        return true;
    }
    bool open(Json value) {
        if (open_.size() > max_nesting) throw std::invalid_argument{"the JSON is nested more than 100 deep"};
        open_.push_back(std::move(value));
        return true;
    }

    std::vector<Json> open_{Json::array()};
    std::size_t parts_ = 0;
};

/// Hands `use` the text in the units of its encoding, without a byte order mark.
auto with_units(std::string_view text, const auto& use) {
    const bool big_endian = text.starts_with("\xfe\xff");
    if (!big_endian && !text.starts_with("\xff\xfe")) return use(without_byte_order_mark(text));
    std::u16string wide;
    const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(text[big_endian ? at ^ 1 : at]); };
    for (std::size_t i = 2; i + 1 < text.size(); i += 2) wide += static_cast<char16_t>(byte(i) | byte(i + 1) << 8);
    return use(std::u16string_view{wide});
}

Json parse_units(const auto& text) {
    Builder builder;
    nlohmann::json::sax_parse(text, &builder);
    return builder.result();
}

Json object_on(const auto& line) {
    std::string cause;
    try {
        if (Json value = parse_units(line); value.kind == Json::Kind::object) return value;
    } catch (const std::invalid_argument& error) {
        cause = std::string{": "} + error.what();
        // The parser saw this line alone, so its count of lines would mislead.
        constexpr std::string_view own_count = "line 1, ";
        if (const std::size_t at = cause.find(own_count); at != std::string::npos) cause.erase(at, own_count.size());
    }
    throw std::invalid_argument{"expected a JSON object" + cause};
}

}  // namespace

const Json* Json::find(std::string_view key) const {
    const auto found = std::ranges::find(keys, key);
    return found == keys.end() ? nullptr : &items[found - keys.begin()];
}

const Json& Json::operator[](std::string_view key) const {
    static const Json absent;
    const Json* found = find(key);
    return found != nullptr ? *found : absent;
}

Json& Json::add(std::string key, Json value) {
    keys.push_back(std::move(key));
    items.push_back(std::move(value));
    return *this;
}

Json parse_json(std::string_view text) {
    return with_units(text, [](auto units) { return parse_units(units); });
}

void parse_json_lines(std::string_view text, const std::function<void(const Json&, std::size_t line)>& visit) {
    with_units(text, [&](auto rest) {
        for (std::size_t number = 1; !rest.empty(); ++number) {
            const auto line = rest.substr(
                0, std::ranges::find_if(rest, [](auto c) { return c == '\n' || c == '\r'; }) - rest.begin());
            rest.remove_prefix(line.size());
            for (const char end : {'\r', '\n'})
                if (rest.starts_with(end)) rest.remove_prefix(1);
            if (std::ranges::all_of(line, [](auto c) { return c == ' ' || c == '\t'; })) continue;
            try {
                visit(object_on(line), number);
            } catch (const std::invalid_argument& error) {
                throw std::invalid_argument{"line " + std::to_string(number) + ": " + error.what()};
            }
        }
    });
}

Json parse_relaxed_json(std::string_view text, Relaxation relaxation) {
    return with_units(
        text, [&](auto units) { return parse_units(Tightener{units, relaxation == Relaxation::words}.strict_text()); });
}

std::string dump(const Json& value) { return std::move(JsonWriter{}.value(value).text); }

JsonWriter& JsonWriter::key(std::string_view name) {
    string(name);
    text += ':';
    return *this;
}

JsonWriter& JsonWriter::raw(std::string_view json) {
    separate();
    text += json;
    return *this;
}

void JsonWriter::string(std::string_view content) {
    separate();
    // Most text is a name or a number, and the library is slow to find nothing to escape.
    if (std::ranges::all_of(content, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; }))
        ((text += '"') += content) += '"';
    else
        text += nlohmann::json(content).dump(-1, ' ', true,
                                             dialect_ == Dialect::nodeos ? nlohmann::json::error_handler_t::ignore
                                                                         : nlohmann::json::error_handler_t::replace);
}

void JsonWriter::hex(std::span<const std::byte> bytes) {
    separate();
    const std::size_t start = text.size();
    text.resize(start + 2 * bytes.size() + 2, '"');
    const auto* const first = reinterpret_cast<const unsigned char*>(bytes.data());
    boost::algorithm::hex_lower(first, first + bytes.size(), &text[start + 1]);
}

void JsonWriter::integer(bool is_negative, std::uint64_t magnitude) {
    separate();
    const bool in_quotes = dialect_ == Dialect::nodeos && magnitude >> 32 != 0;
    if (in_quotes) text += '"';
    if (is_negative) text += '-';
    std::array<char, 20> digits{};
    text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), magnitude).ptr);
    if (in_quotes) text += '"';
}

void write_json(JsonWriter& out, const Json& json) {
    switch (json.kind) {
    case Json::Kind::null: out.value(nullptr); break;
    case Json::Kind::boolean:
    case Json::Kind::number: out.raw(json.text); break;
    case Json::Kind::string: out.value(json.text); break;
    case Json::Kind::array: out.list(json.items); break;
    case Json::Kind::object:
        out.object([&] {
            for (std::size_t i = 0; i < json.items.size(); ++i) out.add(json.keys[i], json.items[i]);
        });
    }
}

}  // namespace oribi
