#include <oribi/oribi.h>
#include "tests/support/wat.hpp"

#include <gmock/gmock.h>

#include <span>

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
        ASSERT_EQ(oribi_config_set_metered(config, is_metered), ORIBI_OK);
        ASSERT_EQ(oribi_engine_new(config, &engine), ORIBI_OK);
        ASSERT_EQ(oribi_imports_new(&imports), ORIBI_OK);
        EXPECT_EQ(oribi_imports_define(imports, "env", "peek", "ix:", peek, nullptr, ORIBI_BUILTIN_NONE),
                  ORIBI_INVALID_ARGUMENT);
        ASSERT_EQ(oribi_imports_define(imports, "env", "peek", "ii:F", peek, nullptr, ORIBI_BUILTIN_NONE), ORIBI_OK);
        ASSERT_EQ(oribi_imports_set_price(imports, "env", "peek", 10), ORIBI_OK);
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
    bool is_metered = false;
    oribi_module* module = nullptr;
    oribi_function* function = nullptr;
    oribi_executor* executor = nullptr;
    oribi_value result{};
    oribi_outcome outcome{};
};

INSTANTIATE_TEST_SUITE_P(on, c_api, testing::Values(ORIBI_AOT, ORIBI_INTERPRETER));

struct metered_c_api : c_api {
    metered_c_api() { is_metered = true; }
};

INSTANTIATE_TEST_SUITE_P(on, metered_c_api, testing::Values(ORIBI_AOT, ORIBI_INTERPRETER));

TEST_P(metered_c_api, counts_and_limits_fuel) {
    ASSERT_EQ(run(5, 0), ORIBI_OK);
    EXPECT_EQ(outcome.fuel, 13);
    oribi_run_options options{};
    options.fuel = 12;
    EXPECT_EQ(run(5, 0, options), ORIBI_TRAPPED);
    EXPECT_EQ(outcome.trap, ORIBI_TRAP_OUT_OF_FUEL);
}

TEST_P(c_api, returns_values_and_exit_codes) {
    ASSERT_EQ(run(5, 0), ORIBI_OK);
    EXPECT_EQ(result.type, ORIBI_F64);
    EXPECT_EQ(result.of.f64, 42);
    EXPECT_EQ(outcome.interpreted, GetParam() == ORIBI_INTERPRETER);
    bool prepared = false;
    EXPECT_EQ(oribi_module_prepare(module, 60'000'000'000, &prepared), ORIBI_OK);
    EXPECT_TRUE(prepared);
    EXPECT_EQ(oribi_module_optimise(module), ORIBI_OK);
    EXPECT_EQ(oribi_module_state(module, true), GetParam() == ORIBI_AOT ? ORIBI_OPTIMISED : ORIBI_IDLE);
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

/// The assembler knows neither exceptions nor typed references, so `binary` is this module:
///
///     (module (import "env" "next" (func $next (param funcref exnref externref) (result externref)))
///       (tag $t)
///       (func (export "pass") (param funcref exnref externref) (result funcref exnref externref)
///         (local.get 0) (local.get 1) (call $next (local.get 0) (local.get 1) (local.get 2)))
///       (func (export "throw") (throw $t))
///       (func (export "null") (throw_ref (ref.null exn))))
class c_api_wasm3 : public testing::TestWithParam<oribi_strategy> {
protected:
    static constexpr char binary[] =
        "\0asm\x01\0\0\0"
        "\x01\x14\x03\x60\x03\x70\x69\x6f\x01\x6f\x60\x03\x70\x69\x6f\x03\x70\x69\x6f\x60\0\0"  // Types
        "\x02\x0c\x01\003env\004next\0\0"                                                       // Imports
        "\x03\x04\x03\x01\x02\x02"                                                              // Functions
        "\x0d\x03\x01\0\x02"                                                                    // Tags
        "\x07\x17\x03\004pass\0\x01\005throw\0\x02\004null\0\x03"                               // Exports
        "\x0a\x1b\x03\x0e\0\x20\0\x20\x01\x20\0\x20\x01\x20\x02\x10\0\x0b"                      // Code
        "\x04\0\x08\0\x0b\x05\0\xd0\x69\x0a\x0b";
    static constexpr std::size_t binary_size = sizeof binary - 1;

    void SetUp() override {
        const auto next = [](void*, oribi_caller*, oribi_slot* slots) { slots[0].ref = slots[2].ref + 1; };
        oribi_config* config = nullptr;
        oribi_engine* engine = nullptr;
        oribi_imports* imports = nullptr;
        ASSERT_EQ(oribi_config_new(&config), ORIBI_OK);
        ASSERT_EQ(oribi_config_set_strategy(config, GetParam()), ORIBI_OK);
        ASSERT_EQ(oribi_config_set_compiler(config, ORIBI_BIN_DIR "/oribi-compile", 1), ORIBI_OK);
        ASSERT_EQ(oribi_engine_new(config, &engine), ORIBI_OK);
        ASSERT_EQ(oribi_imports_new(&imports), ORIBI_OK);
        ASSERT_EQ(oribi_imports_define(imports, "env", "next", "rEe:e", next, nullptr, ORIBI_BUILTIN_NONE), ORIBI_OK);
        ASSERT_EQ(oribi_module_load(engine, binary, binary_size, ORIBI_RULES_WASM3, imports, 0, &module), ORIBI_OK)
            << oribi_last_error();
        ASSERT_EQ(oribi_executor_new(engine, &executor), ORIBI_OK);
        oribi_imports_delete(imports);
        oribi_engine_delete(engine);
        oribi_config_delete(config);
    }

    void TearDown() override {
        oribi_module_delete(module);
        oribi_executor_delete(executor);
    }

    /// Each export has as many results as arguments, and they are written over them.
    oribi_status run(const char* name, std::span<oribi_value> values = {}) {
        oribi_function* function = nullptr;
        if (const oribi_status status = oribi_function_new(module, name, &function); status != ORIBI_OK) return status;
        const oribi_status status = oribi_run(executor, function, values.data(), values.size(), values.data(),
                                              values.size(), nullptr, &outcome);
        oribi_function_delete(function);
        return status;
    }

    oribi_module* module = nullptr;
    oribi_executor* executor = nullptr;
    oribi_outcome outcome{};
};

INSTANTIATE_TEST_SUITE_P(on, c_api_wasm3, testing::Values(ORIBI_AOT, ORIBI_BASELINE, ORIBI_INTERPRETER));

TEST_P(c_api_wasm3, only_its_rules_admit_exceptions) {
    EXPECT_EQ(oribi_validate(binary, binary_size, ORIBI_RULES_WASM3, nullptr), ORIBI_OK);
    EXPECT_EQ(oribi_validate(binary, binary_size, ORIBI_RULES_WASM2, nullptr), ORIBI_BAD_MODULE);
}

TEST_P(c_api_wasm3, references_pass_through_guest_and_host) {
    constexpr std::uint64_t wide = 0x1234'5678'9abc'def0;
    oribi_value values[] = {{ORIBI_FUNCREF, {.ref = 0}}, {ORIBI_EXNREF, {.ref = 0}}, {ORIBI_EXTERNREF, {.ref = wide}}};
    ASSERT_EQ(run("pass", values), ORIBI_OK) << oribi_last_error();
    EXPECT_EQ(values[0].type, ORIBI_FUNCREF);
    EXPECT_EQ(values[0].of.ref, 0);
    EXPECT_EQ(values[1].type, ORIBI_EXNREF);
    EXPECT_EQ(values[1].of.ref, 0);
    EXPECT_EQ(values[2].type, ORIBI_EXTERNREF);
    EXPECT_EQ(values[2].of.ref, wide + 1);
}

TEST_P(c_api_wasm3, made_up_handles_are_refused) {
    for (const int made_up : {0, 1}) {
        oribi_value values[] = {{ORIBI_FUNCREF, {.ref = 0}}, {ORIBI_EXNREF, {.ref = 0}}, {ORIBI_EXTERNREF, {.ref = 0}}};
        values[made_up].of.ref = 64;
        EXPECT_EQ(run("pass", values), ORIBI_INVALID_ARGUMENT) << "argument " << made_up;
    }
}

TEST_P(c_api_wasm3, uncaught_exceptions_and_null_references_are_traps) {
    EXPECT_EQ(run("throw"), ORIBI_TRAPPED);
    EXPECT_EQ(outcome.trap, ORIBI_TRAP_UNCAUGHT_EXCEPTION);
    EXPECT_THAT(oribi_last_error(), HasSubstr("uncaught exception"));
    EXPECT_EQ(run("null"), ORIBI_TRAPPED);
    EXPECT_EQ(outcome.trap, ORIBI_TRAP_NULL_REFERENCE);
}

}  // namespace
}  // namespace oribi::test
