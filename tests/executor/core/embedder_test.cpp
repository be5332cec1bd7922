// What a program that embeds the executor can count on: nesting, its own threads, signals and registers.
#include "memory/gs.hpp"
#include "tests/support/guest.hpp"

#include <sys/mman.h>
#include <xmmintrin.h>

#include <csignal>
#include <thread>

namespace oribi::test {
namespace {

ORIBI_ENGINE_SUITE(embedder);

/// Keeps its argument in a new page while it calls the host through the table, and adds it to what the host returns.
constexpr std::string_view keeper = R"wat((module (import "env" "host" (func $host (param i32) (result i32)))
  (memory 1) (table 1 funcref) (elem (i32.const 0) $host) (global $kept (mut i32) (i32.const 0))
  (func (export "f") (param i32) (result i32)
    (drop (memory.grow (i32.const 1)))
    (global.set $kept (local.get 0))
    (i32.store (i32.const 70000) (local.get 0))
    (call_indirect (param i32) (result i32) (local.get 0) (i32.const 0))
    (if (i32.ne (global.get $kept) (local.get 0)) (then unreachable))
    (i32.add (i32.load (i32.const 70000))))
  (func (export "trap") (drop (i32.load (i32.const -1))))))wat";

TEST_P(embedder, each_level_of_nesting_has_its_own_memory_and_traps) {
    for (const Rules rules : {Rules::antelope, Rules::wasm2}) {
        std::optional<Guest> guest;
        imports.define("env", "host", [&](int level) {
            EXPECT_EQ(guest->call("trap"), trapped(TrapKind::out_of_bounds));
            return level == 1 ? 0 : guest->call("f", level - 1).results.at(0).as<int>();
        });
        guest.emplace(load(keeper, rules));
        EXPECT_EQ(guest->call("f", 20), returned(210));
    }
}

TEST_P(embedder, an_exception_passes_through_every_level) {
    std::optional<Guest> guest;
    imports.define("env", "host", [&](int level) {
        if (level == 1) throw std::range_error{"from the bottom"};
        return guest->call("f", level - 1).results.at(0).as<int>();
    });
    guest.emplace(load(keeper));
    EXPECT_THROW(guest->call("f", 16), std::range_error);
}

TEST_P(embedder, a_thread_started_in_a_host_call_can_run_guests_of_its_own) {
    std::optional<Guest> guest;
    imports.define("env", "host", [&](int level) {
        int result = 0;
        if (level == 1) return result;
        std::jthread{[&] {
            Executor its_own{shared_engine()};
            EXPECT_FALSE(its_own.run(guest->module.function("trap").value()).ok());
            result = its_own.run(guest->module.function("f").value(), {level - 1}).results.at(0).as<int>();
        }}.join();
        return result;
    });
    guest.emplace(load(keeper));
    EXPECT_EQ(guest->call("f", 3), returned(6));
}

TEST_P(embedder, threads_share_a_module) {
    imports.define("env", "host", [](int value) { return value; });
    const Function function = load(keeper).module.function("f").value();
    std::array<std::jthread, 4> threads;
    for (int id = 0; std::jthread& thread : threads) {
        thread = std::jthread{[&, id = id++] {
            Executor its_own{shared_engine()};
            for (int i = id; i < 2000; i += 4) ASSERT_EQ(its_own.run(function, {i}).results.at(0), Value{2 * i});
        }};
    }
}

TEST_P(embedder, its_gs_base_and_mxcsr_survive_and_do_not_reach_the_guest) {
    Guest guest = load(R"wat((module (memory 1)
      (func (export "divide") (param f32 f32) (result f32) (f32.div (local.get 0) (local.get 1)))
      (func (export "trap") (drop (i32.load (i32.const -1))))))wat");
    const memory::Gs& gs = memory::Gs::get();
    const void* const gs_before = gs.base();
    const unsigned mxcsr_before = _mm_getcsr();
    constexpr unsigned flush_and_truncate = 0xffc0;
    gs.set_base(&guest);
    _mm_setcsr(flush_and_truncate);
    const Ending third = guest.call("divide", 1.0F, 3.0F), tiny = guest.call("divide", 0x1p-140F, 2.0F);
    const Ending trap = guest.call("trap");
    const unsigned mxcsr = _mm_getcsr();
    _mm_setcsr(mxcsr_before);
    EXPECT_EQ(gs.base(), &guest);
    gs.set_base(gs_before);
    EXPECT_EQ(mxcsr, flush_and_truncate);
    EXPECT_EQ(third, returned(0x1.555556p-2F));
    EXPECT_EQ(tiny, returned(0x1p-141F));
    EXPECT_EQ(trap, trapped(TrapKind::out_of_bounds));
}

TEST_P(embedder, a_module_that_is_dropped_during_its_run_stays_mapped) {
    std::optional<Function> function;
    imports.define("env", "host", [&](int) {
        function.reset();
        return 1;
    });
    function = load(keeper).module.function("f");
    EXPECT_EQ(executor.run(*function, {5}).results.at(0), Value{6});
}

/// Makes a guest fault, which is a trap, and then its host function, which is none of Oribi's business.
void fault_in_a_host_function() {
    Imports imports;
    imports.define("env", "host", [](int) {
        return *static_cast<volatile int*>(::mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    });
    const Module module =
        shared_engine().load(wat(keeper), imports, {.rules = Rules::antelope, .strategy = Strategy::aot});
    Executor executor{shared_engine()};
    if (!executor.run(module.function("trap").value()).ok()) executor.run(module.function("f").value(), {1});
}

TEST(signals, a_fault_outside_guest_memory_goes_to_the_earlier_handler_or_kills) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const auto with_handler = [](void (*handler)(int)) {
        (void)std::signal(SIGSEGV, handler);
        fault_in_a_host_function();
    };
    EXPECT_EXIT(with_handler([](int) { std::_Exit(42); }), testing::ExitedWithCode(42), "");
    EXPECT_EXIT(with_handler(SIG_DFL), testing::KilledBySignal(SIGSEGV), "");
}

TEST(executors, hundreds_can_each_grow_page_by_page_to_the_limit) {
    const Engine engine{{.strategy = Strategy::aot, .compiler = ORIBI_BIN_DIR "/oribi-compile"}};
    const Module module = engine.load(wat(R"wat((module (memory 1)
      (func (export "f") (result i32)
        (i32.store (i32.const 8) (i32.const 7))
        (loop (br_if 0 (i32.ge_s (memory.grow (i32.const 1)) (i32.const 0))))
        (i32.store (i32.const 34603004) (memory.size))
        (i32.add (i32.load (i32.const 8)) (i32.load (i32.const 34603004))))))wat"),
                                      {}, {.rules = Rules::antelope});
    // More than the process has mirrors for.
    std::vector<Executor> executors;
    while (executors.size() < 400)
        ASSERT_EQ(executors.emplace_back(engine).run(module.function("f").value()).results.at(0), Value{535});
}

}  // namespace
}  // namespace oribi::test
