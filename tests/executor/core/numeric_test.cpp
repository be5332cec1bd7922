#include "tests/support/guest.hpp"

#include <bit>

namespace oribi::test {
namespace {

ORIBI_ENGINE_SUITE(numeric);

float f32(std::uint32_t bits) { return std::bit_cast<float>(bits); }

constexpr std::string_view operators = R"wat((module
  (func (export "div_s") (param i32 i32) (result i32) (i32.div_s (local.get 0) (local.get 1)))
  (func (export "rem_s") (param i32 i32) (result i32) (i32.rem_s (local.get 0) (local.get 1)))
  (func (export "unused") (param i32) (drop (i32.div_u (i32.const 1) (local.get 0))))
  (func (export "shl") (param i32 i32) (result i32) (i32.shl (local.get 0) (local.get 1)))
  (func (export "add") (param f32 f32) (result f32) (f32.add (local.get 0) (local.get 1)))
  (func (export "times one") (param f32) (result f32) (f32.mul (local.get 0) (f32.const 1)))
  (func (export "zero by zero") (result f32) (f32.div (f32.const 0) (f32.const 0)))
  (func (export "there and back") (param f32) (result f32) (f32.demote_f64 (f64.promote_f32 (local.get 0))))
  (func (export "min") (param f32 f32) (result f32) (f32.min (local.get 0) (local.get 1)))
  (func (export "floor") (param f32) (result f32) (f32.floor (local.get 0)))
  (func (export "trunc") (param f64) (result i32) (i32.trunc_f64_s (local.get 0)))))wat";

TEST_P(numeric, division_traps_even_when_unused_and_shifts_are_masked) {
    Guest guest = load(operators);
    EXPECT_EQ(guest.call("div_s", -7, 2), returned(-3));
    EXPECT_EQ(guest.call("div_s", 1, 0), trapped(TrapKind::division_by_zero));
    EXPECT_EQ(guest.call("div_s", INT32_MIN, -1), trapped(TrapKind::division_overflow));
    EXPECT_EQ(guest.call("rem_s", INT32_MIN, -1), returned(0));
    EXPECT_EQ(guest.call("unused", 0), trapped(TrapKind::division_by_zero));
    EXPECT_EQ(guest.call("shl", 1, 33), returned(2));
}

TEST_P(numeric, arithmetic_gives_the_chains_nan_bits) {
    Guest guest = load(operators);
    EXPECT_EQ(guest.call("add", f32(0x7f80'0001), f32(0xffc0'0002)), returned(f32(0x7fc0'0001)));
    EXPECT_EQ(guest.call("add", f32(0xffc0'0002), f32(0x7f80'0001)), returned(f32(0xffc0'0002)));
    EXPECT_EQ(guest.call("times one", f32(0x7f80'0001)), returned(f32(0x7fc0'0001)));
    EXPECT_EQ(guest.call("there and back", f32(0x7f80'0001)), returned(f32(0x7fc0'0001)));
    EXPECT_EQ(guest.call("zero by zero"), returned(f32(0xffc0'0000)));
    EXPECT_EQ(guest.call("min", 0.0F, -0.0F), returned(-0.0F));
}

TEST_P(numeric, the_semantics_differ_on_signalling_nans_and_the_edge_of_truncation) {
    Guest contract = load(operators), program = load(operators, Rules::wasm2);
    const float signalling = f32(0x7f80'0001), quiet = f32(0x7fc0'0001);
    EXPECT_EQ(contract.call("min", 1.0F, signalling), returned(signalling));
    EXPECT_EQ(program.call("min", 1.0F, signalling), returned(quiet));
    EXPECT_EQ(contract.call("floor", signalling), returned(signalling));
    EXPECT_EQ(program.call("floor", signalling), returned(quiet));
    EXPECT_EQ(contract.call("trunc", -2147483648.0), returned(INT32_MIN));
    EXPECT_EQ(contract.call("trunc", -2147483648.5), trapped(TrapKind::invalid_conversion));
    EXPECT_EQ(program.call("trunc", -2147483648.5), returned(INT32_MIN));
    EXPECT_EQ(program.call("trunc", -2147483649.0), trapped(TrapKind::invalid_conversion));
}

TEST_P(numeric, a_vector_keeps_its_bits_from_one_shape_to_another) {
    Guest guest = load(R"wat((module (func (export "f") (param i64) (result i64)
      (i64x2.extract_lane 1 (i8x16.neg (f32x4.neg (i64x2.splat (local.get 0))))))))wat",
                       Rules::wasm2);
    EXPECT_EQ(guest.call("f", std::uint64_t{0x0102'0304'8506'0708}), returned(std::uint64_t{0x7ffe'fdfc'fbfa'f9f8}));
}

TEST_P(numeric, a_signalling_nan_survives_as_any_of_several_results) {
    const Value narrow{ValueType::f32, {0x7fa0'0001, 0}}, wide{ValueType::f64, {0xfff0'0000'0000'0001, 0}};
    Guest guest = load(R"wat((module (func (export "f") (param f32 f64) (result f32 f64 f32 f64)
      (local.get 0) (local.get 1) (local.get 0) (local.get 1))))wat",
                       Rules::wasm2);
    EXPECT_EQ(guest.call("f", narrow, wide), returned(narrow, wide, narrow, wide));
}

TEST_P(numeric, the_left_nan_wins_in_every_pair_of_registers) {
    constexpr int live = 14;
    const auto get = [](int local) { return "(local.get " + std::to_string(local) + ")"; };
    for (const std::string op : {"f32.add", "f32.mul", "f64.add", "f64.mul", "f32x4.add", "f32x4.mul", "f64x2.add"}) {
        const std::string type = op[3] == 'x' ? "v128" : op.substr(0, 3);
        // Local i is a NaN whose lowest byte is i. Each result goes to memory, and that byte is added up.
        std::string locals;
        std::string body;
        int expected = 0;
        for (int i = 0; i < live; ++i) {
            locals += ' ' + type;
            body += "(i64.store (i32.const 0) (i64.const " + std::to_string(0x7ff8'0000'7fc0'0000 + i) + "))";
            body += "(local.set " + std::to_string(i) + " (" + type + ".load (i32.const 0)))";
        }
        body += "(i32.const 0)";
        for (int left = 0; left < live; ++left) {
            for (int right = 0; right < left; ++right) {
                expected += 3 * left + right;
                for (const auto& [a, b] : {std::pair{left, right}, {right, left}})
                    body += '(' + type + ".store (i32.const 0) (" + op + get(a) + get(b) + "))" +
                            "(i32.add (i32.mul (i32.load8_u (i32.const 0)) (i32.const " + (a > b ? "3" : "1") + ")))";
            }
        }
        const std::string text = "(memory 1) (func (export \"f\") (result i32) (local" + locals + ')' + body + ')';
        EXPECT_EQ(load(text, Rules::wasm2).call("f"), returned(expected)) << op;
    }
}

}  // namespace
}  // namespace oribi::test
