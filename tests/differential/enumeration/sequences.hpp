#pragma once

// Every short sequence of statements on one pointer. A pass that loses or invents a trap needs two or three particular
// statements on an address at the very end of memory, which a random module hardly ever has.

#include <oribi/rules.hpp>

namespace oribi::enumeration {

/// A piece of a function that has these parameters and locals:
///
///     $p        the pointer
///     $c        a condition, 0 or 1
///     $endless  1 if the loops that test it never end
///     $sum      an i64 that gathers what was loaded
///     $i        a spare i32
struct Statement {
    std::string_view name;
    std::string_view antelope;  ///< Its text under Antelope's semantics, or empty if it has none.
    std::string_view wasm2 = antelope;
    std::string_view closing;  ///< Follows the statements after this one, which are thus inside it.

    [[nodiscard]] std::string_view text(Semantics semantics) const {
        return semantics == Semantics::wasm2 ? wasm2 : antelope;
    }
};

using Sequence = std::vector<const Statement*>;

/// All of one to three statements.
[[nodiscard]] std::vector<Sequence> all_sequences(Semantics semantics);

[[nodiscard]] std::string describe(const Sequence& sequence);
[[nodiscard]] bool mentions(const Sequence& sequence, Semantics semantics, std::string_view text);

/// A module of one page that exports each sequence under its position. A function that comes to its end passes `$sum`
/// to the import `observe`. In the `oracle`'s, a loop that would never end calls the import `endless`.
[[nodiscard]] std::vector<std::byte> make_module(std::span<const Sequence> sequences, Semantics semantics, bool oracle);

}  // namespace oribi::enumeration
