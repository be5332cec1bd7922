#pragma once

#include <nlohmann/json.hpp>

#include <algorithm>

namespace oribi {

/// Rewrites relaxed JSON as strict JSON with the same lines. What it does not know, it leaves for the parser to refuse.
template <class Char>
class Tightener {
public:
    /// Without `mends_quotes` it mends only commas.
    Tightener(std::basic_string_view<Char> text, bool mends_quotes) noexcept
        : rest_{text}, mends_quotes_{mends_quotes} {}

    [[nodiscard]] std::basic_string<Char> strict_text() && {
        bool after_value = false;
        while (!rest_.empty()) {
            const Char next = rest_.front();
            if (next == ',') {
                rest_.remove_prefix(1);
            } else if (is_one_of(next, spaces)) {
                out_ += take();
            } else {
                if (after_value && !is_one_of(next, ":]}")) out_ += ',';
                after_value = !is_one_of(next, ":[{");
                copy_token();
            }
        }
        return std::move(out_);
    }

private:
    static constexpr std::string_view spaces = " \t\r\n";

    static bool is_one_of(Char c, std::string_view set) {
        return std::ranges::any_of(set, [c](char member) { return c == static_cast<Char>(member); });
    }

    static bool is_in_word(Char c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || is_one_of(c, "_-.+/");
    }

    Char take() {
        const Char c = rest_.front();
        rest_.remove_prefix(1);
        return c;
    }

    void copy_token() {
        if (is_one_of(rest_.front(), mends_quotes_ ? "\"'" : "\"")) return copy_string();
        if (is_in_word(rest_.front())) return copy_word();
        // Up to the next ASCII character, so that no comma splits one of several bytes.
        out_ += take();
        while (!rest_.empty() && static_cast<std::make_unsigned_t<Char>>(rest_.front()) >= 0x80) out_ += take();
    }

    void copy_string() {
        const Char quote = take();
        out_ += '"';
        while (!rest_.empty()) {
            Char c = take();
            if (c == quote) return out_.push_back('"');
            const bool escaped = c == '\\' && !rest_.empty();
            if (escaped) c = take();
            if (c == '"' || c == '\t' || (escaped && is_one_of(c, "\\bfnrtu"))) out_ += '\\';
            out_ += c == '\t' ? Char{'t'} : c;
        }
    }

    void copy_word() {
        std::string word;
        while (!rest_.empty() && is_in_word(rest_.front())) word += static_cast<char>(take());
        const auto next = std::ranges::find_if_not(rest_, [](Char c) { return is_one_of(c, spaces); });
        if (mends_quotes_ && ((next != rest_.end() && *next == ':') || !nlohmann::json::accept(word)))
            word = '"' + word + '"';
        out_.append(word.begin(), word.end());
    }

    std::basic_string_view<Char> rest_;
    bool mends_quotes_;
    std::basic_string<Char> out_;
};

}  // namespace oribi
