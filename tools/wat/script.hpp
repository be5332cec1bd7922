#pragma once

#include <oribi/value.hpp>

// The script format of WebAssembly's test suite.
namespace oribi::text {

/// A value, or a kind of NaN in some of its lanes: the bits that `mask` selects must equal those of `value`.
struct Pattern {
    Value value;
    Slot mask;

    [[nodiscard]] bool matches(const Value& actual) const noexcept;
};

struct Command {
    enum class Kind : std::uint8_t {
        module,      ///< Instantiate `module`.
        publish,     ///< Offer `instance` as the import module `name`.
        invoke,      ///< Call the export `name` of `instance`, and expect `results` or `failure`.
        get,         ///< Read the exported global `name` of `instance`.
        refused,     ///< `module` is malformed or invalid.
        unlinkable,  ///< `module` is valid but cannot be linked.
        skipped,     ///< An assertion that a text is malformed, which tests only the assembler.
    };

    Kind kind = Kind::skipped;
    int line = 0;
    std::vector<std::byte> module;
    std::string instance;  ///< The name that a module gets or is meant by. Empty means the latest.
    std::string name;
    std::vector<Value> arguments;
    std::optional<std::vector<Pattern>> results;
    std::optional<std::string> failure;  ///< The suite's words for the trap or error that is expected.
};

/// Throws `std::invalid_argument` with the line, the column and the cause. `ref.extern N` becomes N + 1, as 0 is null.
[[nodiscard]] std::vector<Command> parse_script(std::string_view source);

}  // namespace oribi::text
