// What a stranger's module can cost its host: time to compile, stack and tables.
#include "tests/support/guest.hpp"

#include <gmock/gmock.h>

#include <thread>

namespace oribi::test {
namespace {

using namespace std::literals;

std::string repeated(int count, std::string_view text) {
    std::string all;
    for (; count > 0; --count) all += text;
    return all;
}

/// The tiers that make a function's code on its first call.
struct first_calls : testing::TestWithParam<Strategy> {
    /// `f` returns 7 at once, but has much code after that. `g` calls it.
    static Module large_module() {
        static const auto wasm =
            wat(R"((import "env" "host" (func $host)) (func (export "g") (result i32) (call $host) (call $f))
                   (func $f (export "f") (result i32) (br_if 0 (i32.const 7) (i32.const 1)))" +
                repeated(50'000, " f64.convert_i32_u i32.trunc_f64_u") + ")");
        Imports imports;
        imports.define("env", "host", [] {});
        return shared_engine().load(wasm, imports, {.rules = Rules::antelope, .strategy = GetParam()});
    }

    /// How often a run was stopped while it compiled, before one ended well.
    static int stops_until_it_runs(const Module& module) {
        Executor executor{shared_engine()};
        for (int stops = 0;;) {
            const Outcome outcome =
                executor.run(module.function("g").value(), {}, {.deadline = std::chrono::steady_clock::now() + 200us});
            if (outcome.ok()) {
                EXPECT_EQ(outcome.results, std::vector{Value{7}});
                return stops;
            }
            EXPECT_EQ(outcome.trap->kind, TrapKind::deadline);
            if (outcome.trap->detail == "its code was still being compiled") ++stops;
        }
    }
};
INSTANTIATE_TEST_SUITE_P(on, first_calls, testing::Values(Strategy::baseline, Strategy::interpreter),
                         testing::PrintToStringParamName());

TEST_P(first_calls, a_deadline_stops_the_compiler_and_the_next_run_goes_on) {
    // On a busy machine the signal may come too late for a module, but not for all of them.
    int stops = 0;
    for (int attempt = 0; attempt < 200 && stops == 0; ++attempt) stops = stops_until_it_runs(large_module());
    EXPECT_GT(stops, 0);
}

TEST_P(first_calls, preparing_goes_on_where_it_stopped_and_on_any_thread) {
    const Module module = large_module();
    int turns = 0;
    for (bool done = false; !done; ++turns) std::jthread{[&] { done = module.prepare(0s); }}.join();
    EXPECT_GT(turns, 20);
    EXPECT_TRUE(module.prepare(0s));
    EXPECT_EQ(stops_until_it_runs(module), 0);
}

TEST_P(first_calls, threads_share_a_function_that_is_half_compiled) {
    const Module module = large_module();
    EXPECT_FALSE(module.prepare(0s));
    std::array<std::jthread, 3> threads;
    for (std::jthread& thread : threads)
        thread = std::jthread{[&] {
            while (!module.prepare(0s)) std::this_thread::yield();
            EXPECT_EQ(Executor{shared_engine()}.run(module.function("f").value()).results, std::vector{Value{7}});
        }};
}

ORIBI_ENGINE_SUITE(costs);

TEST_P(costs, what_a_contract_never_calls_does_not_size_its_stack) {
    const std::string params = "(param" + repeated(100'000, " i64") + ")";
    Guest guest = load("(type (func " + params + " (result i32))) (func " + params +
                       R"() (func (export "f") (result i32) (i32.const 1)))");
    // At this depth, room for those parameters in every frame would be more than all of the address space.
    guest.options.max_call_depth = 200'000'000;
    EXPECT_EQ(guest.call("f"), returned(1));
}

/// A function with a frame of some 8 KB, which goes on to `step` after every value is loaded and before any is used.
std::string wide_recursion(const std::string& step) {
    std::string loads, sums;
    for (int i = 0; i < 1000; ++i) {
        loads += "(i64.load offset=" + std::to_string(8 * i) + " (i32.const 0))";
        sums += " i64.add";
    }
    return R"((import "env" "host" (func $host)) (memory 1) (func $f (export "f") (result i64))" + loads + step +
           "(call $f)" + sums + ")";
}

TEST_P(costs, a_guest_that_uses_up_its_stack_traps_and_leaves_the_host_its_share) {
    imports.define("env", "host", [] {
        auto* const far_down = static_cast<volatile char*>(__builtin_frame_address(0)) - (7 << 20);
        *far_down = 1;
    });
    for (const char* step : {"", "(call $host)", "(drop (memory.grow (i32.const 0)))"}) {
        Guest guest = load(wide_recursion(step), Rules::wasm2);
        guest.options.max_call_depth = 500'000;
        EXPECT_EQ(guest.call("f"), trapped(TrapKind::call_depth)) << step;
    }
}

TEST_P(costs, instances_that_call_each_other_without_end_trap) {
    const std::string type = "(type $wide (func (param" + repeated(1000, " i64") + ")))";
    const auto call = [&](int element) {
        return "(call_indirect (type $wide)" + repeated(1000, "(i64.const 1)") + "(i32.const " +
               std::to_string(element) + "))";
    };
    const Store store;
    const auto instantiate = [&](const std::string& text) {
        return store.instantiate(executor, load(type + text, Rules::wasm2).module).instance.value();
    };
    const Instance first = instantiate(R"((table (export "table") 2 funcref) (elem (i32.const 0) $f)
        (func $f (type $wide))" + call(1) +
                                       R"() (func (export "go"))" + call(0) + ")");
    store.publish("first", first);
    instantiate(R"((import "first" "table" (table 2 funcref)) (elem (i32.const 1) $g) (func $g (type $wide))" +
                call(0) + ")");
    // The first limit is reached before the end of the stack, and the second is not.
    for (const std::uint32_t depth : {5'000, 500'000})
        EXPECT_EQ(first.call(executor, first.module().function("go").value(), {}, {.max_call_depth = depth})
                      .trap.value()
                      .kind,
                  TrapKind::call_depth);
}

TEST_P(costs, the_limit_on_elements_is_for_all_the_tables_of_their_owner) {
    const Store store;
    const Instance owner = store
                               .instantiate(executor, load(R"wat(
        (table $a (export "a") 0 funcref) (table $b 4000000 funcref)
        (func (export "grow") (param i32) (result i32) (table.grow $b (ref.null func) (local.get 0))))wat",
                                                           Rules::wasm2)
                                                          .module)
                               .instance.value();
    store.publish("owner", owner);
    const Instance user = store
                              .instantiate(executor, load(R"wat((import "owner" "a" (table $a 0 funcref))
        (func (export "grow") (param i32) (result i32) (table.grow $a (ref.null func) (local.get 0))))wat",
                                                          Rules::wasm2)
                                                         .module)
                              .instance.value();
    const auto grow = [&](const Instance& instance, Value count) {
        return instance.call(executor, instance.module().function("grow").value(), {&count, 1}).results.at(0);
    };
    EXPECT_EQ(grow(user, 6'000'001), Value{-1});
    EXPECT_EQ(grow(user, 5'999'999), Value{0});
    EXPECT_EQ(grow(owner, 2), Value{-1});
    EXPECT_EQ(grow(owner, 1), Value{4'000'000});
    EXPECT_EQ(grow(user, 1), Value{-1});
}

TEST_P(costs, code_after_the_end_of_a_function_is_admitted_by_the_legacy_rules_and_never_runs) {
    // One function, whose `end` is followed by `block unreachable end`.
    constexpr auto binary = "\0asm\1\0\0\0\1\4\1\x60\0\0\3\2\1\0\x0a\x08\1\6\0\x0b\2\x40\0\x0b"sv;
    const Bytes wasm = std::as_bytes(std::span{binary});
    EXPECT_NO_THROW(validate(wasm, Rules::antelope_legacy));
    for (const Rules rules : {Rules::antelope_legacy, Rules::antelope_legacy_producer, Rules::antelope_deployed})
        EXPECT_THAT([&] { (void)shared_engine().load(wasm, {}, {.rules = rules, .strategy = GetParam()}); },
                    testing::ThrowsMessage<ModuleError>(testing::HasSubstr("code after the end")));
}

TEST(module_costs, exports_share_their_type) {
    const ModuleInfo info = validate(wat(R"((func (export "a") (export "b") (param i32)))"), Rules::antelope);
    EXPECT_EQ(&info.exports.at(0).type, &info.exports.at(1).type);
}

TEST(module_costs, values_out_of_all_proportion_to_the_size_are_refused) {
    const auto calls = [](int count) {
        const std::string wide = repeated(1000, " i32");
        return wat("(func $f (param" + wide + ") (result" + wide + ") unreachable" + repeated(count, " call $f") + ")");
    };
    EXPECT_NO_THROW(validate(calls(2000), Rules::wasm2));
    EXPECT_THAT([&] { validate(calls(2200), Rules::wasm2); },
                testing::ThrowsMessage<ModuleError>(testing::HasSubstr("values that calls, blocks and branches pass")));
}

}  // namespace
}  // namespace oribi::test
