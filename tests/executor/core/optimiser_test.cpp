// The edges of what Oribi's own passes assume.
#include "tests/support/guest.hpp"

#include <algorithm>

namespace oribi::test {
namespace {

ORIBI_ENGINE_SUITE(optimiser);

TEST_P(optimiser, a_field_wraps_unless_a_lower_one_is_sure_to_be_read) {
    int calls = 0;
    imports.define("env", "host", [&] { ++calls; });
    Guest guest = load(R"wat((module (import "env" "host" (func $host)) (memory 1) (data (i32.const 8) "\2a")
      (func $high (param i32) (result i32) (i32.load (i32.add (local.get 0) (i32.const 16))))
      (func (export "both") (param i32) (result i32) (i32.add (call $high (local.get 0)) (i32.load (local.get 0))))
      (func (export "maybe") (param i32 i32) (result i32)
        (call $high (local.get 0)) (if (local.get 1) (then (drop (i32.load (local.get 0))))))
      (func (export "call between") (param i32) (result i32)
        (call $high (local.get 0)) (call $host) (i32.add (i32.load (local.get 0))))
      (func (export "below") (param i32) (result i32)
        (i32.add (i32.load (local.get 0)) (i32.load offset=16 (i32.sub (local.get 0) (i32.const 8)))))))wat");
    EXPECT_EQ(guest.call("both", 8), returned(42));
    EXPECT_EQ(guest.call("both", -8), trapped(TrapKind::out_of_bounds));
    EXPECT_EQ(guest.call("maybe", -8, 0), returned(42));
    EXPECT_EQ(guest.call("maybe", -8, 1), trapped(TrapKind::out_of_bounds));
    EXPECT_EQ(guest.call("call between", -8), trapped(TrapKind::out_of_bounds));
    EXPECT_EQ(calls, 1);
    EXPECT_EQ(guest.call("below", 8), returned(42));
    EXPECT_EQ(guest.call("below", 0), trapped(TrapKind::out_of_bounds));
}

TEST_P(optimiser, a_field_wraps_in_a_memory_of_4_gib) {
    Guest guest = load(R"wat((module (memory 1) (data (i32.const 8) "\2a")
      (func (export "f") (param i32) (result i32) (drop (memory.grow (i32.const 65535)))
        (i32.add (i32.load (local.get 0)) (i32.load (i32.add (local.get 0) (i32.const 16)))))))wat");
    Executor unchecked{Engine{}};  // Checking a reset would read all of the memory.
    const Outcome outcome = unchecked.run(*guest.module.function("f"), {-8}, {.max_pages = 65536});
    EXPECT_EQ(outcome.results, std::vector<Value>{42});
    EXPECT_TRUE(outcome.interpreted);
}

TEST_P(optimiser, a_loop_that_is_vectorised_still_wraps_overlaps_and_traps) {
    for (const Rules rules : {Rules::antelope, Rules::wasm2}) {
        Guest guest = load(R"wat((module (memory 1)
          (func (export "count up") (param $to i32) (param $from i32) (param $n i32) (result i32) (local $i i32)
            (loop (i32.store8 (i32.add (local.get $to) (local.get $i))
                              (i32.add (i32.load8_u (i32.add (local.get $from) (local.get $i))) (i32.const 1)))
                  (br_if 0 (i32.ne (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n))))
            (i32.add (i32.mul (local.get $i) (i32.const 1000))
                     (i32.load8_u (i32.sub (i32.add (local.get $to) (local.get $i)) (i32.const 1)))))))wat",
                           rules);
        for (const int n : {1, 15, 16, 17, 200}) {
            EXPECT_EQ(guest.call("count up", 5000, 0, n), returned(1000 * n + 1));
            EXPECT_EQ(guest.call("count up", 1, 0, n), returned(1001 * n));
            EXPECT_EQ(guest.call("count up", 65536 - n, 0, n), returned(1000 * n + 1));
            EXPECT_EQ(guest.call("count up", 65537 - n, 0, n), trapped(TrapKind::out_of_bounds));
            EXPECT_EQ(guest.call("count up", 0, 65537 - n, n), trapped(TrapKind::out_of_bounds));
            EXPECT_EQ(guest.call("count up", -1, 0, n), trapped(TrapKind::out_of_bounds));
        }
        EXPECT_EQ(guest.call("count up", 0, 0, 0), trapped(TrapKind::out_of_bounds));
    }
}

TEST_P(optimiser, a_float_loop_that_is_rolled_and_vectorised_keeps_which_nan_comes_out) {
    // The second loop swaps the operands in its second half, so it must not be taken for two rounds of one loop.
    const auto loop = [](const std::string& name, const std::string& second) {
        return "(func (export \"" + name + R"wat(") (param $at i32) (result i64) (local $i i32)
          (memory.fill (i32.const 0) (i32.const 0xff) (i32.const 1024))
          (loop (i64.store offset=1024 (local.get $i) (i64.const 0x7ff0000000000001))
                (br_if 0 (i32.ne (local.tee $i (i32.add (local.get $i) (i32.const 8))) (i32.const 1024))))
          (local.set $i (i32.const 0))
          (loop (f64.store (local.get $i) (f64.add (f64.load offset=1024 (local.get $i)) (f64.load (local.get $i))))
                (f64.store offset=8 (local.get $i) (f64.add )wat" +
               second + R"wat())
                (br_if 0 (i32.ne (local.tee $i (i32.add (local.get $i) (i32.const 16))) (i32.const 1024))))
          (i64.load (local.get $at))))wat";
    };
    const std::string own = "(f64.load offset=8 (local.get $i))", other = "(f64.load offset=1032 (local.get $i))";
    Guest guest = load("(memory 1)" + loop("alike", other + own) + loop("swapped", own + other), Rules::wasm2);
    for (const int at : {0, 8, 512, 1008, 1016}) {
        EXPECT_EQ(guest.call("alike", at), returned(std::int64_t{0x7ff8'0000'0000'0001}));
        EXPECT_EQ(guest.call("swapped", at), returned(std::int64_t{at % 16 == 0 ? 0x7ff8'0000'0000'0001 : -1}));
    }
}

TEST_P(optimiser, a_sum_that_is_kept_in_a_register_is_still_seen_by_the_array_that_holds_it) {
    for (const Rules rules : {Rules::antelope, Rules::wasm2}) {
        Guest guest = load(R"wat((memory 1)
          (func (export "sum") (param $sum i32) (param $end i32) (result i32) (local $p i32)
            (loop (i32.store (local.get $p) (i32.const 1))
                  (br_if 0 (i32.ne (local.tee $p (i32.add (local.get $p) (i32.const 4))) (i32.const 404))))
            (local.set $p (i32.const 0))
            (loop (i32.store (local.get $sum) (i32.add (i32.load (local.get $sum)) (i32.load (local.get $p))))
                  (br_if 0 (i32.ne (local.tee $p (i32.add (local.get $p) (i32.const 4))) (local.get $end))))
            (i32.load (local.get $sum))))wat",
                           rules);
        EXPECT_EQ(guest.call("sum", 400, 400), returned(101));
        EXPECT_EQ(guest.call("sum", 396, 400), returned(200));
        EXPECT_EQ(guest.call("sum", 65532, 400), returned(100));
        EXPECT_EQ(guest.call("sum", 65533, 400), trapped(TrapKind::out_of_bounds));
        // The pointer steps over this end.
        EXPECT_EQ(guest.call("sum", 400, 402), trapped(TrapKind::out_of_bounds));
    }
}

TEST_P(optimiser, a_store_that_changes_one_byte_still_traps_at_its_full_width) {
    const auto wasm = wat(R"wat((module (memory 1)
      (func (export "after a store") (param $p i32)
        (i32.store8 (local.get $p) (i32.const 0))
        (i32.store offset=4 (local.get $p) (i32.or (i32.load offset=4 (local.get $p)) (i32.const 1))))
      (func (export "in a loop") (param $p i32) (local $i i32)
        (loop (i32.store8 (i32.const 0) (local.get $i))
              (i32.store offset=4 (local.get $p) (i32.xor (i32.load offset=4 (local.get $p)) (i32.const 1)))
              (br_if 0 (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $p)))))))wat");
    for (const bool optimise : {true, false}) {
        Guest guest{
            shared_engine().load(wasm, {}, {.rules = Rules::antelope, .strategy = GetParam(), .optimise = optimise}),
            executor, GetParam()};
        for (const char* name : {"after a store", "in a loop"}) {
            EXPECT_EQ(guest.call(name, 65528), returned()) << name;
            EXPECT_EQ(guest.call(name, 65529), trapped(TrapKind::out_of_bounds)) << name;
        }
    }
}

TEST_P(optimiser, a_call_that_does_not_return_may_still_succeed) {
    imports.define("env", "exit", [](Caller& caller) { caller.exit(7); });
    Guest guest = load(R"wat((module (import "env" "exit" (func $exit)) (memory 1)
      (func $leave (call $exit) (unreachable))
      (func (export "f") (param $p i32) (param $leaves i32) (result i32)
        (i32.store (i32.add (local.get $p) (i32.const 16)) (i32.const 1))
        (if (local.get $leaves) (then (call $leave) (unreachable)))
        (i32.load (local.get $p)))))wat");
    EXPECT_EQ(guest.run("f", {-8, 1}).exit_code, 7);
    EXPECT_EQ(guest.call("f", -8, 0), trapped(TrapKind::out_of_bounds));
}

TEST_P(optimiser, a_store_traps_before_a_loop_that_never_ends) {
    Guest guest = load(R"wat((module (memory 1)
      (func (export "before") (param $p i32) (param $n i32) (local $i i32)
        (i32.store (local.get $p) (i32.const 1))
        (loop (br_if 0 (i32.ne (local.tee $i (i32.add (local.get $i) (i32.const 2))) (local.get $n))))
        (i32.store (local.get $p) (i32.const 2)))
      (func (export "inside") (param $p i32) (param $n i32) (local $i i32)
        (loop (i32.store (local.get $p) (local.get $i))
              (br_if 0 (i32.ne (local.tee $i (i32.add (local.get $i) (i32.const 2))) (local.get $n)))))))wat");
    guest.options.deadline = std::chrono::steady_clock::now() + std::chrono::minutes{1};
    for (const char* name : {"before", "inside"}) {
        EXPECT_EQ(guest.call(name, 65532, 4), returned()) << name;
        EXPECT_EQ(guest.call(name, 65533, 1), trapped(TrapKind::out_of_bounds)) << name;
    }
}

TEST_P(optimiser, a_load_after_a_loop_that_never_ends_does_not_trap) {
    Guest guest = load(R"wat((module (memory 1)
      (func (export "f") (param $p i32) (param $n i32) (result i32) (local $i i32) (local $sum i32)
        (loop (local.set $i (i32.const 0))
              (loop (br_if 0 (i32.ne (local.tee $i (i32.add (local.get $i) (i32.const 2))) (local.get $n))))
              (local.set $sum (i32.add (i32.add (local.get $sum) (i32.const 1)) (i32.load (local.get $p))))
              (br_if 0 (i32.lt_u (local.get $sum) (local.get $n))))
        (local.get $sum))))wat");
    EXPECT_EQ(guest.call("f", 0, 4), returned(4));
    EXPECT_EQ(guest.call("f", 65536, 4), trapped(TrapKind::out_of_bounds));
    guest.options.deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds{20};
    EXPECT_EQ(guest.call("f", 65536, 1), trapped(TrapKind::deadline));
}

TEST_P(optimiser, a_store_to_a_page_that_a_loop_adds_is_undone) {
    Guest guest = load(R"wat((module (memory 1)
      (func (export "f") (param $p i32) (param $n i32) (result i32) (local $before i32)
        (loop (drop (memory.grow (i32.const 1)))
              (local.set $before (i32.or (local.get $before) (i32.load offset=4 (local.get $p))))
              (i32.store (local.get $p) (local.get $n))
              (br_if 0 (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
        (i32.store offset=4 (local.get $p) (i32.const 1))
        (local.get $before))))wat");
    for (int action = 0; action < 2; ++action) EXPECT_EQ(guest.call("f", 70000, 2), returned(0));
}

TEST(optimiser_listing, a_simple_loop_is_vectorised) {
    const auto wasm = wat(R"wat((module (memory 1)
      (func (export "sum") (param $p i32) (param $n i32) (result i32) (local $sum i32)
        (loop (local.set $sum (i32.add (local.get $sum) (i32.load (local.get $p))))
              (local.set $p (i32.add (local.get $p) (i32.const 4)))
              (br_if 0 (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
        (local.get $sum))))wat");
    for (const Rules rules : {Rules::antelope, Rules::wasm2})
        EXPECT_NE(shared_engine().listing(wasm, Listing::assembly, {}, {.rules = rules}).find("paddd"),
                  std::string::npos);
}

TEST_P(optimiser, a_load_behind_a_loop_that_never_ends_does_not_trap) {
    const std::string spin = "(i64.ne (local.tee $x (i64.mul (local.get $x) (i64.const 3))) (i64.const 0))";
    const std::string shapes[] = {
        "(br_if $again" + spin + ")",
        "(loop (br_if 0" + spin + "))",
        "(block (br_table 0 $again" + spin + "))",
        "(call $spin (local.get $x))",
    };
    for (const std::string& shape : shapes) {
        Guest guest = load("(memory 1) (func $spin (param $x i64) (loop (br_if 0" + spin + R"wat()))
          (func (export "f") (param $x i64) (param $n i32) (result i32) (local $sum i32)
            (loop $again)wat" +
                           shape + R"wat(
              (local.set $sum (i32.add (local.get $sum) (i32.load (i32.const 70000))))
              (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
            (local.get $sum)))wat");
        EXPECT_EQ(guest.call("f", std::int64_t{0}, 3), trapped(TrapKind::out_of_bounds)) << shape;
        guest.options.deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds{20};
        EXPECT_EQ(guest.call("f", std::int64_t{1}, 3), trapped(TrapKind::deadline)) << shape;
    }
}

TEST_P(optimiser, the_copy_of_a_loop_returns_though_its_function_does_not) {
    imports.define("env", "exit", [](Caller& caller, std::int32_t code) { caller.exit(code); });
    Guest guest = load(R"wat((import "env" "exit" (func $exit (param i32))) (memory 1)
      (func (export "f") (param $at i32) (param $end i32)
        (loop (i32.store8 (local.get $at) (i32.add (i32.load8_u (local.get $at)) (i32.const 5)))
              (br_if 0 (i32.ne (local.tee $at (i32.add (local.get $at) (i32.const 1))) (local.get $end))))
        (call $exit (i32.load8_u (i32.const 199)))
        unreachable))wat");
    EXPECT_EQ(guest.run("f", {0, 200}).exit_code, 5);
}

TEST_P(optimiser, a_trap_has_the_frames_of_the_functions_that_were_inlined) {
    for (const Rules rules : {Rules::antelope, Rules::wasm2}) {
        Guest guest = load(R"wat((memory 1)
          (func $a (param i32) (if (i32.eq (local.get 0) (i32.const 1)) (then unreachable)))
          (func $b (param i32) (if (i32.eq (local.get 0) (i32.const 2)) (then unreachable)))
          (func $get (param i32) (result i32) (i32.load (local.get 0)))
          (func $other (param i32) (result i32) (i32.load offset=4 (local.get 0)))
          (func (export "checks") (param i32) (call $a (local.get 0)) (call $b (local.get 0)))
          (func (export "sum") (param i32) (result i32) (i32.add (call $get (local.get 0)) (local.get 0)))
          (func (export "either") (param i32 i32) (result i32)
            (if (result i32) (local.get 1) (then (call $get (local.get 0))) (else (call $other (local.get 0))))))wat",
                           rules);
        const auto backtrace = [&](const char* name, std::initializer_list<Value> arguments) {
            const Trap trap = guest.run(name, arguments).trap.value();
            std::vector<std::uint32_t> functions(trap.backtrace.size());
            std::ranges::transform(trap.backtrace, functions.begin(), &StackFrame::function);
            return functions;
        };
        EXPECT_EQ(backtrace("checks", {1}), (std::vector{0U, 4U}));
        EXPECT_EQ(backtrace("checks", {2}), (std::vector{1U, 4U}));
        EXPECT_EQ(backtrace("sum", {70'000}), (std::vector{2U, 5U}));
        EXPECT_EQ(backtrace("either", {70'000, 1}), (std::vector{2U, 6U}));
        EXPECT_EQ(backtrace("either", {70'000, 0}), (std::vector{3U, 6U}));
    }
}

}  // namespace
}  // namespace oribi::test
