#pragma once

#include <oribi/api.hpp>

#include <string_view>

namespace oribi {

enum class TrapKind : std::uint8_t {
    out_of_bounds = 1,    ///< A memory access, or a pointer given to a host function.
    unreachable,          ///< The `unreachable` instruction.
    division_by_zero,     ///< Integer division or remainder.
    division_overflow,    ///< The most negative integer divided by -1.
    invalid_conversion,   ///< A NaN or a float out of range, truncated to an integer.
    indirect_call,        ///< An index past the table, an empty element or another function type.
    call_depth,           ///< More frames than the limit, or than the stack holds.
    table_out_of_bounds,  ///< A table access or an element segment.
    memory_limit,         ///< The module starts with more pages than the limit.
    deadline,             ///< The run's deadline passed.
    interrupted,          ///< `Executor::interrupt`.
    host,                 ///< A host function asked for a trap.
    null_reference,       ///< A null reference was called, thrown or asserted not to be null.
    uncaught_exception,   ///< The guest threw an exception and did not catch it.
    exception_limit,      ///< The guest holds on to more exceptions than the limit.
    out_of_fuel,          ///< The run would have used more than `RunOptions::fuel`.
};

[[nodiscard]] ORIBI_API std::string_view to_string(TrapKind kind) noexcept;

}  // namespace oribi
