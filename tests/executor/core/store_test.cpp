#include "tests/support/guest.hpp"

#include <algorithm>

namespace oribi::test {
namespace {

ORIBI_ENGINE_SUITE(store);

constexpr std::string_view counter = R"wat((module (import "env" "host" (func $host)) (memory 1)
  (global $count (export "count") (mut i32) (i32.const 0)) (table 1 funcref)
  (func $next (export "next") (result i32)
    (global.set $count (i32.add (global.get $count) (i32.load8_u (i32.const 0)))) (call $host) (global.get $count))
  (func (export "reference") (result funcref) (ref.func $next))
  (func (export "call") (param funcref) (result i32)
    (table.set 0 (i32.const 0) (local.get 0)) (call_indirect (result i32) (i32.const 0)))))wat";

TEST_P(store, instances_keep_their_own_state_and_call_each_other_on_any_engine) {
    imports.define("env", "host", [] {});
    const Module ours = load(counter, Rules::wasm2).module;
    const Module interpreted = shared_engine().load(wat(counter), imports, {.strategy = Strategy::interpreter});
    const Store store;
    const Instance a = store.instantiate(executor, ours).instance.value();
    const Instance b = store.instantiate(executor, interpreted).instance.value();
    a.memory()[0] = std::byte{1};
    b.memory()[0] = std::byte{10};
    const auto call = [&](const Instance& instance, const char* name, const std::vector<Value>& arguments = {}) {
        return instance.call(executor, instance.module().function(name).value(), arguments).results;
    };
    EXPECT_EQ(call(a, "next").at(0), Value{1});
    EXPECT_EQ(call(b, "call", call(a, "reference")).at(0), Value{2});
    EXPECT_EQ(call(a, "call", call(b, "reference")).at(0), Value{10});
    EXPECT_EQ(a.global("count"), Value{2});
    EXPECT_EQ(a.global("next"), std::nullopt);
}

TEST_P(store, refuses_what_would_be_unsafe) {
    const Store store, other;
    std::optional<Module> module;
    imports.define("env", "host", [&] { (void)store.instantiate(executor, *module); });
    module = load(counter, Rules::wasm2).module;
    const Instance ours = store.instantiate(executor, *module).instance.value();
    const Instance theirs = other.instantiate(executor, *module).instance.value();
    const auto reference = theirs.call(executor, module->function("reference").value()).results;
    EXPECT_THROW(ours.call(executor, module->function("call").value(), reference), std::invalid_argument);
    EXPECT_THROW(ours.call(executor, module->function("next").value()), std::invalid_argument);
    EXPECT_THROW(store.publish("theirs", theirs), std::invalid_argument);
    const Module contract = load(R"((module (func (export "f"))))").module;
    EXPECT_THROW((void)store.instantiate(executor, contract), std::invalid_argument);
    EXPECT_THROW(ours.call(executor, contract.function("f").value()), std::invalid_argument);
}

TEST_P(store, a_profile_names_the_function_and_the_host_call_that_take_the_time) {
    const Profiler profiler{shared_engine()};
    const auto sampled = [&](std::string_view name) {
        return std::ranges::any_of(profiler.entries(), [&](const ProfileEntry& entry) {
            return entry.module == "label" && entry.function == name && entry.time.count() > 0;
        });
    };
    imports.define("env", "wait", [&] {
        while (!sampled("wait")) {
        }
    });
    Guest guest = load(R"wat((module (import "env" "wait" (func $wait))
      (func $spin (loop (br 0))) (func (export "f") (call $spin)) (func (export "g") (call $wait) (call $wait))))wat");
    label_for_profile(guest.module, "label");
    EXPECT_EQ(guest.call("g"), returned());
    EXPECT_EQ(std::ranges::max(profiler.entries(), {}, &ProfileEntry::calls).calls, 2);
    for (int attempt = 0; attempt < 1000 && !sampled("spin"); ++attempt) {
        guest.options.deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds{5};
        EXPECT_EQ(guest.call("f"), trapped(TrapKind::deadline));
    }
    EXPECT_TRUE(sampled("spin"));
}

}  // namespace
}  // namespace oribi::test
