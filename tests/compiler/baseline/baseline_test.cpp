// The edges of the baseline compiler's own shortcuts. Every engine must agree on them.

#include "compiler/baseline/compiler.hpp"
#include "tests/support/guest.hpp"

namespace oribi::test {
namespace {

ORIBI_ENGINE_SUITE(shortcuts);

std::string repeated(int count, const std::function<std::string(const std::string&)>& text) {
    std::string all;
    for (int i = 0; i < count; ++i) all += text(std::to_string(i)) + ' ';
    return all;
}

std::string repeated(int count, const std::string& text) {
    return repeated(count, [&](const std::string& /*number*/) { return text; });
}

TEST_P(shortcuts, a_local_that_a_path_leaves_unset_is_zero) {
    auto guest = load(R"wat(
        (func $dirty (param i64) (local i64 i64 i64 i64 i64 i64)
          (local.set 1 (local.tee 2 (local.tee 3 (local.tee 4 (local.tee 5 (local.tee 6 (local.get 0))))))))
        (func $f (param i32) (result i32) (local i32 i32 i32)
          (block (br_if 0 (local.get 0)) (local.set 1 (i32.const 1)))
          (if (local.get 0) (then (local.set 2 (i32.const 2))) (else (local.set 3 (i32.add (local.get 2) (i32.const 4)))))
          (i32.add (local.get 1) (i32.add (local.get 2) (local.get 3))))
        (func (export "f") (param i32) (result i32) (call $dirty (i64.const -1)) (call $f (local.get 0)))
    )wat");
    EXPECT_EQ(guest.call("f", 0), returned(5));
    EXPECT_EQ(guest.call("f", 1), returned(2));
}

TEST_P(shortcuts, an_operand_keeps_its_value_when_its_local_changes) {
    for (const int pending : {1, 15, 16, 17, 40}) {
        auto guest = load("(func (export \"f\") (param i32) (result i32)" + repeated(pending, "local.get 0") +
                          "(local.set 0 (i32.sub (i32.const 100) (local.get 0))) local.get 0 " +
                          repeated(pending, "i32.add") + ")");
        EXPECT_EQ(guest.call("f", 3), returned(97 + 3 * pending));
    }
}

TEST_P(shortcuts, arguments_reach_their_places_from_any_registers) {
    std::array order{0, 1, 2, 3, 4, 5};
    std::string text =
        "(func $digits (param i64 i64 i64 i64 i64 i64) (result i64) i64.const 0" +
        repeated(6, [](const std::string& i) { return " i64.const 10 i64.mul local.get " + i + " i64.add"; }) + ")";
    // Each computed argument takes the first free register, so the others shift it.
    for (int computed = 0; computed < 64; ++computed) {
        text += "(func (export \"" + std::to_string(computed) + "\") (param i64) (result i64) (call $digits";
        for (const int i : order) {
            const std::string digit = "(i64.const " + std::to_string(i + 1) + ")";
            text += (computed >> i & 1) != 0
                        ? "(i64.sub (i64.popcnt (local.get 0)) (i64.sub (local.get 0) " + digit + "))"
                        : digit;
        }
        text += "))";
    }
    auto guest = load(text);
    for (int computed = 0; computed < 64; ++computed)
        EXPECT_EQ(guest.call(std::to_string(computed), std::int64_t{0}), returned(std::int64_t{123456}));
}

// The shared engine compares all of memory before each action.
TEST_P(shortcuts, a_store_shares_a_mark_only_while_that_covers_it) {
    auto guest = load(R"wat(
        (memory 1)
        (func (export "f") (param $p i32) (param $skip i32)
          (i64.store (local.get $p) (i64.const -1))
          (i64.store offset=255 (local.get $p) (i64.const -1))
          (i64.store offset=2048 (local.get $p) (i64.const -1))
          (local.set $p (i32.add (local.get $p) (i32.const 4096)))
          (i64.store offset=2048 (local.get $p) (i64.const -1))
          (block (br_if 0 (local.get $skip)) (i64.store offset=8192 (local.get $p) (i64.const -1)))
          (i64.store offset=8192 (local.get $p) (i64.const -1))
          (loop (i64.store offset=8192 (local.get $p) (i64.const -1))
                (br_if 0 (i32.lt_u (local.tee $p (i32.add (local.get $p) (i32.const 4096))) (i32.const 30000)))))
    )wat");
    for (const int pointer : {1023, 1024, 1025, 0})
        for (const int skip : {0, 1}) EXPECT_EQ(guest.call("f", pointer, skip), returned());
}

std::size_t code_bytes(const std::string& text) {
    const auto binary = wat(text);
    const wasm::Module module = wasm::decode(binary, Rules::wasm2);
    const std::vector<baseline::Target> targets(module.functions.size() + module.types.size());
    const baseline::Links links{module, targets.data()};
    return baseline::accepts(module) ? baseline::Compilation{links, 0}.finish().bytes.size() : 0;
}

TEST(baseline, code_grows_in_proportion_to_awkward_functions) {
    const std::function<std::string(int)> shapes[] = {
        [](int n) {
            return repeated(n, "local.get 0") + repeated(n, "(block (br_if 0 (local.get 0)))") + repeated(n, "drop");
        },
        [](int n) {
            return repeated(n, "local.get 0") + repeated(n, "(call 0 (i32.const 1))") + repeated(n, "local.set 0");
        },
        [](int n) {
            return "(local " + repeated(n, "i32") + ")" +
                   repeated(n, [](const std::string& i) { return "(loop (br_if 0 (local.get " + i + ")))"; });
        },
    };
    for (const auto& shape : shapes) {
        const std::size_t small = code_bytes("(func (param i32)" + shape(100) + ")");
        EXPECT_GT(small, 0);
        EXPECT_LT(code_bytes("(func (param i32)" + shape(1000) + ")"), 12 * small);
    }
    EXPECT_LT(code_bytes("(func (local " + repeated(40'000, "i64") + ") (drop (local.get 39999)))"), 100);
}

TEST(baseline, a_module_that_would_swell_is_interpreted) {
    const std::string wide = repeated(1000, "i32");
    const auto text = [&](int calls) {
        return "(func (export \"f\")" + repeated(1000, "i32.const 0") + repeated(calls, "call 1") +
               " return) (func (param " + wide + ") (result " + wide + ")" + repeated(1000, "local.get 0") + ")";
    };
    for (const auto& [calls, tier] : {std::pair{10, Tier::baseline}, std::pair{1000, Tier::interpreter}}) {
        const Module module = shared_engine().load(wat(text(calls)), {}, {.strategy = Strategy::baseline});
        EXPECT_EQ(module.tier(), tier);
        EXPECT_TRUE(Executor{shared_engine()}.run(module.function("f").value(), {}).ok());
    }
}

}  // namespace
}  // namespace oribi::test
