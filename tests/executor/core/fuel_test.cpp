#include "tests/support/guest.hpp"

#include <oribi/profiler.hpp>

namespace oribi::test {
namespace {

struct fuel : testing::TestWithParam<Strategy> {
    Guest load(std::string_view text, Rules rules = Rules::wasm3) {
        const Module module = engine.load(wat(text), imports, {.rules = rules, .strategy = GetParam()});
        return {module, executor, GetParam(), {}};
    }

    Engine engine{{.compiler = ORIBI_BIN_DIR "/oribi-compile", .self_check = true, .metered = true}};
    Executor executor{engine};
    Imports imports;
};

INSTANTIATE_TEST_SUITE_P(on, fuel, testing::Values(Strategy::aot, Strategy::baseline, Strategy::interpreter),
                         testing::PrintToStringParamName());

// A round is seven instructions: the call, and six that count down.
constexpr std::string_view countdown = R"((import "env" "tick" (func $tick))
    (func $count (export "count") (param i32)
      (loop (call $tick) (nop) (local.set 0 (i32.sub (local.get 0) (i32.const 1))) (br_if 0 (local.get 0)))))";

TEST_P(fuel, counts_instructions_and_the_prices_of_host_functions) {
    imports.define("env", "tick", [] {});
    EXPECT_EQ(load(countdown).run("count", {Value{100}}).fuel, 700);
    imports.set_price("env", "tick", {10});
    EXPECT_EQ(load(countdown).run("count", {Value{100}}).fuel, 1700);
}

TEST_P(fuel, a_limit_that_is_one_short_traps_before_the_last_host_call) {
    int ticks = 0;
    imports.define("env", "tick", [&] { ++ticks; });
    Guest guest = load(countdown);
    guest.options.fuel = 700;
    EXPECT_EQ(guest.call("count", 100), returned());
    guest.options.fuel = 699;
    ticks = 0;
    const Outcome outcome = guest.run("count", {Value{100}});
    EXPECT_EQ(outcome.trap.value().kind, TrapKind::out_of_fuel);
    EXPECT_EQ(outcome.fuel, 699);
    EXPECT_EQ(ticks, 99);
}

TEST_P(fuel, a_trap_has_used_what_the_last_test_found_and_a_return_is_tested_too) {
    Guest guest = load(R"((memory 1) (func (export "leaf") (drop (i32.const 0)))
        (func (export "walk") (local i32)
          (loop (drop (i32.load (local.get 0))) (block (br_if 0 (i32.eqz (local.get 0))) (drop (i32.load offset=8 (local.get 0))))
                (local.set 0 (i32.add (local.get 0) (i32.const 65528))) (br 0))))",
                       Rules::antelope);
    const Outcome outcome = guest.run("walk");
    EXPECT_EQ(outcome.trap.value().kind, TrapKind::out_of_bounds);
    EXPECT_EQ(outcome.fuel, 6 + 5 + 6);
    guest.options.fuel = 1;
    EXPECT_EQ(guest.call("leaf"), trapped(TrapKind::out_of_fuel));
}

TEST_P(fuel, a_loop_that_can_be_vectorised_stops_at_the_same_round) {
    const Module module = load(R"((memory (export "memory") 1) (func (export "fill") (param i32) (local i32)
        (loop (i32.store8 (local.get 1) (i32.const 1))
              (br_if 0 (i32.ne (local.tee 1 (i32.add (local.get 1) (i32.const 1))) (local.get 0)))))
        (func (export "byte") (param i32) (result i32) (i32.load8_u (local.get 0))))")
                              .module;
    for (const std::uint64_t limit : {9'999, 10'000}) {
        Store store;
        Instance instance = store.instantiate(executor, module).instance.value();
        const Outcome outcome =
            instance.call(executor, module.function("fill").value(), std::array{Value{1000}}, {.fuel = limit});
        EXPECT_EQ(outcome.fuel, limit);
        EXPECT_EQ(outcome.ok(), limit == 10'000);
        for (const int at : {998, 999})
            EXPECT_EQ(instance.call(executor, module.function("byte").value(), std::array{Value{at}}).results.at(0),
                      Value{at == 998 || outcome.ok() ? 1 : 0});
    }
}

TEST_P(fuel, stops_every_kind_of_endless_work) {
    Guest guest = load(R"((func (export "spin") (loop (br 0))) (func $again (export "tail") (return_call $again))
        (func (export "table") (loop (br_table 0 0 (i32.const 1)))))");
    for (const std::uint64_t limit : {0, 1, 10'000}) {
        guest.options.fuel = limit;
        for (const char* name : {"spin", "tail", "table"})
            EXPECT_EQ(guest.call(name), trapped(TrapKind::out_of_fuel)) << name;
    }
}

TEST_P(fuel, bulk_instructions_pay_by_their_size_before_they_act) {
    std::byte seen{};
    imports.define("env", "look", [&](Caller& caller) { seen = caller.read(0, 1)[0]; });
    Guest guest = load(R"((import "env" "look" (func $look)) (memory 1) (table 0 funcref)
        (func (export "fill") (param i32) (memory.fill (i32.const 0) (i32.const 1) (local.get 0)) (call $look))
        (func (export "grow") (param i32) (drop (memory.grow (local.get 0))))
        (func (export "table") (param i32) (drop (table.grow 0 (ref.null func) (local.get 0)))))");
    EXPECT_EQ(guest.run("fill", {Value{128}}).fuel, 5);
    EXPECT_EQ(guest.run("fill", {Value{128 + 8000}}).fuel, 1005);
    EXPECT_EQ(guest.run("grow", {Value{2}}).fuel, 3 + 2 * 8192);
    EXPECT_EQ(guest.run("table", {Value{50}}).fuel, 4 + 50);
    seen = {};
    guest.options.fuel = 1004;
    EXPECT_EQ(guest.call("fill", 128 + 8000), trapped(TrapKind::out_of_fuel));
    EXPECT_EQ(seen, std::byte{});
}

TEST_P(fuel, a_host_function_can_use_more_and_costs_the_same_through_a_table) {
    imports.define("env", "work", [](Caller& caller, std::uint32_t amount) { caller.use_fuel(amount); });
    imports.set_price("env", "work", {20});
    Guest guest = load(R"((import "env" "work" (func $work (param i32))) (table funcref (elem $work))
        (func (export "direct") (call $work (i32.const 100)))
        (func (export "indirect") (call_indirect (param i32) (i32.const 100) (i32.const 0))))");
    EXPECT_EQ(guest.run("direct").fuel, 122);
    EXPECT_EQ(guest.run("indirect").fuel, 123);
    guest.options.fuel = 121;
    EXPECT_EQ(guest.call("direct"), trapped(TrapKind::out_of_fuel));
}

TEST_P(fuel, a_profile_has_the_exact_fuel_of_each_function) {
    const Profiler profiler{engine};
    Guest guest = load(
        R"((func $inner (drop (i32.const 0))) (func $outer (export "outer") (call $inner) (call $inner) (call $inner)))");
    EXPECT_EQ(guest.run("outer").fuel, 9);
    std::vector<std::uint64_t> found;
    for (const ProfileEntry& entry : profiler.entries()) found.push_back(entry.fuel);
    std::ranges::sort(found);
    EXPECT_EQ(found, (std::vector<std::uint64_t>{3, 6}));
}

TEST(unmetered, code_counts_nothing_and_takes_no_limit) {
    Executor executor{shared_engine()};
    const Module module =
        shared_engine().load(wat(R"((func (export "f") (drop (i32.const 0))))"), {}, {.rules = Rules::wasm3});
    EXPECT_EQ(executor.run(module.function("f").value(), {}).fuel, 0);
    EXPECT_THROW((void)executor.run(module.function("f").value(), {}, {.fuel = 5}), std::invalid_argument);
}

}  // namespace
}  // namespace oribi::test
