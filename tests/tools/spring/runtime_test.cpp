// The rest of the adapter needs Spring, whose own tests cover it.

#include "tools/spring/runtime.hpp"

#include "tools/spring/guest_buffers.hpp"
#include "tools/spring/host_table.hpp"
#include "tools/wat/assemble.hpp"

#include <gtest/gtest.h>

namespace oribi::spring {
namespace {

using namespace std::chrono_literals;

auto contract(const std::string& body, const std::string& imports = "") {
    return text::assemble(imports + R"((memory 1) (func (export "apply") (param i64 i64 i64))" + body + ")");
}

std::map<std::string_view, HostFunction> own_functions() {
    std::map<std::string_view, HostFunction> functions;
    for (const auto& info : antelope::host_functions())
        functions[info.name] = *antelope::imports().find("env", info.name);
    return functions;
}

TEST(spring_runtime, unloads_the_contract_that_ran_longest_ago) {
    const auto wasm = contract("");
    Runtime runtime{{{.strategy = Strategy::interpreter}, 3 * (Runtime::contract_overhead + wasm.size())}, {}};
    for (const std::uint64_t key : {1, 2, 2, 3}) EXPECT_TRUE(runtime.load({key}, wasm, false, 1h));
    EXPECT_TRUE(runtime.find({1}));
    EXPECT_TRUE(runtime.load({4}, wasm, true, 1h));
    EXPECT_FALSE(runtime.find({2}));
    EXPECT_TRUE(runtime.find({1}) && runtime.find({3}) && runtime.find({4}));
}

TEST(spring_runtime, a_large_contract_is_loaded_in_turns_and_is_found_only_once_it_is_ready) {
    std::string body;
    for (int i = 0; i < 20'000; ++i) body += "(drop (i64.clz (local.get 0)))";
    const auto wasm = contract(body);
    Runtime runtime{{}, {}};
    int turns = 1;
    for (; !runtime.load({1}, wasm, false, 0s); ++turns) EXPECT_FALSE(runtime.find({1}));
    EXPECT_GT(turns, 10);
    EXPECT_FALSE(runtime.run(runtime.lease().executor(), runtime.find({1}).value(), {}, {}));
}

TEST(spring_runtime, refuses_another_apply_and_names_a_bad_address_as_spring_does) {
    Runtime runtime{{{.strategy = Strategy::interpreter}}, {}};
    EXPECT_THROW((void)runtime.load({1}, text::assemble(R"((func (export "apply")))"), false, 1h), ModuleError);
    const Function apply =
        runtime.load({2}, contract("(drop (i32.load (i32.wrap_i64 (local.get 2))))"), false, 1h).value();
    EXPECT_FALSE(runtime.run(runtime.lease().executor(), apply, {0, 0, 65532}, {}));
    EXPECT_TRUE(
        describe(*runtime.run(runtime.lease().executor(), apply, {0, 0, 65533}, {})).starts_with("access violation"));
    EXPECT_EQ(runtime.counts().actions, 2U);
    EXPECT_EQ(runtime.counts().interpreted, 2U);
}

TEST(spring_runtime, what_a_function_wrote_to_its_buffer_is_gone_in_the_next_action) {
    Imports imports;
    imports.define("env", "fill", [](Caller& caller, std::uint32_t address) {
        auto* const start = static_cast<char*>(elements<const char>(caller, Slot{address}, 8192));
        SizedOutput output{caller, {start, 8192}};
        std::fill_n(start, 5000, 1);
        return output.wrote(5000);
    });
    Runtime runtime{{{.strategy = Strategy::interpreter}}, imports};
    const Function apply = runtime
                               .load({1},
                                     contract("(if (i32.load8_u (i32.const 24999)) (then unreachable))"
                                              "(drop (call $fill (i32.const 20000)))",
                                              R"((import "env" "fill" (func $fill (param i32) (result i32))))"),
                                     false, 1h)
                               .value();
    for (int action = 0; action < 2; ++action) EXPECT_FALSE(runtime.run(runtime.lease().executor(), apply, {}, {}));
}

TEST(spring_host_table, needs_every_function_with_its_type) {
    EXPECT_EQ(imports_from(own_functions()).find("env", "memcpy")->builtin, Builtin::memcpy);
    auto functions = own_functions();
    functions["prints"].type.params.clear();
    EXPECT_THROW((void)imports_from(functions), std::logic_error);
    functions.erase("prints");
    EXPECT_THROW((void)imports_from(functions), std::logic_error);
}

TEST(spring_host_table, only_keys_that_are_read_are_checked_for_nan) {
    EXPECT_TRUE(checks_of("db_idx_double_store").float_key);
    EXPECT_FALSE(checks_of("db_idx_double_find_primary").float_key);
    EXPECT_EQ(checks_of("set_privileged").access, antelope::Access::privileged);
    EXPECT_THROW((void)checks_of("absent"), std::logic_error);
}

}  // namespace
}  // namespace oribi::spring
