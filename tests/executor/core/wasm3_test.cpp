// The edges of WebAssembly 3.0 that its test suite does not reach: limits, deadlines, the host, and mixed tiers.
#include "tests/executor/core/wasm3_fixture.hpp"

#include <gmock/gmock.h>

namespace oribi::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::Field;

class wasm3 : public StoreTest {
protected:
    wasm3() {
        const auto show = [](void* state, Caller& /*caller*/, Slot* cells) noexcept {
            *static_cast<Value*>(state) = {ValueType::exnref, *cells};
        };
        imports.define("env", "show", HostFunction{{{ValueType::exnref}, {}}, show, shown});
    }

    [[nodiscard]] Guest exceptions() { return {stored("exceptions"), executor, GetParam(), {}}; }

    std::shared_ptr<Value> shown = std::make_shared<Value>(0);
};
INSTANTIATE_TEST_SUITE_P(on, wasm3, testing::ValuesIn(every_strategy), testing::PrintToStringParamName());

TEST_P(wasm3, an_uncaught_exception_has_the_backtrace_of_its_throw) {
    const Trap trap = exceptions().run("uncaught").trap.value();
    EXPECT_EQ(trap.kind, TrapKind::uncaught_exception);
    EXPECT_EQ(trap.detail, "its tag is 0, exported as number");
    EXPECT_THAT(trap.backtrace, ElementsAre(Field(&StackFrame::name, "throw"), Field(&StackFrame::name, "declines"),
                                            Field(&StackFrame::name, "uncaught")));
}

TEST_P(wasm3, a_handler_catches_no_trap_no_exit_no_exception_of_the_host_and_no_deadline) {
    Guest guest = exceptions();
    EXPECT_EQ(guest.call("guard host"), returned(0));
    host = [](Caller& caller) { caller.trap(TrapKind::host); };
    EXPECT_EQ(guest.call("guard host"), trapped(TrapKind::host));
    host = [](Caller& caller) { caller.exit(3); };
    EXPECT_EQ(guest.run("guard host").exit_code, 3);
    host = [](Caller& /*caller*/) { throw std::domain_error{"from the host"}; };
    EXPECT_THROW(guest.call("guard host"), std::domain_error);
    for (int round = 0; round < 50; ++round) {
        guest.options.deadline = std::chrono::steady_clock::now() + 1ms;
        EXPECT_EQ(guest.call("spin"), trapped(TrapKind::deadline));
    }
}

// More come and go than the limit would allow at once.
TEST_P(wasm3, exceptions_live_as_long_as_anything_holds_them) {
    const Instance instance = instantiate(stored("exceptions"));
    options.max_heap_bytes = 100'000;
    const std::vector<Value> returned_earlier = call(instance, "make", {8});
    host = [&](Caller& /*caller*/) { call(instance, "churn", {20'000}); };
    EXPECT_THAT(call(instance, "hold", {60'000}), ElementsAre(1, 2, 3, 4, 5));
    EXPECT_THAT(call(instance, "open", {*shown}), ElementsAre(6));
    EXPECT_THAT(call(instance, "open", returned_earlier), ElementsAre(8));
}

TEST_P(wasm3, live_exceptions_have_a_limit) {
    Guest guest = exceptions();
    guest.options.max_heap_bytes = 16 * 10'000;
    EXPECT_EQ(guest.call("hoard", 9'999), returned(7));
    EXPECT_EQ(guest.call("hoard", 11'000), trapped(TrapKind::exception_limit));
}

TEST_P(wasm3, dead_exceptions_do_not_count_and_every_engine_meets_the_limit_at_the_same_one) {
    Guest guest{stored("chains"), executor, GetParam(), {}};
    int made = 0;
    host = [&](Caller& /*caller*/) { ++made; };
    guest.options.max_heap_bytes = 16 * 10'000;
    EXPECT_EQ(guest.call("drop", 3, 9'000), returned());
    made = 0;
    EXPECT_EQ(guest.call("drop", 1, 12'000), trapped(TrapKind::exception_limit));
    EXPECT_EQ(made, 10'000);
}

TEST_P(wasm3, an_exception_crosses_instances_in_any_tier) {
    for (const Strategy other : every_strategy) {
        store.publish("thrower", instantiate(stored("exceptions", other)));
        EXPECT_THAT(call(instantiate(stored("catcher")), "catch", {21}), ElementsAre(42));
    }
}

TEST_P(wasm3, the_host_passes_a_typed_reference_only_of_that_type) {
    const Instance first = instantiate(stored("references"));
    const Instance second = instantiate(stored("references"));
    const Value null{ValueType::funcref, {}};
    EXPECT_THAT(call(second, "call", call(first, "answer")), ElementsAre(42));
    EXPECT_THROW(call(second, "call", call(first, "other")), std::invalid_argument);
    EXPECT_THROW(call(second, "call", {null}), std::invalid_argument);
    EXPECT_EQ(second.call(executor, second.module().function("call or null").value(), {&null, 1}).trap.value().kind,
              TrapKind::null_reference);
}

TEST_P(wasm3, a_tail_call_takes_no_depth_may_pass_more_than_it_got_and_meets_a_deadline) {
    Guest guest = load(R"wat((module
      (func $few (export "few") (param i32 i64) (result i64)
        (if (i32.eqz (local.get 0)) (then (return (local.get 1))))
        (return_call $many (i32.const 1) (i32.const 2) (i32.const 3) (i32.const 4) (i32.const 5) (local.get 1) (local.get 0)))
      (func $many (param i32 i32 i32 i32 i32 i64 i32) (result i64)
        (return_call $few (i32.sub (local.get 6) (local.get 0)) (i64.add (local.get 5) (i64.extend_i32_u (local.get 4)))))
      (func $spin (export "spin") (return_call $spin))))wat",
                       Rules::wasm3);
    guest.options.max_call_depth = 1;
    EXPECT_EQ(guest.call("few", 1'000'000, std::int64_t{1}), returned(std::int64_t{5'000'001}));
    guest.options.deadline = std::chrono::steady_clock::now() + 5ms;
    EXPECT_EQ(guest.call("spin"), trapped(TrapKind::deadline));
}

TEST_P(wasm3, instances_may_tail_call_each_other_without_end) {
    const auto ping = wat(R"wat((module (table (export "table") 1 funcref)
      (func (export "ping") (param i32) (result i32)
        (if (i32.eqz (local.get 0)) (then (return (i32.const 7))))
        (return_call_indirect (param i32 i32) (result i32) (local.get 0) (i32.const 1) (i32.const 0)))))wat");
    const auto pong = wat(R"wat((module (import "a" "table" (table 1 funcref))
      (import "a" "ping" (func $ping (param i32) (result i32))) (elem (i32.const 0) $pong)
      (func $pong (param i32 i32) (result i32) (return_call $ping (i32.sub (local.get 0) (local.get 1))))
      (func (export "add") (param i32) (result i32) (i32.add (call $pong (local.get 0) (i32.const 0)) (i32.const 1)))))wat");
    for (const Strategy other : every_strategy) {
        const Instance first = instantiate(module_of(ping, other));
        store.publish("a", first);
        const Instance second = instantiate(module_of(pong, GetParam()));
        EXPECT_THAT(call(first, "ping", {100'000}), ElementsAre(7));
        EXPECT_THAT(call(second, "add", {100'000}), ElementsAre(8));
    }
}

TEST_P(wasm3, a_64_bit_memory_reaches_16_gib_and_no_address_wraps) {
    Guest guest = load(R"wat((module (memory i64 1)
      (func (export "grow") (param i64) (result i64) (memory.grow (local.get 0)))
      (func (export "poke") (param $pages i64) (param $at i64) (result i32)
        (drop (memory.grow (local.get $pages)))
        (i32.store offset=8 (local.get $at) (i32.const 5)) (i32.load offset=8 (local.get $at)))
      (func (export "far") (param $pages i64) (param $at i64) (result i32)
        (drop (memory.grow (local.get $pages))) (i32.load8_u offset=0xffffffff (local.get $at)))
      (func (export "fill") (param i64 i64) (memory.fill (local.get 0) (i32.const 0) (local.get 1)))))wat",
                       Rules::wasm3);
    constexpr std::int64_t most = 262'143, end = (most + 1) * page_size, none = 0;
    const Ending out_of_bounds = trapped(TrapKind::out_of_bounds);
    EXPECT_EQ(guest.call("grow", most), returned(std::int64_t{1}));
    for (const std::int64_t pages : {most + 1, std::int64_t{1} << 32, std::int64_t{-1}})
        EXPECT_EQ(guest.call("grow", pages), returned(std::int64_t{-1}));
    EXPECT_EQ(guest.call("poke", most, end - 12), returned(5));
    for (const std::int64_t at : {end - 11, end - 1, end, std::int64_t{-8}, std::int64_t{1} << 47})
        EXPECT_EQ(guest.call("poke", most, at), out_of_bounds);
    EXPECT_EQ(guest.call("poke", none, std::int64_t{1} << 32), out_of_bounds);
    EXPECT_EQ(guest.call("far", most, end - 0x1'0000'0000), returned(0));
    EXPECT_EQ(guest.call("far", most, end - 0xffff'ffff), out_of_bounds);
    EXPECT_EQ(guest.call("far", none, none - 0xffff'ffff), out_of_bounds);
    EXPECT_EQ(guest.call("fill", std::int64_t{16}, std::int64_t{-8}), out_of_bounds);
}

TEST_P(wasm3, the_page_limit_is_for_all_memories_together) {
    Guest guest = load(R"wat((module (memory 2) (memory $second 3)
      (func (export "grow") (param i32) (result i32) (memory.grow $second (local.get 0)))))wat",
                       Rules::wasm3);
    guest.options.max_pages = 6;
    EXPECT_EQ(guest.call("grow", 1), returned(3));
    EXPECT_EQ(guest.call("grow", 2), returned(-1));
    guest.options.max_pages = 4;
    EXPECT_EQ(guest.call("grow", 0), trapped(TrapKind::memory_limit));
}

TEST_P(wasm3, sizes_past_the_limits_are_refused_before_they_are_made) {
    const auto with = [&](const std::string& fields) { return load(fields + R"((func (export "f")))", Rules::wasm3); };
    EXPECT_EQ(with("(memory i64 262145)").call("f"), trapped(TrapKind::memory_limit));
    EXPECT_EQ(with("(memory i64 0x1000000000000)").call("f"), trapped(TrapKind::memory_limit));
    EXPECT_THROW(with("(table 0xffffffff funcref)").call("f"), ModuleError);
    std::string memories;
    for (int count = 0; count < 100; ++count) memories += "(memory 0)";
    EXPECT_EQ(with(memories).call("f"), returned());
    EXPECT_THROW((void)with(memories + "(memory 0)"), ModuleError);
}

// The exception in hand is thrown again after another was caught, and after every object has moved.
TEST_P(wasm3, the_legacy_try_catches_rethrows_and_delegates) {
    Guest guest = load(R"wat((module (tag $number (param i32)) (tag $other)
      (func $throw (param i32) (if (local.get 0) (then (throw $number (local.get 0)))) (throw $other))
      (func (export "rethrow") (param i32) (result i32)
        try (result i32)
          try local.get 0 call $throw
          catch_all
            try
              try i32.const 99 call $throw catch $number drop rethrow 0 end
            catch $number drop rethrow 1 end
          end
          i32.const -1
        catch $other i32.const -2
        catch $number end)
      (func (export "delegate") (param i32) (result i32)
        try (result i32)
          try (result i32)
            try local.get 0 call $throw delegate 1
            i32.const -1
          catch_all i32.const -3 end
        catch $number end)))wat",
                       Rules::wasm3);
    guest.options.collects_at_every_allocation = true;
    EXPECT_EQ(guest.call("rethrow", 5), returned(5));
    EXPECT_EQ(guest.call("rethrow", 0), returned(-2));
    EXPECT_EQ(guest.call("delegate", 6), returned(6));
    EXPECT_EQ(guest.call("delegate", 0), trapped(TrapKind::uncaught_exception));
}

TEST_P(wasm3, atomic_accesses_work_on_any_memory_and_must_be_aligned) {
    Guest guest = load(R"wat((module (memory 1) (data (i32.const 8) "\ff\01")
      (func (export "add") (param i32) (result i32 i32)
        (i32.atomic.rmw16.add_u offset=1 (local.get 0) (i32.const 0x10001)) (i32.atomic.load (i32.const 8)))
      (func (export "swap") (param i64) (result i64 i32)
        (i64.atomic.rmw8.cmpxchg_u (i32.const 8) (local.get 0) (i64.const 7)) (i32.load (i32.const 8)))
      (func (export "wait") (result i32) (memory.atomic.wait32 (i32.const 0) (i32.const 1) (i64.const 0)))))wat",
                       Rules::wasm3);
    EXPECT_EQ(guest.call("add", 7), returned(0x1ff, 0x200));
    EXPECT_EQ(guest.call("add", 8), trapped(TrapKind::unaligned_atomic));
    EXPECT_EQ(guest.call("add", 65535), trapped(TrapKind::out_of_bounds));
    EXPECT_EQ(guest.call("swap", std::int64_t{0x7ff}), returned(std::int64_t{0xff}, 0x107));
    EXPECT_EQ(guest.call("swap", std::int64_t{0xfe}), returned(std::int64_t{0xff}, 0x1ff));
    EXPECT_EQ(guest.call("wait"), trapped(TrapKind::invalid_wait));
}

TEST_P(wasm3, a_wait_ends_at_its_timeout_or_the_deadline_and_an_endless_one_traps) {
    Guest guest = load(R"wat((module (memory 1 1 shared)
      (func (export "wait") (param i64 i64) (result i32) (memory.atomic.wait64 (i32.const 8) (local.get 0) (local.get 1)))))wat",
                       Rules::wasm3);
    constexpr std::int64_t zero = 0, one = 1;
    EXPECT_EQ(guest.call("wait", one << 32, -one), returned(1));
    EXPECT_EQ(guest.call("wait", zero, 1000 * one), returned(2));
    EXPECT_EQ(guest.call("wait", zero, -one), trapped(TrapKind::invalid_wait));
    guest.options.deadline = std::chrono::steady_clock::now() + 5ms;
    EXPECT_EQ(guest.call("wait", zero, std::numeric_limits<std::int64_t>::max()), trapped(TrapKind::deadline));
}

TEST_P(wasm3, a_module_that_starts_threads_is_refused_by_name) {
    const Module module = module_of(wat(R"wat((module (import "env" "memory" (memory 1 1 shared))
      (import "wasi" "thread-spawn" (func (param i32) (result i32)))))wat"));
    EXPECT_THAT([&] { (void)instantiate(module); },
                testing::ThrowsMessage<ModuleError>(testing::HasSubstr("it starts threads")));
}

}  // namespace
}  // namespace oribi::test
