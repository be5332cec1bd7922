#include "tests/support/guest.hpp"

namespace oribi::test {
namespace {

ORIBI_ENGINE_SUITE(memory);

constexpr auto out_of_bounds = TrapKind::out_of_bounds;

TEST_P(memory, every_width_reaches_the_last_byte_and_no_further) {
    const std::pair<std::string, int> accesses[] = {
        {"(drop (i32.load8_s ADDRESS))", 1},
        {"(drop (i32.load16_u ADDRESS))", 2},
        {"(drop (i64.load32_s ADDRESS))", 4},
        {"(drop (f32.load ADDRESS))", 4},
        {"(drop (f64.load ADDRESS))", 8},
        {"(global.set 0 (i32.wrap_i64 (i64.load ADDRESS)))", 8},
        {"(global.set 0 (i32.and (i32.load ADDRESS) (i32.const 1)))", 4},
        {"(global.set 0 (i32.mul (i32.load ADDRESS) (i32.const 0)))", 4},
        {"(global.set 0 (i32.eq (i32.load8_u ADDRESS) (i32.const 256)))", 1},
        {"(global.set 0 (select (i32.const 1) (i32.load ADDRESS) (local.get 0)))", 4},
        {"(i32.store ADDRESS (i32.load ADDRESS))", 4},
        {"(i64.store ADDRESS (i64.or (i64.load ADDRESS) (i64.const 1)))", 8},
        {"(i32.store8 ADDRESS (i32.const 1))", 1},
        {"(i32.store16 ADDRESS (i32.const 1))", 2},
        {"(f64.store ADDRESS (f64.const 1))", 8},
    };
    std::string text = "(module (memory 2) (global (mut i32) (i32.const 0))";
    for (auto [code, width] : accesses) {
        text += "(func (export \"" + code + "\") (param i32 i32) (drop (memory.grow (local.get 1)))";
        for (std::size_t at = 0; (at = code.find("ADDRESS")) != std::string::npos;)
            code.replace(at, 7, "(local.get 0)");
        text += code + ')';
    }
    for (const Rules rules : {Rules::antelope, Rules::wasm2}) {
        Guest guest = load(text + ')', rules);
        for (const auto& [code, width] : accesses) {
            for (int growth = rules == Rules::antelope ? -1 : 0; growth <= 1; ++growth) {
                const int last = (2 + growth) * 65536 - width;
                EXPECT_EQ(guest.call(code, last, growth), returned()) << code << growth;
                EXPECT_EQ(guest.call(code, last + 1, growth), trapped(out_of_bounds)) << code << growth;
            }
        }
    }
}

TEST_P(memory, a_vector_load_traps_for_the_half_that_is_not_used) {
    constexpr std::string_view text = R"wat((module (memory 1)
      (func (export "widen") (param i32) (result v128) (i32x4.extend_low_i16x8_u (v128.load (local.get 0))))
      (func (export "multiply") (param i32) (result v128)
        (i64x2.extmul_low_i32x4_u (v128.const i64x2 3 5) (v128.load (local.get 0))))
      (func (export "convert") (param i32) (result v128) (f64x2.convert_low_i32x4_s (v128.load (local.get 0))))))wat";
    for (const bool optimise : {true, false}) {
        const Module module = shared_engine().load(wat(text), {}, {.strategy = GetParam(), .optimise = optimise});
        Guest guest{module, executor, GetParam(), {}};
        for (const char* name : {"widen", "multiply", "convert"}) {
            EXPECT_EQ(guest.call(name, 65520), returned(Value{ValueType::v128, {}})) << name;
            EXPECT_EQ(guest.call(name, 65521), trapped(out_of_bounds)) << name;
        }
    }
}

TEST_P(memory, addresses_wrap_in_arithmetic_but_not_with_the_static_offset) {
    Guest guest = load(R"wat((module (memory 1) (data (i32.const 4) "\2a")
      (func (export "add") (param i32) (result i32) (i32.load8_u (i32.add (local.get 0) (i32.const 8))))
      (func (export "shift") (param i32) (result i32) (i32.load8_u (i32.shl (local.get 0) (i32.const 2))))
      (func (export "offset") (param i32) (result i32) (i32.load8_u offset=8 (local.get 0)))
      (func (export "far") (param i32) (result i32) (i32.load8_u offset=0xffffffff (local.get 0)))
      (func (export "far store") (param i32) (i64.store offset=0x80000000 (local.get 0) (i64.const 1)))))wat");
    EXPECT_EQ(guest.call("add", -4), returned(42));
    EXPECT_EQ(guest.call("shift", 0x4000'0001), returned(42));
    EXPECT_EQ(guest.call("offset", -4), trapped(out_of_bounds));
    for (const unsigned address : {0U, 5U, 0x8000'0000U, 0xffff'ffffU}) {
        EXPECT_EQ(guest.call("far", address), trapped(out_of_bounds));
        EXPECT_EQ(guest.call("far store", address), trapped(out_of_bounds));
    }
}

TEST_P(memory, an_access_traps_before_the_call_or_grow_that_follows_it) {
    int calls = 0;
    imports.define("env", "host", [&] { ++calls; });
    Guest guest = load(R"wat((module (import "env" "host" (func $host)) (memory 1)
      (func (export "load, call") (param i32) (result i32) (i32.load (local.get 0)) (call $host))
      (func (export "call, load") (param i32) (drop (i32.load (i32.const 0))) (call $host) (drop (i32.load (local.get 0))))
      (func (export "store, grow") (param i32)
        (i32.store (local.get 0) (i32.const 1)) (drop (memory.grow (i32.const 1))) (i32.store (local.get 0) (i32.const 2)))
      (func $shrink (drop (memory.grow (i32.const -1))))
      (func (export "load, shrink, load") (param i32 i32)
        (drop (i32.load (local.get 0))) (if (local.get 1) (then (call $shrink))) (drop (i32.load (local.get 0))))))wat");
    EXPECT_EQ(guest.call("load, call", 65536), trapped(out_of_bounds));
    EXPECT_EQ(calls, 0);
    EXPECT_EQ(guest.call("call, load", 65536), trapped(out_of_bounds));
    EXPECT_EQ(calls, 1);
    EXPECT_EQ(guest.call("store, grow", 65536), trapped(out_of_bounds));
    EXPECT_EQ(guest.call("load, shrink, load", 8, 0), returned());
    EXPECT_EQ(guest.call("load, shrink, load", 8, 1), trapped(out_of_bounds));
}

TEST_P(memory, grow_obeys_the_declared_maximum_the_limit_and_the_semantics) {
    constexpr std::string_view text = R"wat((module (memory 2 600)
      (func (export "grow") (param i32) (result i32)
        (i32.add (i32.mul (memory.grow (local.get 0)) (i32.const 1000)) (memory.size)))))wat";
    Guest contract = load(text);
    EXPECT_EQ(contract.call("grow", 526), returned(2528));
    EXPECT_EQ(contract.call("grow", 527), returned(-998));
    EXPECT_EQ(contract.call("grow", -2), returned(2000));
    EXPECT_EQ(contract.call("grow", -3), returned(-998));
    contract.options.max_pages = 1000;
    EXPECT_EQ(contract.call("grow", 598), returned(2600));
    EXPECT_EQ(contract.call("grow", 599), returned(-998));
    contract.options.max_pages = 1;
    EXPECT_EQ(contract.call("grow", 0), trapped(TrapKind::memory_limit));
    EXPECT_EQ(load(text, Rules::wasm2).call("grow", -1), returned(-998));
}

TEST_P(memory, dropped_pages_come_back_as_zeros_and_the_data_returns_next_time) {
    Guest guest = load(R"wat((module (memory 2) (data (i32.const 100) "\07")
      (func (export "f") (param i32 i32) (result i32)
        (i32.store (i32.const 65534) (i32.const -1))
        (drop (memory.grow (i32.sub (i32.const 0) (local.get 0))))
        (drop (memory.grow (local.get 0)))
        (i32.load (local.get 1)))))wat");
    EXPECT_EQ(guest.call("f", 1, 65534), returned(0xffff));
    EXPECT_EQ(guest.call("f", 2, 100), returned(0));
    EXPECT_EQ(guest.call("f", 0, 100), returned(7));
}

// The shared engine also compares all of memory after every reset.
TEST_P(memory, nothing_of_one_action_is_visible_to_the_next) {
    imports.define("env", "scribble", [](std::span<std::byte> bytes) { std::ranges::fill(bytes, std::byte{0xee}); });
    Guest writer = load(R"wat((module (import "env" "scribble" (func $scribble (param i32 i32)))
      (memory 1) (data (i32.const 2000) "writer") (global $count (mut i32) (i32.const 0))
      (func $start (global.set $count (i32.add (global.get $count) (i32.const 1)))) (start $start)
      (func (export "write") (param $trap i32) (result i32) (local $at i32)
        (drop (memory.grow (i32.const 3)))
        (loop (i64.store offset=1021 (local.get $at) (i64.const -1))
              (br_if 0 (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 4999))) (i32.const 250000))))
        (i32.store (i32.add (i32.sub (local.get $trap) (i32.const 8)) (i32.const 16)) (i32.const -1))
        (call $scribble (i32.const 1990) (i32.const 70000))
        (drop (i32.load (i32.shl (local.get $trap) (i32.const 30))))
        (global.get $count))))wat");
    Guest reader = load(R"wat((module (memory 1) (data (i32.const 9000) "\01")
      (func (export "sum") (result i64) (local $at i32) (local $sum i64)
        (drop (memory.grow (i32.const 4)))
        (loop (local.set $sum (i64.add (local.get $sum) (i64.load (local.get $at))))
              (br_if 0 (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 8))) (i32.const 327680))))
        (local.get $sum))))wat");
    for (const int trap : {0, 0, 1, 1, 0}) {
        EXPECT_EQ(writer.call("write", trap), trap != 0 ? trapped(out_of_bounds) : returned(1));
        EXPECT_EQ(writer.call("write", trap), trap != 0 ? trapped(out_of_bounds) : returned(1));
        EXPECT_EQ(reader.call("sum"), returned(std::int64_t{1}));
    }
}

TEST_P(memory, a_segment_that_does_not_fit_fails_every_action) {
    EXPECT_EQ(load(R"((module (memory 0) (data (i32.const 0) "x") (func (export "f"))))").call("f"),
              trapped(out_of_bounds));
    EXPECT_EQ(load(R"((module (table 1 funcref) (elem (i32.const 1) 0) (func (export "f"))))").call("f"),
              trapped(TrapKind::table_out_of_bounds));
}

TEST_P(memory, a_byte_load_in_a_loop_sees_a_store_that_could_otherwise_leave_the_loop) {
    Guest guest = load(R"wat((module (memory 1)
      (func (export "sum") (param $p i32) (param $n i32) (result i32) (local $sum i32)
        (loop $again
          (i64.store offset=8 (local.get $p) (i64.const 0x0101010101010101))
          (local.set $sum (i32.add (local.get $sum) (i32.load8_u (i32.add (local.get $p) (local.get $n)))))
          (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
        (local.get $sum))))wat");
    EXPECT_EQ(guest.call("sum", 100, 20), returned(8));
}

}  // namespace
}  // namespace oribi::test
