// Kinds of fault that other runtimes have shipped. docs/security.md lists those that are tested elsewhere.
#include "tests/support/guest.hpp"

namespace oribi::test {
namespace {

using namespace std::chrono_literals;

ORIBI_ENGINE_SUITE(faults);

TEST_P(faults, an_address_with_its_top_bit_set_stays_unsigned_through_a_spill) {
    // More values than there are registers live across a call. One comes from a host that leaves its high half dirty.
    const auto dirty = [](void* /*state*/, Caller& /*caller*/, Slot* elements) noexcept {
        elements->low |= ~0ULL << 32;
    };
    imports.define("env", "dirty", HostFunction{{{ValueType::i32}, {ValueType::i32}}, dirty});
    std::string locals;
    std::string before;
    std::string after;
    for (int i = 1; i <= 20; ++i) {
        const std::string local = std::to_string(i);
        locals += " i32";
        before += "(local.set " + local + " (call $dirty (i32.shr_s (local.get 0) (i32.const " + local + "))))";
        after += "(i32.add (i32.load8_u offset=40 (local.get " + local + ")))";
    }
    const std::string text = R"((module (import "env" "dirty" (func $dirty (param i32) (result i32)))
        (memory 1) (data (i32.const 40) "\01") (func (export "f") (param i32) (result i32) (local)" +
                             locals + ')' + before + "(i32.const 0)" + after + "))";
    for (const Rules rules : {Rules::antelope, Rules::wasm2}) {
        Guest guest = load(text, rules);
        EXPECT_EQ(guest.call("f", 1), returned(20));
        for (const int address : {-1, -2, -80, INT32_MIN})
            EXPECT_EQ(guest.call("f", address), trapped(TrapKind::out_of_bounds)) << address;
    }
}

TEST_P(faults, a_caller_reads_its_own_memory_after_an_indirect_host_call_moved_gs) {
    Guest other = load(R"wat((module (memory 1) (data (i32.const 0) "\09")
      (func (export "f") (param i32) (drop (memory.grow (i32.const 2))) (drop (i32.load (local.get 0))))))wat");
    imports.define("env", "nest", [&](int address) { EXPECT_EQ(other.run("f", {address}).ok(), address == 0); });
    for (const Rules rules : {Rules::antelope, Rules::wasm2}) {
        Guest guest = load(R"wat((module (import "env" "nest" (func $nest (param i32)))
          (memory 1) (data (i32.const 0) "\07") (table 1 funcref) (elem (i32.const 0) $nest)
          (func (export "f") (param $element i32) (param $address i32) (result i32)
            (drop (memory.grow (i32.const 1))) (i32.store8 (i32.const 70000) (i32.const 30))
            (call_indirect (param i32) (local.get $address) (local.get $element))
            (i32.add (i32.load8_u (i32.const 0)) (i32.load8_u (i32.const 70000))))))wat",
                           rules);
        for (const int address : {0, -1}) EXPECT_EQ(guest.call("f", 0, address), returned(37));
    }
}

TEST_P(faults, no_byte_survives_a_deadline_wherever_it_lands) {
    imports.define("env", "fill", [](std::span<std::byte> bytes) { std::ranges::fill(bytes, std::byte{0xee}); });
    Guest writer = load(R"wat((module (import "env" "fill" (func $fill (param i32 i32))) (memory 1)
      (func (export "f") (local $at i32)
        (loop (drop (memory.grow (i32.const 2)))
              (local.set $at (i32.const 0))
              (loop (i32.store (local.get $at) (local.get $at))
                    (br_if 0 (i32.ne (local.tee $at (i32.add (local.get $at) (i32.const 4))) (i32.const 140000))))
              (call $fill (i32.const 150000) (i32.const 30000))
              (drop (memory.grow (i32.const -2)))
              (br 0)))))wat");
    Guest reader = load(R"wat((module (memory 3)
      (func (export "any") (result i64) (local $at i32) (local $bits i64)
        (loop (local.set $bits (i64.or (local.get $bits) (i64.load (local.get $at))))
              (br_if 0 (i32.ne (local.tee $at (i32.add (local.get $at) (i32.const 8))) (i32.const 196608))))
        (local.get $bits))))wat");
    for (int round = 0; round < 100; ++round) {
        writer.options.deadline = std::chrono::steady_clock::now() + 100us + round * 3us;
        ASSERT_EQ(writer.call("f"), trapped(TrapKind::deadline));
        ASSERT_EQ(reader.call("any"), returned(std::int64_t{0})) << round;
    }
}

TEST_P(faults, one_enormous_function_runs) {
    constexpr int calls = 4000;
    std::string body;
    for (int i = 0; i < calls; ++i) body += "(call $step (i32.const " + std::to_string(4 * i) + "))";
    Guest guest = load(R"wat((module (memory 1)
      (func $step (param i32 i32) (result i32)
        (if (i32.load (local.get 1)) (then unreachable))
        (i32.store (local.get 1) (local.get 0)) (i32.add (local.get 0) (i32.const 1)))
      (func (export "f") (param i32) (result i32) (local.get 0))wat" +
                       body + "))");
    EXPECT_EQ(guest.call("f", 5), returned(5 + calls));
}

}  // namespace
}  // namespace oribi::test
