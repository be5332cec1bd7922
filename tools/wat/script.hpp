#pragma once

#include <oribi/value.hpp>

// The script format of WebAssembly's test suite.
namespace oribi::text {

/// A value, or a kind of NaN in some of its lanes: the bits that `mask` selects must equal those of `value`.
struct Pattern {
    Value value;
    Slot mask{~0ULL, ~0ULL};
    bool inverted = false;             ///< They must differ instead, as a reference that is not null does from null.
    std::optional<Referent> referent;  ///< In place of all that, it is any reference to such a thing.

    /// Adds `bits` to a lane of `width` bits. A scalar is lane 0.
    void set_bits(int lane, int width, std::uint64_t bits) noexcept;

    /// Lets the lane hold any quiet NaN or, if `canonical`, one without a further payload.
    void expect_nan(int lane, int width, bool canonical) noexcept;

    [[nodiscard]] bool matches(const Value& actual) const noexcept;
};

/// A result is right if it matches one of these.
using Alternatives = std::vector<Pattern>;

/// The `failure` of a call that should throw, for which the suite has no words.
inline constexpr std::string_view uncaught_exception = "uncaught exception";

struct Command {
    enum class Kind : std::uint8_t {
        module,       ///< Instantiate `module`.
        define,       ///< Load `module`, and call it `instance`.
        instantiate,  ///< Instantiate the module that was defined as `name`.
        publish,      ///< Offer `instance` as the import module `name`.
        invoke,       ///< Call the export `name` of `instance`, and expect `results` or `failure`.
        get,          ///< Read the exported global `name` of `instance`.
        refused,      ///< `module` is malformed or invalid.
        unlinkable,   ///< `module` is valid but cannot be linked.
        skipped,      ///< An assertion that a text is malformed, which tests only the assembler.
    };

    Kind kind = Kind::skipped;
    int line = 0;
    std::vector<std::byte> module;
    std::string instance;  ///< The name that a module gets or is meant by. Empty means the latest.
    std::string name;
    std::vector<Value> arguments;
    std::optional<std::vector<Alternatives>> results;
    std::optional<std::string> failure;  ///< The suite's words for the trap or error that is expected.
};

/// Throws `std::invalid_argument` with the line, the column and the cause. `ref.extern N` becomes N + 1, as 0 is null.
[[nodiscard]] std::vector<Command> parse_script(std::string_view source);

}  // namespace oribi::text
