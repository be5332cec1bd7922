#include "tests/differential/enumeration/sequences.hpp"

#include "tools/wat/assemble.hpp"

#include <algorithm>
#include <regex>

namespace oribi::enumeration {
namespace {

// In these texts `#7` is an i32, `#7L` an i64, and `@x` reads the local `$x`. `(keep X)` adds an i64 to `$sum`, and
// `(spin)` ends a loop: it repeats it three times, or for ever.
// clang-format off
constexpr Statement statements[] = {
    // The back end narrows a load of which only a byte is used.
    {"load8", "(keep (i64.load8_u @p))"},
    {"load16", "(keep (i64.and (i64.load16_u @p) #255L))"},
    {"load32", "(keep (i64.and (i64.load32_u @p) #255L))"},
    {"load64", "(keep (i64.and (i64.load @p) #255L))"},
    {"load_whole", "(keep (i64.load @p))"},
    {"load_bit", "(if (i32.and (i32.load @p) #1) (then (call $observe #3L)))"},
    {"load_unused", "(drop (i32.load @p))"},
    {"load_offset", "(keep (i64.load32_u offset=8 @p))"},
    {"load_field", "(keep (i64.load32_u (i32.add @p #16)))"},
    {"load_vector", "", "(keep (i64.trunc_sat_f64_s (f64x2.extract_lane 0 (f64x2.convert_low_i32x4_s (v128.load @p)))))"},

    {"store8", "(i64.store8 @p @sum)"},
    {"store16", "(i64.store16 @p @sum)"},
    {"store32", "(i64.store32 @p @sum)"},
    {"store64", "(i64.store @p #0L)"},
    {"store_field", "(i32.store (i32.add @p #16) #1)"},
    {"store_below", "(i32.store offset=12 (i32.sub @p #8) @p)"},
    {"store_elsewhere", "(i32.store8 #2 @p)"},
    {"store_vector", "", "(v128.store @p (i64x2.replace_lane 0 (v128.load @p) @sum))"},

    // It narrows these to the byte that changes.
    {"modify8", "(i32.store8 @p (i32.or (i32.load8_u @p) #1))"},
    {"modify16", "(i32.store16 @p (i32.or (i32.load16_u @p) #1))"},
    {"modify32", "(i32.store @p (i32.or (i32.load @p) #1))"},
    {"modify64", "(i64.store @p (i64.and (i64.load @p) #-2L))"},
    {"modify_offset", "(i32.store offset=4 @p (i32.xor (i32.load offset=4 @p) #1))"},

    // Host functions that native code does inline.
    {"copy_to", "(drop (call $memcpy @p #64 #12))", "(memory.copy @p #64 #12)"},
    {"copy_from", "(drop (call $memmove #64 @p #16))", "(memory.copy #64 @p #16)"},
    {"fill", "(drop (call $memset @p #9 (i32.add @c #3)))", "(memory.fill @p #9 (i32.add @c #3))"},
    {"multiply", "(call $multi3 (i32.add @p #4) @sum #0L #3L #0L)", ""},
    {"assert", "(call $assert (i32.eqz @c) #127)", ""},
    {"check", "(if @c (then (call $assert #0 @p)))", ""},

    {"call_host", "(call $observe @sum)"},
    {"call_guest", "(keep (call $peek @p))"},
    {"call_trap", "(if @c (then (call $fail) (unreachable)))"},
    {"call_exit", "(if @c (then (call $leave) (unreachable)))"},
    {"call_endless", "(if @endless (then (call $hang) (unreachable)))"},
    {"exit", "(call $exit #0)"},
    {"grow", "(drop (memory.grow #1))"},
    {"shrink", "(drop (memory.grow #-1))", ""},

    {"branch_out", "(br_if $done @c)"},
    {"branch_trap", "(if @c (then (unreachable)))"},
    {"branch_store", "(if @c (then (i32.store @p #5)))"},

    {"loop_empty", "(local.set $i #0) (loop (spin))"},
    {"loop_store", "(local.set $i #0) (loop (i32.store @p @i) (spin))"},
    {"loop_modify", "(local.set $i (i32.add @c #2)) (loop (i32.store8 #0 @i) (i32.store @p (i32.xor (i32.load @p) #1))"
                    " (br_if 0 (local.tee $i (i32.sub @i #1))))"},
    // Long enough for its vectorised copy.
    {"loop_walk", "(local.set $i (i32.sub @p (i32.add @c #40)))"
                  " (loop (i32.store8 @i (i32.add (i32.load8_u @i) #1))"
                  " (br_if 0 (i32.ne (local.tee $i (i32.add @i #1)) @p)))"},
    // Its copy is rolled, and stores to the last bytes only once.
    {"loop_sum", "(local.set $i (i32.sub @p (i32.add @c #160)))"
                 " (loop (f32.store @p (f32.add (f32.load @p) (f32.load @i)))"
                 " (f32.store @p (f32.add (f32.load @p) (f32.load offset=4 @i)))"
                 " (br_if 0 (i32.ne (local.tee $i (i32.add @i #8)) (i32.sub @p @c))))"},
    {.name = "loop_around", .antelope = "(loop", .closing = "(br_if 0 (i32.lt_u (local.tee $rounds (i32.add @rounds #1)) (i32.add @c #2))))"},
};
// clang-format on

constexpr std::string_view antelope_imports = R"wat(
    (import "env" "memcpy" (func $memcpy (param i32 i32 i32) (result i32)))
    (import "env" "memmove" (func $memmove (param i32 i32 i32) (result i32)))
    (import "env" "memset" (func $memset (param i32 i32 i32) (result i32)))
    (import "env" "__multi3" (func $multi3 (param i32 i64 i64 i64 i64)))
    (import "env" "eosio_assert" (func $assert (param i32 i32))))wat";

// LLVM infers that the last three functions do not return, and inlines none of them before an `unreachable`.
constexpr std::string_view common_part = R"wat(
    (import "env" "observe" (func $observe (param i64)))
    (import "env" "endless" (func $endless))
    (import "env" "eosio_exit" (func $exit (param i32)))
    (memory 1)
    (data #0 "The first bytes of the memory, where a pointer that wraps will land. Some more to copy.")
    (data #65472 "And its last 64 bytes, which hold no zero, so that a store shows")
    (func $peek (param $p i32) (result i64) (i64.load16_u offset=6 @p))
    (func $fail (call $observe #1L) (unreachable))
    (func $leave (call $exit #0) (unreachable))
    (func $hang (local $i i32) (call $observe #2L) (loop (local.set $i (i32.add @i #2)) (watch) (br 0))))wat";

std::string expand(std::string_view shorthand, bool oracle) {
    static const std::pair<std::regex, const char*> rules[] = {
        {std::regex{R"(\(spin\))"}, "(watch) (br_if 0 (i32.ne (local.tee $$i (i32.add @i #2)) (i32.add @endless #6)))"},
        {std::regex{R"(\(keep (.*)\)$)"}, "(local.set $$sum (i64.add (i64.mul @sum #31L) $1))"},
        {std::regex{R"(#(-?\d+)L)"}, "(i64.const $1)"},
        {std::regex{R"(#(-?\d+))"}, "(i32.const $1)"},
        {std::regex{R"(@(\w+))"}, "(local.get $$$1)"},
    };
    static const std::regex watch{R"(\(watch\))"};
    std::string text{shorthand};
    for (const auto& [pattern, replacement] : rules) text = std::regex_replace(text, pattern, replacement);
    return std::regex_replace(text, watch,
                              oracle ? "(if (i32.gt_u (local.get $$i) (i32.const 8)) (then (call $$endless)))" : "");
}

}  // namespace

std::vector<Sequence> all_sequences(Semantics semantics) {
    constexpr std::size_t longest = 3;
    std::vector<Sequence> sequences(1);
    for (std::size_t i = 0; sequences[i].size() < longest; ++i) {
        for (const Statement& statement : statements) {
            if (statement.text(semantics).empty()) continue;
            Sequence longer = sequences[i];
            longer.push_back(&statement);
            sequences.push_back(std::move(longer));
        }
    }
    sequences.erase(sequences.begin());
    return sequences;
}

std::string describe(const Sequence& sequence) {
    std::string names;
    for (const Statement* statement : sequence) names.append(names.empty() ? "" : ", ").append(statement->name);
    return names;
}

bool mentions(const Sequence& sequence, Semantics semantics, std::string_view text) {
    return std::ranges::any_of(sequence, [&](const Statement* statement) {
        return statement->text(semantics).find(text) != text.npos || statement->closing.find(text) != text.npos;
    });
}

std::vector<std::byte> make_module(std::span<const Sequence> sequences, Semantics semantics, bool oracle) {
    std::vector<std::pair<std::string, std::string>> expanded;
    for (const Statement& statement : statements)
        expanded.emplace_back(expand(statement.text(semantics), oracle), expand(statement.closing, oracle));

    std::string text{semantics == Semantics::antelope ? antelope_imports : ""};
    text += expand(common_part, oracle);
    for (std::size_t i = 0; i < sequences.size(); ++i) {
        text += "(func (export \"" + std::to_string(i) +
                "\") (param $p i32) (param $c i32) (param $endless i32) (local $sum i64) (local $i i32)"
                " (local $rounds i32) (local.set $sum (i64.extend_i32_u (local.get $p))) (block $done";
        for (const Statement* statement : sequences[i]) text += expanded[statement - statements].first;
        for (auto statement = sequences[i].rbegin(); statement != sequences[i].rend(); ++statement)
            text += expanded[*statement - statements].second;
        text += ") (call $observe (local.get $sum)))\n";
    }
    return text::assemble(text);
}

}  // namespace oribi::enumeration
