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
    null_reference,       ///< A null reference was used, or asserted not to be null.
    uncaught_exception,   ///< The guest threw an exception and did not catch it.
    exception_limit,      ///< As `heap_limit`, where it is an exception that does not fit.
    out_of_fuel,          ///< The run would have used more than `RunOptions::fuel`.
    heap_limit,           ///< The live objects would take more than `RunOptions::max_heap_bytes`.
    array_out_of_bounds,  ///< An index or a range is not within its array.
    failed_cast,          ///< A reference does not have the type that `ref.cast` names.
    unaligned_atomic,     ///< The address of an atomic access is no multiple of its size.
    invalid_wait,         ///< A wait on a memory that is not shared, or one that only another thread could end.
};

[[nodiscard]] ORIBI_API std::string_view to_string(TrapKind kind) noexcept;

}  // namespace oribi
