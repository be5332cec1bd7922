// The collector, the heap's limit, and the references that the host holds.
#include <oribi/oribi.h>
#include "tests/executor/core/wasm3_fixture.hpp"

#include <gmock/gmock.h>

namespace oribi::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

constexpr int node_bytes = 16;

class heap : public StoreTest {
protected:
    heap() {
        imports.define("env", "swap", [this](Caller& caller, AnyRef given) { return swap(caller, given); });
        objects.emplace(instantiate(stored("objects")));
    }

    std::vector<Value> call(const char* name, const std::vector<Value>& arguments = {}) {
        return StoreTest::call(*objects, name, arguments);
    }
    std::optional<TrapKind> trap_of(const char* name, const std::vector<Value>& arguments = {}) {
        const Outcome outcome = run(*objects, name, arguments);
        return outcome.trap ? std::optional{outcome.trap->kind} : std::nullopt;
    }
    void move_every_object() {
        const bool before = std::exchange(options.collects_at_every_allocation, true);
        call("churn", {2});
        options.collects_at_every_allocation = before;
    }

    std::function<AnyRef(Caller&, AnyRef)> swap = [](Caller& /*caller*/, AnyRef given) { return given; };
    std::optional<Instance> objects;
};
INSTANTIATE_TEST_SUITE_P(on, heap, testing::ValuesIn(every_strategy), testing::PrintToStringParamName());

TEST_P(heap, cycles_are_freed) {
    options.max_heap_bytes = 4 * node_bytes;
    EXPECT_EQ(trap_of("churn", {10'000}), std::nullopt);
    EXPECT_LE(store.heap_bytes(), 5 * node_bytes);
}

TEST_P(heap, live_objects_up_to_the_limit_fit_and_the_store_outlives_the_trap) {
    int kept = 0;
    host = [&](Caller& /*caller*/) { ++kept; };
    options.max_heap_bytes = 1000 * node_bytes;
    EXPECT_EQ(trap_of("keep", {2000}), TrapKind::heap_limit);
    EXPECT_EQ(kept, 1000);
    EXPECT_THAT(call("sum"), ElementsAre((2000 + 1001) * 500));
    call("forget");
    EXPECT_EQ(trap_of("keep", {1000}), std::nullopt);
}

TEST_P(heap, a_heap_that_is_nearly_full_passes_the_limit_by_at_most_a_sixteenth) {
    options.max_heap_bytes = 1600 * node_bytes;
    call("keep", {1595});
    call("churn", {10'000});
    host = [&](Caller& /*caller*/) { EXPECT_LE(store.heap_bytes(), 1700 * node_bytes); };
    EXPECT_EQ(trap_of("keep", {200}), TrapKind::heap_limit);
}

TEST_P(heap, an_array_above_the_limit_is_refused_before_it_is_made) {
    options.max_heap_bytes = 1008;
    EXPECT_EQ(trap_of("make bytes", {1001}), TrapKind::heap_limit);
    EXPECT_EQ(trap_of("make bytes", {1000}), std::nullopt);
    options.max_heap_bytes = ~std::uint64_t{0};
    EXPECT_EQ(trap_of("make bytes", {-1}), TrapKind::heap_limit);
}

TEST_P(heap, it_stays_within_three_times_the_live_objects_and_shrinks_with_them) {
    constexpr int count = 1'000'000;
    std::uint64_t most = 0;
    host = [&](Caller& /*caller*/) { most = std::max(most, store.heap_bytes()); };
    for (int round = 0; round < 4; ++round) {
        call("forget");
        call("keep", {count});
    }
    EXPECT_LE(most, 3 * count * node_bytes);
    call("forget");
    move_every_object();
    EXPECT_LT(store.heap_bytes(), 1000U);
}

TEST_P(heap, every_frame_keeps_its_objects_even_in_a_call_that_the_host_has_interrupted) {
    host = [&](Caller& /*caller*/) { move_every_object(); };
    EXPECT_THAT(call("wait", {100'000}), ElementsAre(1, 2, 3));
    options.collects_at_every_allocation = true;
    EXPECT_THAT(call("wait", {3}), ElementsAre(1, 2, 3));
}

TEST_P(heap, an_old_array_keeps_the_young_objects_that_are_put_in_it) {
    EXPECT_THAT(call("remember", {100'001}), ElementsAre(100'000 + 300 + 1000));
}

// The deadlines fall in every phase, and the next call finishes what was left.
TEST_P(heap, a_deadline_stops_a_collection_and_loses_nothing) {
    constexpr std::uint32_t count = 200'000;
    const Value bytes = call("make bytes", {2'000'000})[0];
    call("keep", {count});
    options.collects_at_every_allocation = true;
    for (auto time = 50us; time < 8ms; time += time / 4) {
        options.deadline = std::chrono::steady_clock::now() + time;
        EXPECT_EQ(trap_of("churn", {1'000'000}), TrapKind::deadline);
        options.deadline.reset();
        ASSERT_THAT(call("sum"), ElementsAre(count / 2 * (count + 1)));
    }
    store.release(bytes);
}

TEST_P(heap, the_host_holds_a_result_until_it_has_released_it_as_often_as_it_got_it) {
    call("keep", {1});
    const Value made = call("make", {7})[0], kept = objects->global("kept").value();
    EXPECT_EQ(referent_of(made), Referent::struct_);
    move_every_object();
    EXPECT_EQ(objects->global("kept"), kept);
    call("forget");
    store.release(kept);
    move_every_object();
    EXPECT_THAT(call("value", {made}), ElementsAre(7));
    EXPECT_THAT(call("value", {kept}), ElementsAre(1));
    store.release(kept);
    EXPECT_THROW(call("value", {kept}), std::invalid_argument);
    EXPECT_THROW(store.release(kept), std::invalid_argument);
}

TEST_P(heap, a_host_function_borrows_its_arguments_unless_it_holds_them) {
    options.max_heap_bytes = 100 * node_bytes;
    for (int i = 0; i < 1000; ++i) ASSERT_THAT(call("swap", {i}), ElementsAre(i));

    AnyRef earlier;
    bool holds = true;
    swap = [&](Caller& caller, AnyRef given) {
        if (holds) caller.hold(given);
        const AnyRef before = std::exchange(earlier, given);
        return before.bits != 0 ? before : given;
    };
    call("swap", {1});
    move_every_object();
    holds = false;
    EXPECT_THAT(call("swap", {2}), ElementsAre(1));
    EXPECT_THROW(call("swap", {3}), std::invalid_argument);
}

TEST_P(heap, the_host_passes_only_objects_of_the_store_and_of_the_declared_type) {
    EXPECT_THAT(call("value", call("make leaf")), ElementsAre(5));
    const Value array = call("make bytes", {1})[0];
    EXPECT_EQ(referent_of(array), Referent::array);
    for (const Value& wrong : {array, make_i31(1), Value{AnyRef{}}, Value{AnyRef{4096}}})
        EXPECT_THROW(call("value", {wrong}), std::invalid_argument);
    const Instance other = Store{}.instantiate(executor, objects->module()).instance.value();
    EXPECT_THROW(call("value", StoreTest::call(other, "make", {1})), std::invalid_argument);
    EXPECT_EQ(i31_of(call("next i31", {make_i31(0x3fff'ffff)})[0]), -0x4000'0000);
}

// A module of 2.0 knows nothing of objects, and still keeps the one that it is given.
TEST_P(heap, an_externref_is_any_number_of_the_host_or_an_object) {
    const Instance plain = instantiate(module_of(wat(R"wat((module (import "env" "host" (func $host))
      (func (export "pass") (param externref) (result externref) (call $host) (local.get 0))))wat"),
                                                 GetParam(), Rules::wasm2));
    const Value object = call("make", {9})[0];
    host = [&](Caller& /*caller*/) { move_every_object(); };
    for (const std::uint64_t number : {1UL, (1UL << 30) - 1, 1UL << 30, 1UL << 32, ~0UL, object.as<std::uint64_t>()})
        EXPECT_THAT(StoreTest::call(plain, "pass", {ExternRef{number}}), ElementsAre(Value{ExternRef{number}}));
    EXPECT_THAT(call("value", call("internalise", StoreTest::call(plain, "pass", call("externalise", {object})))),
                ElementsAre(9));
}

TEST_P(heap, equal_types_of_linked_instances_are_one_type) {
    store.publish("objects", *objects);
    for (const Strategy other : every_strategy)
        EXPECT_THAT(StoreTest::call(instantiate(stored("caster", other)), "classify"), ElementsAre(1, 3, 4));
}

TEST_P(heap, a_recursion_that_uses_up_the_root_stack_traps) {
    std::string locals, reads;
    for (int local = 0; local < 3000; ++local) {
        locals += " externref";
        reads += "(drop (local.get " + std::to_string(local) + "))";
    }
    Guest guest = load("(func $f (export \"f\") (local" + locals + ") (call $f)" + reads + ")", Rules::wasm3);
    guest.options.max_call_depth = 100'000;
    EXPECT_EQ(guest.call("f"), trapped(TrapKind::call_depth));
}

TEST_P(heap, an_array_costs_fuel_for_its_bytes) {
    const Engine engine{{.strategy = GetParam(), .compiler = ORIBI_BIN_DIR "/oribi-compile", .metered = true}};
    const Function make =
        engine.load(stored_module("objects"), imports, {.rules = Rules::wasm3}).function("make bytes").value();
    Executor metered{engine};
    EXPECT_EQ(metered.run(make, {128}).fuel, 2U);
    EXPECT_EQ(metered.run(make, {128 + 800}).fuel, 102U);
}

TEST(heap_in_c, a_store_keeps_the_objects_that_the_host_holds) {
    const auto swap = [](void* state, oribi_caller* caller, oribi_slot* slots) {
        oribi_caller_hold(caller, *static_cast<oribi_value*>(state) = {ORIBI_ANYREF, slots[0]});
    };
    const auto nothing = [](void* /*state*/, oribi_caller* /*caller*/, oribi_slot* /*slots*/) {};
    const std::vector<std::byte> wasm = stored_module("objects");
    oribi_value held{};
    oribi_engine* engine = nullptr;
    oribi_imports* imports = nullptr;
    oribi_module* module = nullptr;
    oribi_executor* executor = nullptr;
    oribi_store* store = nullptr;
    oribi_instance* instance = nullptr;
    ASSERT_EQ(oribi_engine_new(nullptr, &engine), ORIBI_OK);
    ASSERT_EQ(oribi_imports_new(&imports), ORIBI_OK);
    ASSERT_EQ(oribi_imports_define(imports, "env", "swap", "a:a", swap, &held, ORIBI_BUILTIN_NONE), ORIBI_OK);
    ASSERT_EQ(oribi_imports_define(imports, "env", "host", ":", nothing, nullptr, ORIBI_BUILTIN_NONE), ORIBI_OK);
    ASSERT_EQ(oribi_module_load(engine, wasm.data(), wasm.size(), ORIBI_RULES_WASM3, imports, 0, &module), ORIBI_OK);
    ASSERT_EQ(oribi_executor_new(engine, &executor), ORIBI_OK);
    ASSERT_EQ(oribi_store_new(&store), ORIBI_OK);
    ASSERT_EQ(oribi_instance_new(store, executor, module, nullptr, nullptr, &instance), ORIBI_OK);

    oribi_value result{};
    oribi_outcome outcome{};
    const auto call = [&](const char* name, oribi_value argument, std::size_t results) {
        const oribi_run_options options{.max_heap_bytes = 1600};
        oribi_function* function = nullptr;
        EXPECT_EQ(oribi_function_new(module, name, &function), ORIBI_OK);
        const oribi_status status =
            oribi_instance_call(instance, executor, function, &argument, 1, &result, results, &options, &outcome);
        oribi_function_delete(function);
        return status;
    };
    const oribi_value many{ORIBI_I32, {.i32 = 1000}};
    EXPECT_EQ(call("swap", many, 1), ORIBI_OK);
    EXPECT_EQ(oribi_referent_of(held), ORIBI_REFERENT_STRUCT);
    EXPECT_EQ(call("keep", many, 0), ORIBI_TRAPPED);
    EXPECT_EQ(outcome.trap, ORIBI_TRAP_HEAP_LIMIT);
    EXPECT_EQ(oribi_store_heap_bytes(store), 1600U);
    EXPECT_EQ(call("value", held, 1), ORIBI_OK);
    EXPECT_EQ(result.of.i32, 1000);
    EXPECT_EQ(oribi_store_release(store, held), ORIBI_OK);
    EXPECT_EQ(call("value", held, 1), ORIBI_INVALID_ARGUMENT);
    EXPECT_EQ(oribi_instance_global(instance, "kept", &held), ORIBI_OK);
    EXPECT_EQ(call("value", held, 1), ORIBI_OK);
    EXPECT_EQ(result.of.i32, 902);
    EXPECT_EQ(call("next i31", oribi_make_i31(-2), 1), ORIBI_OK);
    EXPECT_EQ(oribi_i31_of(result), -1);

    oribi_store_delete(store);
    oribi_instance_delete(instance);
    oribi_executor_delete(executor);
    oribi_module_delete(module);
    oribi_imports_delete(imports);
    oribi_engine_delete(engine);
}

}  // namespace
}  // namespace oribi::test
