#include <oribi/oribi.h>
#include "tests/support/wat.hpp"

#include <gmock/gmock.h>

namespace oribi::test {
namespace {

using testing::HasSubstr;

/// Returns the byte at an address in mode 0, exits in mode 1, and interrupts the executor in its context in mode 2.
void peek(void* /*state*/, oribi_caller* caller, oribi_slot* slots) {
    if (slots[1].i32 == 1) return oribi_caller_exit(caller, 7);
    while (slots[1].i32 == 2 && !oribi_caller_stopping(caller))
        oribi_executor_interrupt(static_cast<oribi_executor*>(oribi_caller_context(caller)));
    if (const auto* byte = static_cast<const char*>(oribi_caller_read(caller, slots[0].i32, 1))) slots[0].f64 = *byte;
}

class c_api : public testing::TestWithParam<oribi_strategy> {
protected:
    void SetUp() override {
        oribi_config* config = nullptr;
        oribi_engine* engine = nullptr;
        oribi_imports* imports = nullptr;
        ASSERT_EQ(oribi_config_new(&config), ORIBI_OK);
        ASSERT_EQ(oribi_config_set_strategy(config, GetParam()), ORIBI_OK);
        ASSERT_EQ(oribi_config_set_compiler(config, ORIBI_BIN_DIR "/oribi-compile", 1), ORIBI_OK);
        ASSERT_EQ(oribi_engine_new(config, &engine), ORIBI_OK);
        ASSERT_EQ(oribi_imports_new(&imports), ORIBI_OK);
        EXPECT_EQ(oribi_imports_define(imports, "env", "peek", "ix:", peek, nullptr, ORIBI_BUILTIN_NONE),
                  ORIBI_INVALID_ARGUMENT);
        ASSERT_EQ(oribi_imports_define(imports, "env", "peek", "ii:F", peek, nullptr, ORIBI_BUILTIN_NONE), ORIBI_OK);
        ASSERT_EQ(oribi_module_load(engine, wasm.data(), wasm.size(), ORIBI_RULES_ANTELOPE, imports, 0, &module),
                  ORIBI_OK);
        ASSERT_EQ(oribi_function_new(module, "f", &function), ORIBI_OK);
        ASSERT_EQ(oribi_executor_new(engine, &executor), ORIBI_OK);
        // What was made from these keeps what it needs.
        oribi_imports_delete(imports);
        oribi_engine_delete(engine);
        oribi_config_delete(config);
    }

    void TearDown() override {
        oribi_module_delete(module);
        oribi_function_delete(function);
        oribi_executor_delete(executor);
    }

    oribi_status run(int address, int mode, oribi_run_options options = {}) {
        const oribi_value arguments[] = {{ORIBI_I32, {.i32 = address}}, {ORIBI_I32, {.i32 = mode}}};
        return oribi_run(executor, function, arguments, 2, &result, 1, &options, &outcome);
    }

    const std::vector<std::byte> wasm =
        wat(R"wat((module (import "env" "peek" (func $peek (param i32 i32) (result f64)))
      (memory 2) (data (i32.const 5) "\2a")
      (func (export "f") (param i32 i32) (result f64) (call $peek (local.get 0) (local.get 1)))))wat");
    oribi_module* module = nullptr;
    oribi_function* function = nullptr;
    oribi_executor* executor = nullptr;
    oribi_value result{};
    oribi_outcome outcome{};
};

INSTANTIATE_TEST_SUITE_P(on, c_api, testing::Values(ORIBI_AOT, ORIBI_INTERPRETER));

TEST_P(c_api, returns_values_and_exit_codes) {
    ASSERT_EQ(run(5, 0), ORIBI_OK);
    EXPECT_EQ(result.type, ORIBI_F64);
    EXPECT_EQ(result.of.f64, 42);
    EXPECT_EQ(outcome.interpreted, GetParam() == ORIBI_INTERPRETER);
    EXPECT_EQ(oribi_module_state(module, true), GetParam() == ORIBI_AOT ? ORIBI_OPTIMISED : ORIBI_INTERPRETED);
    ASSERT_EQ(run(5, 1), ORIBI_OK);
    EXPECT_TRUE(outcome.exited);
    EXPECT_EQ(outcome.exit_code, 7);
}

TEST_P(c_api, reports_each_trap_by_kind) {
    const auto trap_of = [&](oribi_status status) { return status == ORIBI_TRAPPED ? outcome.trap : ORIBI_TRAP_NONE; };
    EXPECT_EQ(trap_of(run(131072, 0)), ORIBI_TRAP_OUT_OF_BOUNDS);
    EXPECT_THAT(oribi_last_error(), HasSubstr("1 bytes at 131072"));
    EXPECT_EQ(trap_of(run(5, 0, {.max_pages = 1})), ORIBI_TRAP_MEMORY_LIMIT);
    EXPECT_EQ(trap_of(run(5, 0, {.max_call_depth = 1})), ORIBI_TRAP_CALL_DEPTH);
    EXPECT_EQ(trap_of(run(5, 0, {.deadline_ns = 1})), ORIBI_TRAP_DEADLINE);
    EXPECT_EQ(trap_of(run(5, 2, {.context = executor})), ORIBI_TRAP_INTERRUPTED);
}

TEST_P(c_api, misuse_and_bad_modules_are_statuses_with_messages) {
    EXPECT_EQ(oribi_run(executor, function, nullptr, 0, &result, 1, nullptr, nullptr), ORIBI_INVALID_ARGUMENT);
    EXPECT_THAT(oribi_last_error(), HasSubstr("(i32, i32) -> (f64)"));
    oribi_function* missing = function;
    EXPECT_EQ(oribi_function_new(module, "g", &missing), ORIBI_INVALID_ARGUMENT);
    EXPECT_EQ(missing, nullptr);
    EXPECT_EQ(oribi_validate(wasm.data(), wasm.size(), ORIBI_RULES_ANTELOPE, nullptr), ORIBI_OK);
    const oribi_limits one_page{1024, 1024, 8192, 65536, 8192, 1024, 8192, 65536, 65536, 1, 251};
    EXPECT_EQ(oribi_validate(wasm.data(), wasm.size(), ORIBI_RULES_ANTELOPE, &one_page), ORIBI_BAD_MODULE);
    EXPECT_THAT(oribi_last_error(), HasSubstr("initial pages"));
}

}  // namespace
}  // namespace oribi::test
