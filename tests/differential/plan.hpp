#pragma once

#include "compiler/wasm/definition.hpp"
#include "tests/differential/random.hpp"
#include "tests/differential/writer.hpp"

#include <set>

namespace oribi::differential {

using Types = std::vector<ValueType>;

/// What every module imports, in this order. The first two are the comparison's own, and the rest Antelope's.
enum class Import : std::uint8_t {
    observe,
    scribble,
    exit,
    copy,
    move,
    fill,
    check,
    check_message,
    check_code,
    multiply,
    shift_left,
    shift_right,
    shift_right_signed
};
inline constexpr std::string_view import_names[] = {
    "observe",           "scribble", "eosio_exit",   "memcpy",
    "memmove",           "memset",   "eosio_assert", "eosio_assert_message",
    "eosio_assert_code", "__multi3", "__ashlti3",    "__lshrti3",
    "__ashrti3"};
inline constexpr std::uint32_t import_count = std::size(import_names);

/// The bytes that start out as data, and where pointers usually point. They straddle a card of the reset.
inline constexpr std::uint32_t hot_begin = 896;
inline constexpr std::uint32_t hot_size = 512;

/// The global that every call which might recur counts down.
inline constexpr std::uint32_t call_budget_global = 0;

/// A module draws on few themes, so that even a small one has several instructions that bear on each other.
struct Themes {
    bool memory, floats, branches, loops, grow, bulk, asserts, int128, host, indirect, recursion, vectors, references;
    bool exceptions, tail_calls, typed_references, objects, atomics;
};

/// What the bodies of a module can refer to.
struct Plan {
    struct Function {
        std::uint32_t type = 0;
        std::uint64_t steps = 1;  ///< About how many one call takes at most. Known once its body is written.
    };

    struct Global {
        Value initial;
        bool is_mutable;
    };

    std::uint32_t intern(const FunctionType& type) {
        if (std::ranges::find(types, type) == types.end()) types.push_back(type);
        return std::ranges::find(types, type) - types.begin();
    }

    [[nodiscard]] FunctionType type_of(std::uint32_t function) const { return types[functions[function].type]; }

    bool wasm2 = false;  ///< Or later.
    bool wasm3 = false;
    unsigned effort = 0;
    Themes themes{};
    Types value_types;
    std::vector<wasm::Definition> heap_types;  ///< The first types are these structs and arrays.
    std::vector<FunctionType> types;           ///< For each of those it has one that no function has.
    std::vector<Function> functions;           ///< Imports first and `main` last.
    std::vector<Global> globals;
    std::vector<std::optional<std::uint32_t>> table;
    ValueType table_address = ValueType::i32;
    std::optional<std::uint32_t> pages;  ///< The size of the first memory. The others have one page.
    Types memories;                      ///< The type of each one's addresses.
    std::vector<std::uint32_t> tags;
    std::uint32_t data_segments = 0;
    std::uint32_t element_segments = 0;

    // What `main` has to show at its end.
    std::set<std::uint32_t> written_globals;
    bool writes_memory = false;
};

// objects.cpp
void plan_heap_types(Random& random, Plan& plan);
/// Writes the first entries of the type section, after the number of all.
void write_heap_types(Random& random, const Plan& plan, Writer& out);
/// Writes a constant expression that gives an `anyref`, without its `end`.
void write_constant_object(Random& random, const Plan& plan, Writer& out, unsigned depth = 0);

/// The locals and the code of a function. Those before it must have theirs.
[[nodiscard]] std::vector<std::byte> generate_body(Random& random, Plan& plan, std::uint32_t function, unsigned effort);

}  // namespace oribi::differential
