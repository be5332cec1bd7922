#include "tools/wat/json_script.hpp"

#include <gmock/gmock.h>

#include <algorithm>

namespace oribi::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

text::Command parse(const std::string& fields) {
    const auto read = [](const std::string& name) { return std::vector<std::byte>(name.size()); };
    return text::parse_json_script(R"({"commands": [{"line": 7, )" + fields + "}]}", read).at(0);
}

text::Command call(const std::string& argument, const std::string& result) {
    return parse(R"("type": "assert_return", "action": {"type": "invoke", "field": "f", "args": [)" + argument +
                 R"(]}, "expected": [)" + result + "]");
}

bool admits(const std::string& result, ValueType type, std::uint64_t bits) {
    const auto alternatives = call("", result).results.value_or(std::vector<text::Alternatives>{}).at(0);
    return std::ranges::any_of(alternatives, [&](const auto& pattern) { return pattern.matches({type, {bits, 0}}); });
}

auto refusal(const std::string& cause) { return ThrowsMessage<std::invalid_argument>(HasSubstr(cause)); }

TEST(json_script, binary_modules_are_read_and_text_ones_skipped) {
    const text::Command module = parse(R"("type": "module_definition", "name": "$m", "filename": "a.wasm")");
    EXPECT_EQ(module.kind, text::Command::Kind::define);
    EXPECT_EQ(module.line, 7);
    EXPECT_EQ(module.instance, "$m");
    EXPECT_EQ(module.module.size(), 6);
    EXPECT_EQ(parse(R"("type": "assert_malformed", "module_type": "text", "text": "x")").kind,
              text::Command::Kind::skipped);
}

TEST(json_script, a_reference_without_a_value_is_any_but_null) {
    EXPECT_TRUE(admits(R"({"type": "funcref"})", ValueType::funcref, 64));
    EXPECT_FALSE(admits(R"({"type": "funcref"})", ValueType::funcref, 0));
    EXPECT_FALSE(admits(R"({"type": "funcref"})", ValueType::externref, 64));
}

TEST(json_script, null_may_be_of_one_kind_or_of_any) {
    EXPECT_TRUE(admits(R"({"type": "nullexnref"})", ValueType::exnref, 0));
    EXPECT_FALSE(admits(R"({"type": "nullexnref"})", ValueType::funcref, 0));
    EXPECT_TRUE(admits(R"({"type": "refnull"})", ValueType::externref, 0));
    EXPECT_FALSE(admits(R"({"type": "refnull"})", ValueType::externref, 1));
    EXPECT_FALSE(admits(R"({"type": "refnull"})", ValueType::i64, 0));
}

TEST(json_script, either_admits_each_of_its_values) {
    const std::string either =
        R"({"type": "either", "values": [{"type": "f32", "value": "1"}, {"type": "f32", "value": "nan:canonical"}]})";
    EXPECT_TRUE(admits(either, ValueType::f32, 1));
    EXPECT_TRUE(admits(either, ValueType::f32, 0xffc0'0000));
    EXPECT_FALSE(admits(either, ValueType::f32, 0x7fc0'0001));
}

TEST(json_script, errors_say_where_and_why) {
    EXPECT_THAT([] { parse("]"); }, refusal("not JSON: parse error at line 1"));
    EXPECT_THAT([] { parse(R"("type": "jump")"); }, refusal("command 1: unknown command 'jump'"));
    EXPECT_THAT([] { parse(R"("type": "register", "as": 1)"); }, refusal("'as' should be of type string"));
    EXPECT_THAT([] { call(R"({"type": "i32", "value": "4294967296"})", ""); }, refusal("not a number of 32 bits"));
    EXPECT_THAT([] { call(R"({"type": "v128", "lane_type": "i64", "value": ["0"]})", ""); }, refusal("lanes"));
    EXPECT_THAT([] { call(R"({"type": "funcref", "value": "5"})", ""); }, refusal("one definite value"));
}

}  // namespace
}  // namespace oribi::test
