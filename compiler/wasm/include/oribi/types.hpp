#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#define ORIBI_API __attribute__((visibility("default")))

namespace oribi {

using Bytes = std::span<const std::byte>;

/// Each value is the type's code in the binary format.
enum class ValueType : std::uint8_t {
    i32 = 0x7f,
    i64 = 0x7e,
    f32 = 0x7d,
    f64 = 0x7c,
    v128 = 0x7b,
    funcref = 0x70,
    externref = 0x6f,
};

struct FunctionType {
    std::vector<ValueType> params;
    std::vector<ValueType> results;

    friend auto operator<=>(const FunctionType&, const FunctionType&) = default;
};

enum class ExternKind : std::uint8_t { function, table, memory, global };

enum class TrapKind : std::uint8_t {
    out_of_bounds = 1,    ///< A memory access, or a pointer given to a host function.
    unreachable,          ///< The `unreachable` instruction.
    division_by_zero,     ///< Integer division or remainder.
    division_overflow,    ///< The most negative integer divided by -1.
    invalid_conversion,   ///< A NaN or a float out of range, truncated to an integer.
    indirect_call,        ///< An index past the table, an empty slot or another function type.
    call_depth,           ///< More frames than the limit.
    table_out_of_bounds,  ///< A table access or an element segment.
    memory_limit,         ///< The module starts with more pages than the limit.
    deadline,             ///< The run's deadline passed.
    interrupted,          ///< `Executor::interrupt`.
    host,                 ///< A host function asked for a trap.
};

/// A standard meaning that an embedder may declare for an import, so that native code can do the common case inline.
/// The meanings are those of the Antelope host functions with these names. Whatever would fail still calls the host.
enum class Builtin : std::uint8_t {
    none,
    memcpy,
    memmove,
    memset,
    eosio_assert,
    eosio_assert_message,
    eosio_assert_code,
    multi3,
    ashlti3,  ///< Also `__lshlti3`.
    ashrti3,
    lshrti3,
};

/// What compiling may cost, so that a hostile module cannot take over a machine. 0 lifts a limit.
struct CompileLimits {
    std::chrono::milliseconds cpu_time = std::chrono::seconds{60};  ///< For each piece of a module.
    std::uint64_t memory_bytes = std::uint64_t{2} << 30;            ///< For each worker.
    std::uint64_t code_bytes = std::uint64_t{512} << 20;            ///< For a module's native code.

    friend bool operator==(const CompileLimits&, const CompileLimits&) = default;
};

[[nodiscard]] ORIBI_API std::string_view to_string(ValueType type) noexcept;
[[nodiscard]] ORIBI_API std::string_view to_string(TrapKind kind) noexcept;
/// For example `(i32, i64) -> (f32)`.
[[nodiscard]] ORIBI_API std::string to_string(const FunctionType& type);

}  // namespace oribi
