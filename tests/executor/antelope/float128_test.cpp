#include "tests/executor/antelope/mock_chain.hpp"

#include <bit>
#include <cfenv>

namespace oribi::test {
namespace {

using namespace antelope;
using namespace antelope::mock;

constexpr Uint128 quad(std::uint64_t high, std::uint64_t low = 0) { return Uint128{high} << 64 | low; }
constexpr Uint128 exactly(double value) { return std::bit_cast<Uint128>(static_cast<__float128>(value)); }
constexpr Uint128 power(int exponent) { return Uint128{1} << exponent; }
constexpr float f32(std::uint32_t bits) { return std::bit_cast<float>(bits); }
constexpr double f64(std::uint64_t bits) { return std::bit_cast<double>(bits); }
constexpr Uint128 bits(double value) { return std::bit_cast<std::uint64_t>(value); }

constexpr Uint128 zero = 0;
constexpr Uint128 ones = ~zero;
constexpr Uint128 sign = power(127);
constexpr Uint128 one = exactly(1);
constexpr Uint128 tiniest = 1;
constexpr Uint128 infinity = quad(0x7fff'0000'0000'0000);
constexpr Uint128 largest = infinity - 1;
constexpr Uint128 quiet = power(111);
constexpr Uint128 signalling_nan = infinity | 5;
constexpr Uint128 quiet_nan = infinity | quiet | 9;

/// A module that exports each compiler builtin. A 128-bit result comes back as two i64.
std::string wrappers() {
    std::string imported;
    std::string exported;
    for (const HostFunctionInfo& info : host_functions()) {
        if (!info.name.starts_with("__")) continue;
        const FunctionType& type = imports().find("env", info.name)->type;
        const bool indirect = type.results.empty();
        std::string params;
        std::string arguments;
        for (std::size_t i = 0; const ValueType param : std::span{type.params}.subspan(indirect ? 1 : 0)) {
            params += concat(" ", oribi::to_string(param));
            arguments += concat("(local.get ", i++, ")");
        }
        const std::string result = indirect ? "" : concat("(result ", oribi::to_string(type.results[0]), ")");
        imported += concat(R"((import "env" ")", info.name, R"(" (func $)", info.name, " (param",
                           indirect ? " i32" : "", params, ")", result, "))");
        exported += concat(R"((func (export ")", info.name, R"(") (param)", params, ")");
        exported += indirect ? concat("(result i64 i64) (call $", info.name, " (i32.const 3)", arguments,
                                      ") (i64.load (i32.const 3)) (i64.load (i32.const 11)))")
                             : concat(result, "(call $", info.name, " ", arguments, "))");
    }
    return concat("(module ", imported, "(memory 1)", exported, ")");
}

class float128 : public testing::Test {
protected:
    /// The bits of the result, zero-extended.
    Uint128 call(std::string_view name, auto... operands) {
        std::vector<Value> arguments;
        (append(arguments, operands), ...);
        const std::vector<Value> results = executor_.run(module_.function(name).value(), arguments).results;
        return quad(results.size() == 2 ? results[1].bits().low : 0, results.at(0).bits().low);
    }

    /// What `name` says of a pair that is less, equal, greater, and unordered either way.
    std::vector<std::int32_t> verdicts(std::string_view name) {
        std::vector<std::int32_t> all;
        for (const auto& [a, b] : {std::pair{sign | infinity, sign | one},
                                   {sign, zero},
                                   {one + 1, one},
                                   {sign | signalling_nan, one},
                                   {one, quiet_nan}})
            all.push_back(static_cast<std::int32_t>(call(name, a, b)));
        return all;
    }

private:
    static void append(std::vector<Value>& arguments, Number auto operand) { arguments.emplace_back(operand); }
    static void append(std::vector<Value>& arguments, Uint128 operand) {
        arguments.emplace_back(static_cast<std::uint64_t>(operand));
        arguments.emplace_back(static_cast<std::uint64_t>(operand >> 64));
    }

    Module module_ = shared_engine().load(wat(wrappers()), imports(), {.strategy = Strategy::interpreter});
    Executor executor_{shared_engine()};
};

TEST_F(float128, arithmetic_rounds_to_the_nearest_even) {
    EXPECT_EQ(call("__addtf3", one, exactly(0x1p-113)), one);
    EXPECT_EQ(call("__addtf3", one + 1, exactly(0x1p-113)), one + 2);
    EXPECT_EQ(call("__subtf3", one, exactly(3)), exactly(-2));
    EXPECT_EQ(call("__multf3", Uint128{3}, exactly(0.5)), 2);
    EXPECT_EQ(call("__multf3", largest, exactly(2)), infinity);
    EXPECT_EQ(call("__divtf3", one, exactly(3)), quad(0x3ffd'5555'5555'5555, 0x5555'5555'5555'5555));
    EXPECT_EQ(call("__divtf3", one, sign), sign | infinity);
}

TEST_F(float128, the_embedders_rounding_mode_changes_nothing) {
    ASSERT_EQ(std::fesetround(FE_UPWARD), 0);
    const Uint128 sum = call("__addtf3", one, tiniest);
    const Uint128 integer = call("__fixtfsi", exactly(2.25));
    const Uint128 converted = call("__floatuntidf", power(100) + 1);
    ASSERT_EQ(std::fesetround(FE_TONEAREST), 0);
    EXPECT_EQ(sum, one);
    EXPECT_EQ(integer, 2);
    EXPECT_EQ(converted, bits(0x1p100));
}

TEST_F(float128, the_first_nan_wins_and_is_quieted) {
    for (const char* name : {"__addtf3", "__subtf3", "__multf3", "__divtf3"}) {
        EXPECT_EQ(call(name, signalling_nan, quiet_nan), signalling_nan | quiet) << name;
        EXPECT_EQ(call(name, quiet_nan, sign | signalling_nan), quiet_nan) << name;
        EXPECT_EQ(call(name, one, sign | signalling_nan), sign | signalling_nan | quiet) << name;
    }
}

TEST_F(float128, an_invalid_operation_gives_a_negative_nan) {
    constexpr Uint128 invalid = quad(0xffff'8000'0000'0000);
    EXPECT_EQ(call("__addtf3", infinity, sign | infinity), invalid);
    EXPECT_EQ(call("__subtf3", infinity, infinity), invalid);
    EXPECT_EQ(call("__multf3", zero, infinity), invalid);
    EXPECT_EQ(call("__divtf3", zero, zero), invalid);
}

TEST_F(float128, negation_flips_the_sign_and_no_more) {
    EXPECT_EQ(call("__negtf2", signalling_nan), sign | signalling_nan);
    EXPECT_EQ(call("__negtf2", sign), zero);
}

TEST_F(float128, widening_is_exact_and_narrowing_rounds_once) {
    EXPECT_EQ(call("__extendsftf2", f32(1)), quad(0x3f6a'0000'0000'0000));
    EXPECT_EQ(call("__extenddftf2", -1.5), quad(0xbfff'8000'0000'0000));
    EXPECT_EQ(call("__trunctfsf2", exactly(1 + 0x1p-24)), 0x3f80'0000);
    EXPECT_EQ(call("__trunctfsf2", exactly(1 + 0x1p-24) + 1), 0x3f80'0001);
    EXPECT_EQ(call("__trunctfdf2", largest), 0x7ff0'0000'0000'0000);
    EXPECT_EQ(call("__trunctfdf2", sign | tiniest), bits(-0.0));
}

TEST_F(float128, a_converted_nan_keeps_its_sign_and_leading_payload) {
    EXPECT_EQ(call("__extendsftf2", f32(0xff80'0001)), quad(0xffff'8000'0200'0000));
    EXPECT_EQ(call("__extenddftf2", f64(0x7ff0'0000'0000'0001)), quad(0x7fff'8000'0000'0000, 1ULL << 60));
    EXPECT_EQ(call("__trunctfsf2", quad(0xffff'0000'03ff'ffff)), 0xffc0'0001);
    EXPECT_EQ(call("__trunctfdf2", signalling_nan), 0x7ff8'0000'0000'0000);
}

TEST_F(float128, conversion_to_32_and_64_bits_rounds_to_the_nearest_even) {
    for (const char* name : {"__fixtfsi", "__fixtfdi", "__fixunstfsi", "__fixunstfdi"}) {
        EXPECT_EQ(call(name, exactly(2.5)), 2) << name;
        EXPECT_EQ(call(name, exactly(2.5) + 1), 3) << name;
        EXPECT_EQ(call(name, exactly(3.5)), 4) << name;
        EXPECT_EQ(call(name, exactly(-0.5)), 0) << name;
    }
    EXPECT_EQ(call("__fixtfsi", exactly(-1.75)), 0xffff'fffe);
    EXPECT_EQ(call("__fixtfsi", exactly(0x1p31 - 0.5) - 1), 0x7fff'ffff);
    EXPECT_EQ(call("__fixtfdi", exactly(0x1p63) - power(50)), power(63) - 1);
    EXPECT_EQ(call("__fixunstfdi", exactly(0x1p64) - power(50)), power(64) - 2);
}

TEST_F(float128, what_does_not_fit_32_or_64_bits_gives_the_indefinite_integer) {
    for (const Uint128 value :
         {exactly(0x1p64), exactly(-0x1.8p112), exactly(-0x1.8p113), infinity, sign | quiet_nan}) {
        EXPECT_EQ(call("__fixtfsi", value), power(31));
        EXPECT_EQ(call("__fixtfdi", value), power(63));
        EXPECT_EQ(call("__fixunstfsi", value), power(32) - 1);
        EXPECT_EQ(call("__fixunstfdi", value), power(64) - 1);
    }
    EXPECT_EQ(call("__fixtfsi", exactly(0x1p31 - 0.5)), power(31));
    EXPECT_EQ(call("__fixunstfsi", exactly(-0.5) + 1), power(32) - 1);
}

TEST_F(float128, conversion_to_128_bits_truncates_then_wraps_then_saturates) {
    struct Case {
        double value;
        Uint128 as_signed;
        Uint128 as_unsigned;
    };
    const double nan = std::numeric_limits<double>::quiet_NaN();
    for (const auto& [value, as_signed, as_unsigned] : {Case{1.75, 1, 1},
                                                        {-1.75, ones, 0},
                                                        {0x1p127, sign, sign},
                                                        {0x1.8p127, 3 * power(126), 3 * power(126)},
                                                        {-0x1.8p127, power(126), 0},
                                                        {nan, sign - 1, ones},
                                                        {-nan, sign, 0}}) {
        SCOPED_TRACE(value);
        EXPECT_EQ(call("__fixsfti", static_cast<float>(value)), as_signed);
        EXPECT_EQ(call("__fixdfti", value), as_signed);
        EXPECT_EQ(call("__fixtfti", exactly(value)), as_signed);
        EXPECT_EQ(call("__fixunssfti", static_cast<float>(value)), as_unsigned);
        EXPECT_EQ(call("__fixunsdfti", value), as_unsigned);
        EXPECT_EQ(call("__fixunstfti", exactly(value)), as_unsigned);
    }
    EXPECT_EQ(call("__fixtfti", exactly(0x1p128) - 1), -power(15));
    EXPECT_EQ(call("__fixdfti", 0x1p128), sign - 1);
    EXPECT_EQ(call("__fixunsdfti", 0x1p128), ones);
}

TEST_F(float128, integers_convert_by_their_signedness) {
    EXPECT_EQ(call("__floatsidf", -1), bits(-1));
    EXPECT_EQ(call("__floatsitf", -1), exactly(-1));
    EXPECT_EQ(call("__floatunsitf", -1), exactly(0x1p32 - 1));
    EXPECT_EQ(call("__floatditf", std::int64_t{-1}), exactly(-1));
    EXPECT_EQ(call("__floatunditf", std::int64_t{-1}), exactly(0x1p64) - power(49));
    EXPECT_EQ(call("__floattidf", sign), bits(-0x1p127));
    EXPECT_EQ(call("__floattidf", power(100) + power(47)), bits(0x1p100));
    EXPECT_EQ(call("__floattidf", power(100) + power(47) + 1), bits(0x1p100) + 1);
    EXPECT_EQ(call("__floatuntidf", ones), bits(0x1p128));
}

TEST_F(float128, comparisons_differ_only_in_their_answer_for_a_nan) {
    for (const char* name : {"__cmptf2", "__eqtf2", "__netf2", "__letf2"})
        EXPECT_EQ(verdicts(name), (std::vector{-1, 0, 1, 1, 1})) << name;
    for (const char* name : {"__gttf2", "__lttf2"}) EXPECT_EQ(verdicts(name), (std::vector{-1, 0, 1, 0, 0})) << name;
    EXPECT_EQ(verdicts("__getf2"), (std::vector{-1, 0, 1, -1, -1}));
    EXPECT_EQ(verdicts("__unordtf2"), (std::vector{0, 0, 0, 1, 1}));
}

ORIBI_HOST_SUITE(float_console);

TEST_P(float_console, prints_in_scientific_notation) {
    EXPECT_EQ(run("(call $printsf (f32.const 0.1)) (call $printsf (f32.const -0))"), "1.000000e-01-0.000000e+00");
    EXPECT_EQ(run("(call $printsf (f32.const 16777215)) (call $printsf (f32.const -nan))"), "1.677722e+07-nan");
    EXPECT_EQ(run("(call $printdf (f64.const -0x1p-1074)) (call $printdf (f64.const inf))"),
              "-4.940656458412465e-324inf");
}

TEST_P(float_console, a_quad_is_rounded_to_80_bits_first) {
    const auto printed = [&](Uint128 value) { return run("(call $printqf #16)", std::as_bytes(std::span{&value, 1})); };
    EXPECT_EQ(printed(exactly(-1.5)), "-1.500000000000000000e+00");
    EXPECT_EQ(printed(largest), "inf");
    EXPECT_EQ(printed(tiniest), "0.000000000000000000e+00");
    EXPECT_EQ(printed(sign | power(49)), "-3.645199531882474603e-4951");
    EXPECT_EQ(printed(sign | signalling_nan), "-nan");
    EXPECT_EQ(run("(call $printqf #0)"), "wasm_execution_error");
}

}  // namespace
}  // namespace oribi::test
