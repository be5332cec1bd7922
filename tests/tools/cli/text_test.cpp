// How the command line reads and shows values and untrusted text.

#include "tools/cli/console.hpp"
#include "tools/cli/values.hpp"

#include <gtest/gtest.h>

#include <random>

namespace oribi::cli {
namespace {

using enum ValueType;

std::string shown(ValueType type, std::string_view text) {
    const auto value = parse_value(type, text);
    return value ? format_value(*value) : "refused";
}

TEST(values, integers_take_the_signed_and_the_unsigned_range) {
    EXPECT_EQ(shown(i32, "-2147483648"), "-2147483648");
    EXPECT_EQ(shown(i32, "-2147483649"), "refused");
    EXPECT_EQ(shown(i32, "4294967295"), "-1");
    EXPECT_EQ(shown(i32, "4294967296"), "refused");
    EXPECT_EQ(shown(i64, "-0x8000000000000000"), "-9223372036854775808");
    EXPECT_EQ(shown(i64, "18446744073709551616"), "refused");
    EXPECT_EQ(shown(i64, "+010"), "10");
}

TEST(values, floats_keep_their_sign_and_payload) {
    for (const char* text : {"0.1", "-0", "1e+30", "inf", "-inf", "nan", "-nan", "nan:0x1", "-nan:0x7fffff"}) {
        EXPECT_EQ(shown(f32, text), text);
        EXPECT_EQ(shown(f64, text), text);
    }
    EXPECT_EQ(shown(f32, "0x1.8p1"), "3");
    EXPECT_EQ(shown(f32, "1e39"), "refused");
    EXPECT_EQ(shown(f32, "nan:0x800000"), "refused");
    EXPECT_EQ(shown(f32, "nan:0x0"), "refused");
}

TEST(values, what_is_not_wholly_a_value_is_refused) {
    for (const ValueType type : {i32, i64, f32, f64, v128, funcref, externref})
        for (const char* text : {"", "-", "--1", "+-1", "0x", "0x-1", "1 ", " 1", "1x", "1,5", "nanny"})
            EXPECT_EQ(shown(type, text), "refused") << text;
}

TEST(values, any_bits_survive_being_shown_and_read) {
    std::mt19937_64 random{1};
    for (int round = 0; round < 2000; ++round) {
        for (const ValueType type : {i32, i64, f32, f64, v128}) {
            const Value value{type, {random() >> (round % 64), random()}};
            ASSERT_EQ(parse_value(type, format_value(value)), value) << format_value(value);
        }
    }
    EXPECT_EQ(shown(externref, "null"), "null");
}

TEST(escaped, keeps_readable_text) { EXPECT_EQ(escaped("naïve 名前 🦌 \"a\\b\""), "naïve 名前 🦌 \"a\\b\""); }

TEST(escaped, disarms_controls_and_broken_encodings) {
    EXPECT_EQ(escaped("a\x1b[2J\r\n\x7f"), R"(a\x1b[2J\x0d\x0a\x7f)");
    EXPECT_EQ(escaped("\xc2\x9b"), R"(\xc2\x9b)");            // The one-character CSI.
    EXPECT_EQ(escaped("\xe2\x80\xae"), R"(\xe2\x80\xae)");    // Right-to-left override.
    EXPECT_EQ(escaped("\xc1\x81"), R"(\xc1\x81)");            // Overlong.
    EXPECT_EQ(escaped("\xed\xa0\x80"), R"(\xed\xa0\x80)");    // A surrogate.
    EXPECT_EQ(escaped("\xe5\x90!\xe5"), R"(\xe5\x90!\xe5)");  // Cut short.
}

}  // namespace
}  // namespace oribi::cli
