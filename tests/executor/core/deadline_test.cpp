#include "tests/support/guest.hpp"

#include <csignal>
#include <thread>

namespace oribi::test {
namespace {

using namespace std::chrono_literals;

ORIBI_ENGINE_SUITE(deadlines);

auto after(std::chrono::microseconds time) { return std::chrono::steady_clock::now() + time; }

constexpr std::string_view loops = R"wat((module (import "env" "host" (func $host)) (memory 1)
  (func (export "spin") (call $host) (loop (br 0)))
  (func (export "call") (loop (call $host) (br 0)))
  (func (export "write") (local $at i32)
    (loop (i32.store8 (i32.and (local.tee $at (i32.add (local.get $at) (i32.const 997))) (i32.const 65535)) (i32.const 1))
          (br 0)))
  (func (export "resize")
    (loop (drop (memory.grow (i32.const 70))) (i32.store (i32.const 4000000) (i32.const 1))
          (drop (memory.grow (i32.const -70))) (br 0)))
  (func $tree (param i32)
    (if (local.get 0) (then (call $tree (i32.sub (local.get 0) (i32.const 1)))
                            (call $tree (i32.sub (local.get 0) (i32.const 1))))))
  (func (export "recurse") (call $tree (i32.const 200)))
  (func (export "answer") (result i32) (i32.const 42))))wat";

TEST_P(deadlines, a_flag_covers_an_interrupt_that_comes_before_its_run) {
    imports.define("env", "host", [] {});
    Guest guest = load(loops);
    std::atomic<bool> flag;
    guest.options.interrupted = &flag;
    for (int round = 0; round < 200; ++round) {
        flag = false;
        ASSERT_EQ(guest.call("answer"), returned(42));
        const std::jthread timer{[&] {
            flag = true;
            executor.interrupt();
        }};
        if (round % 2 == 0) std::this_thread::yield();
        ASSERT_EQ(guest.call("spin"), trapped(TrapKind::interrupted));
    }
}

TEST_P(deadlines, stop_every_kind_of_endless_work_and_leave_the_executor_usable) {
    imports.define("env", "host", [] {});
    Guest guest = load(loops);
    for (const char* name : {"spin", "call", "write", "resize", "recurse"}) {
        guest.options.deadline = after(2ms);
        EXPECT_EQ(guest.call(name), trapped(TrapKind::deadline)) << name;
        guest.options.deadline.reset();
        EXPECT_EQ(guest.call("answer"), returned(42));
    }
}

TEST_P(deadlines, one_that_has_passed_stops_the_run_before_it_starts) {
    imports.define("env", "host", [] { ADD_FAILURE() << "guest code ran"; });
    Guest guest = load(loops);
    guest.options.deadline = after(-1us);
    EXPECT_EQ(guest.call("spin"), trapped(TrapKind::deadline));
}

TEST_P(deadlines, stop_a_bulk_operation_and_a_host_call_that_polls) {
    imports.define("env", "host", [](Caller& caller) {
        for (;;) caller.poll();
    });
    Guest waiting = load(loops);
    waiting.options.deadline = after(2ms);
    EXPECT_EQ(waiting.call("spin"), trapped(TrapKind::deadline));

    Guest filling = load(R"wat((module (memory 65536)
      (func (export "f") (loop (memory.fill (i32.const 0) (i32.const 1) (i32.const -1)) (br 0)))))wat",
                         Rules::wasm2);
    filling.options.deadline = after(2ms);
    EXPECT_EQ(filling.call("f"), trapped(TrapKind::deadline));
}

TEST_P(deadlines, never_reach_a_later_action) {
    imports.define("env", "host", [] {});
    Guest hurried = load(loops), unhurried = load(loops);
    for (int round = 0; round < 3000; ++round) {
        hurried.options.deadline = after(std::chrono::microseconds{round % 40});
        (void)hurried.call(round % 8 == 0 ? "write" : "answer");
        ASSERT_EQ(unhurried.call("answer"), returned(42)) << round;
    }
}

TEST_P(deadlines, another_thread_can_interrupt_and_between_runs_that_does_nothing) {
    std::jthread interrupter;
    imports.define("env", "host", [&] { interrupter = std::jthread{[&] { executor.interrupt(); }}; });
    Guest guest = load(loops);
    EXPECT_EQ(guest.call("spin"), trapped(TrapKind::interrupted));
    interrupter.join();
    executor.interrupt();
    EXPECT_EQ(guest.call("answer"), returned(42));
}

TEST_P(deadlines, a_signal_handler_on_the_same_thread_can_interrupt) {
    static Executor* target = nullptr;
    target = &executor;
    const auto before = std::signal(SIGUSR1, [](int) { target->interrupt(); });  // NOLINT(bugprone-signal-handler)
    std::jthread sender;
    imports.define("env", "host", [&] {
        sender = std::jthread{[thread = ::pthread_self()] {
            std::this_thread::sleep_for(1ms);
            ::pthread_kill(thread, SIGUSR1);
        }};
    });
    EXPECT_EQ(load(loops).call("spin"), trapped(TrapKind::interrupted));
    sender.join();
    (void)std::signal(SIGUSR1, before);
}

TEST_P(deadlines, work_on_a_thread_that_blocks_signals) {
    imports.define("env", "host", [] {});
    Guest guest = load(loops);
    std::jthread{[&] {
        sigset_t all;
        ::sigfillset(&all);
        ::pthread_sigmask(SIG_SETMASK, &all, nullptr);
        guest.options.deadline = after(1ms);
        EXPECT_EQ(guest.call("spin"), trapped(TrapKind::deadline));
    }}.join();
}

TEST_P(deadlines, an_outer_one_stops_nested_runs_and_an_inner_one_stops_only_its_own) {
    imports.define("env", "host", [] {});
    Guest inner = load(loops);
    imports.define("env", "nest", [&] { EXPECT_EQ(inner.call("spin"), trapped(TrapKind::deadline)); });
    Guest outer = load(R"((module (import "env" "nest" (func $nest)) (func (export "f") (call $nest))))");
    outer.options.deadline = after(2ms);
    EXPECT_EQ(outer.call("f"), trapped(TrapKind::deadline));
    outer.options.deadline = after(1h);
    inner.options.deadline = after(2ms);
    EXPECT_EQ(outer.call("f"), returned());
}

TEST_P(deadlines, follow_an_executor_that_a_host_call_lends_to_another_thread) {
    imports.define("env", "host", [] {});
    Guest inner = load(loops);
    imports.define("env", "lend",
                   [&] { std::jthread{[&] { EXPECT_EQ(inner.call("spin"), trapped(TrapKind::deadline)); }}.join(); });
    Guest outer = load(R"((module (import "env" "lend" (func $lend)) (func (export "f") (call $lend) (loop (br 0)))))");
    outer.options.deadline = after(20ms);
    EXPECT_EQ(outer.call("f"), trapped(TrapKind::deadline));
}

}  // namespace
}  // namespace oribi::test
