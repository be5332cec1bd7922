#include "tests/support/guest.hpp"

#include <algorithm>

namespace oribi::test {
namespace {

ORIBI_ENGINE_SUITE(calls);

TEST_P(calls, branches_carry_their_values) {
    Guest guest = load(R"wat((module
      (func (export "pick") (param i32) (result i32)
        (i32.add (i32.const 100) (block (result i32)
          (i32.add (i32.const 10) (block (result i32)
            (i32.const 7) (br_table 0 1 2 (i32.const 1) (local.get 0)) (unreachable))))))
      (func (export "stop") unreachable)))wat");
    EXPECT_EQ(guest.call("pick", 0), returned(111));
    EXPECT_EQ(guest.call("pick", 1), returned(101));
    EXPECT_EQ(guest.call("pick", -1), returned(1));
    EXPECT_EQ(guest.call("stop"), trapped(TrapKind::unreachable));
}

TEST_P(calls, depth_is_exact_and_a_host_call_takes_a_frame) {
    imports.define("env", "host", [] {});
    for (const Rules rules : {Rules::antelope, Rules::wasm2}) {
        Guest guest = load(R"wat((module (import "env" "host" (func $host))
          (func $down (export "down") (param $frames i32) (param $host i32)
            (if (i32.gt_u (local.get $frames) (i32.const 1))
              (then (call $down (i32.sub (local.get $frames) (i32.const 1)) (local.get $host)))
              (else (if (local.get $host) (then (call $host))))))
          (func $for_ever (export "for ever") (call $for_ever))))wat",
                           rules);
        EXPECT_EQ(guest.call("for ever"), trapped(TrapKind::call_depth));
        if (rules == Rules::wasm2) guest.options.max_call_depth = 251;
        EXPECT_EQ(guest.call("down", 251, 0), returned());
        EXPECT_EQ(guest.call("down", 252, 0), trapped(TrapKind::call_depth));
        EXPECT_EQ(guest.call("down", 250, 1), returned());
        EXPECT_EQ(guest.call("down", 251, 1), trapped(TrapKind::call_depth));
    }
}

TEST_P(calls, indirect_calls_compare_types_by_structure) {
    imports.define("env", "twice", [](int value) { return 2 * value; });
    for (const Rules rules : {Rules::antelope, Rules::wasm2}) {
        Guest guest = load(R"wat((module
          (type $a (func (param i32) (result i32))) (type $b (func (param i32) (result i32)))
          (import "env" "twice" (func $twice (type $a)))
          (table 4 funcref) (elem (i32.const 0) $next $twice $other)
          (func $next (type $a) (i32.add (local.get 0) (i32.const 1)))
          (func $other)
          (func (export "call") (param i32) (result i32) (call_indirect (type $b) (i32.const 20) (local.get 0)))))wat",
                           rules);
        EXPECT_EQ(guest.call("call", 0), returned(21));
        EXPECT_EQ(guest.call("call", 1), returned(40));
        for (const int element : {2, 3, 4, -1})
            EXPECT_EQ(guest.call("call", element), trapped(TrapKind::indirect_call));
    }
}

TEST_P(calls, a_host_function_gets_checked_spans_and_its_context) {
    imports.define("env", "text", [](Caller& caller, std::span<const char> text, double weight) {
        caller.context<std::string>()->assign(text.begin(), text.end());
        return static_cast<std::int64_t>(weight);
    });
    Guest guest = load(R"wat((module (import "env" "text" (func $text (param i32 i32 f64) (result i64)))
      (memory 1) (data (i32.const 65534) "hi")
      (func (export "f") (param i32 i32) (result i64) (call $text (local.get 0) (local.get 1) (f64.const 3)))))wat");
    std::string text;
    guest.options.context = &text;
    EXPECT_EQ(guest.call("f", 65534, 2), returned(std::int64_t{3}));
    EXPECT_EQ(text, "hi");
    EXPECT_EQ(guest.call("f", 65536, 0), returned(std::int64_t{3}));
    EXPECT_EQ(guest.call("f", 65534, 3), trapped(TrapKind::out_of_bounds));
    EXPECT_EQ(guest.call("f", 65537, 0), trapped(TrapKind::out_of_bounds));
    EXPECT_EQ(guest.call("f", 1, -1), trapped(TrapKind::out_of_bounds));
}

TEST_P(calls, a_host_function_can_throw_trap_or_exit) {
    struct Custom {
        int code;
    };
    imports.define("env", "end", [](Caller& caller, int how) {
        if (how == 0) throw Custom{7};
        if (how == 1) caller.trap(TrapKind::host, "because");
        caller.exit(how);
    });
    Guest guest = load(R"wat((module (import "env" "end" (func $end (param i32)))
      (func (export "f") (param i32) (call $end (local.get 0)) unreachable)))wat");
    try {
        (void)guest.call("f", 0);
        ADD_FAILURE() << "the exception was lost";
    } catch (const Custom& error) {
        EXPECT_EQ(error.code, 7);
    }
    EXPECT_EQ(guest.run("f", {1}).trap.value().detail, "because");
    const Outcome exited = guest.run("f", {5});
    EXPECT_TRUE(exited.ok());
    EXPECT_EQ(exited.exit_code, 5);
}

TEST_P(calls, an_exit_from_the_start_function_skips_the_export) {
    imports.define("env", "exit", [](Caller& caller) { caller.exit(); });
    Guest guest = load(R"((module (import "env" "exit" (func $exit)) (start $exit) (func (export "f") unreachable)))");
    EXPECT_EQ(guest.run("f").exit_code, 0);
}

TEST_P(calls, wrong_imports_and_arguments_are_errors) {
    imports.define("env", "known", [](int) {});
    EXPECT_THROW((void)load(R"((module (import "env" "unknown" (func))))"), ModuleError);
    EXPECT_THROW((void)load(R"((module (import "env" "known" (func (param i64)))))"), ModuleError);
    Guest guest = load(R"((module (func (export "f") (param i32))))");
    EXPECT_THROW(guest.call("f"), std::invalid_argument);
    EXPECT_THROW(guest.call("f", 1.0F), std::invalid_argument);
}

TEST_P(calls, a_trap_names_its_address_and_the_live_functions) {
    for (const Rules rules : {Rules::antelope, Rules::wasm2}) {
        Guest guest = load(R"wat((module (memory 1)
          (func $peek (param i32) (result i32) (i32.load offset=3 (local.get 0)))
          (func $descend (param i32) (result i32)
            (if (result i32) (local.get 0)
              (then (i32.add (call $descend (i32.sub (local.get 0) (i32.const 1))) (i32.const 1)))
              (else (call $peek (i32.const 70000)))))
          (func $top (export "f") (param i32) (result i32) (call $descend (local.get 0)))))wat",
                           rules);
        const Trap trap = guest.run("f", {2}).trap.value();
        EXPECT_EQ(trap.address, 70003);
        std::vector<std::string> names(trap.backtrace.size());
        std::ranges::transform(trap.backtrace, names.begin(), &StackFrame::name);
        EXPECT_EQ(names, (std::vector<std::string>{"peek", "descend", "descend", "descend", "top"}));
    }
}

TEST_P(calls, a_valid_module_outlives_its_binary_and_loads_under_its_own_rules) {
    const ValidModule valid{wat(R"((module (memory 1) (data (i32.const 0) "\07")
        (func (export "peek") (result i32) (i32.load8_u (i32.const 0)))))"),
                            Rules::antelope};
    const Engine engine{{.strategy = GetParam()}};
    Executor executor{engine};
    const Module module = engine.load(valid, {}, {.rules = Rules::wasm2});
    EXPECT_EQ(executor.run(module.function("peek").value()).results.at(0), Value{7});
    EXPECT_THROW((void)Store{}.instantiate(executor, module), std::invalid_argument);
    EXPECT_THROW((ValidModule{valid.binary(), Rules::antelope, {.max_pages = 0}}), ModuleError);
}

}  // namespace
}  // namespace oribi::test
