#include "compiler/wasm/module.hpp"
#include "compiler/wasm/op_table.hpp"
#include "tests/support/wat.hpp"

#include <gmock/gmock.h>

#include <random>

namespace oribi::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// The error, or nothing if the module is admitted.
std::string verdict(Bytes binary, Rules rules, const Limits& limits = {}) try {
    (void)wasm::decode(binary, rules, limits);
    return "";
} catch (const ModuleError& error) {
    return error.what();
}

std::string verdict(const std::string& fields, Rules rules = Rules::wasm2, const Limits& limits = {}) {
    return verdict(wat("(module " + fields + ')'), rules, limits);
}

std::vector<std::byte> module_of(std::initializer_list<int> sections) {
    std::vector<std::byte> binary = wat("(module)");
    binary.resize(8);
    for (const int byte : sections) binary.push_back(static_cast<std::byte>(byte));
    return binary;
}

/// A module with one function, whose body is its local declarations and then its code.
std::vector<std::byte> function_of(std::initializer_list<int> body) {
    const int size = static_cast<int>(body.size());
    std::vector<std::byte> binary = module_of({1, 4, 1, 0x60, 0, 0, 3, 2, 1, 0, 10, size + 2, 1, size});
    for (const int byte : body) binary.push_back(static_cast<std::byte>(byte));
    return binary;
}

std::string repeat(std::string_view text, int times) {
    std::string all;
    while (times-- > 0) all += text;
    return all;
}

TEST(decode, errors_name_the_stage_the_offset_and_the_cause) {
    EXPECT_EQ(verdict(Bytes{}, Rules::wasm2),
              "malformed module at offset 0x0: not WebAssembly: the magic number is missing");
    EXPECT_EQ(verdict(module_of({1, 5, 0xff, 0xff, 0xff, 0xff, 0x0f}), Rules::wasm2),
              "malformed module at offset 0xf: unexpected end: more elements than bytes");
    EXPECT_THAT(verdict("(func (result i32) i64.const 0)"),
                AllOf(HasSubstr("invalid"), HasSubstr("expected i32, found i64")));
    EXPECT_THAT(verdict("(func br 1)"), HasSubstr("unknown label"));
    EXPECT_THAT(verdict("(func (drop (i32.load (i32.const 0))))"), HasSubstr("unknown memory"));
    EXPECT_THAT(verdict(R"((func (export "a") (export "a")))"), HasSubstr("two exports"));
}

TEST(decode, antelope_refuses_each_later_feature_by_name_and_flag) {
    const std::pair<std::string, std::string> features[] = {
        {"(func (drop (i32.extend8_s (i32.const 0))))", "-mno-sign-ext"},
        {"(func (drop (i32.trunc_sat_f32_s (f32.const 0))))", "-mno-nontrapping-fptoint"},
        {"(type (func (result i32 i32)))", "-mno-multivalue"},
        {"(memory 1) (func (memory.fill (i32.const 0) (i32.const 0) (i32.const 0)))", "-mno-bulk-memory"},
        {"(func (param externref))", "-mno-reference-types"},
        {"(func (drop (v128.const i64x2 0 0)))", "-mno-simd128"},
    };
    for (const auto& [fields, flag] : features) {
        EXPECT_EQ(verdict(fields), "");
        for (const Rules rules : {Rules::antelope, Rules::antelope_legacy, Rules::antelope_deployed})
            EXPECT_THAT(verdict(fields, rules), HasSubstr(flag));
    }
}

TEST(decode, later_proposals_are_refused_by_name) {
    EXPECT_THAT(verdict(function_of({0, 0x12, 0, 0x0b}), Rules::wasm2), HasSubstr("tail calls"));
    EXPECT_THAT(verdict(function_of({0, 0x06, 0x40, 0x0b, 0x0b}), Rules::wasm2), HasSubstr("exception handling"));
    EXPECT_THAT(verdict(module_of({5, 4, 1, 3, 1, 1}), Rules::wasm2), HasSubstr("threads"));
    EXPECT_THAT(verdict(module_of({5, 3, 1, 4, 1}), Rules::wasm2), HasSubstr("memory64"));
}

TEST(decode, only_wasm3_admits_the_legacy_try_threads_and_garbage_collection_and_it_refuses_components) {
    const std::pair<std::vector<std::byte>, std::string> uses[] = {
        {function_of({0, 0x06, 0x40, 0x0b, 0x0b}), "legacy exception handling"},
        {module_of({5, 4, 1, 3, 1, 1}), "threads"},
        {module_of({1, 3, 1, 0x5f, 0}), "garbage collection"},
        {module_of({1, 3, 1, 0x4e, 0}), "garbage collection"},
        {module_of({1, 6, 1, 0x4f, 0, 0x60, 0, 0}), "garbage collection"},
        {function_of({1, 1, 0x6e, 0x0b}), "garbage collection"},
        {function_of({1, 1, 0x73, 0x0b}), "garbage collection"},
    };
    for (const auto& [binary, feature] : uses) {
        EXPECT_EQ(verdict(binary, Rules::wasm3), "");
        for (const Rules rules : {Rules::wasm2, Rules::antelope})
            EXPECT_THAT(verdict(binary, rules), HasSubstr(feature));
    }
    std::vector<std::byte> component = module_of({});
    component[4] = std::byte{0x0d};
    component[6] = std::byte{1};
    EXPECT_THAT(verdict(component, Rules::wasm3), HasSubstr("component model"));
}

TEST(decode, wasm2_and_antelope_refuse_every_instruction_of_wasm3) {
    for (const wasm::OpInfo& row : wasm::op_table) {
        if (row.feature <= wasm::Feature::simd) continue;
        const auto low = static_cast<std::uint8_t>(row.opcode);
        const auto binary = row.opcode > 0xffff ? function_of({0, 0xfd, static_cast<std::uint8_t>(low | 0x80), 2, 0x0b})
                            : row.opcode > 0xff ? function_of({0, static_cast<int>(row.opcode >> 8), low, 0x0b})
                                                : function_of({0, low, 0, 0x0b});
        for (const Rules rules : {Rules::wasm2, Rules::antelope, Rules::antelope_legacy, Rules::antelope_deployed})
            EXPECT_THAT(verdict(binary, rules), HasSubstr("later than WebAssembly 2.0")) << row.name;
    }
}

TEST(decode, a_type_has_at_most_63_supertypes_and_an_array_at_most_10000_operands) {
    const auto chain = [](int supertypes) {
        const int size = 5 + 5 * supertypes;
        std::vector<std::byte> binary =
            module_of({1, 0x80 | (size & 0x7f), size >> 7, supertypes + 1, 0x50, 0, 0x5f, 0});
        for (int above = 0; above < supertypes; ++above)
            for (const int byte : {0x50, 1, above, 0x5f, 0}) binary.push_back(static_cast<std::byte>(byte));
        return verdict(binary, Rules::wasm3);
    };
    EXPECT_EQ(chain(63), "");
    EXPECT_THAT(chain(64), HasSubstr("supertypes of a type: 64 is above the limit of 63"));
    const auto fixed = [](int count) {
        return verdict(module_of({1,          7,    2,   0x60, 0, 0, 0x5e, 0x7f, 0, 3,
                                  2,          1,    0,  // A function's type and an array's.
                                  10,         11,   1,   9,    0, 0, 0xfb, 8,    1, 0x80 | (count & 0x7f),
                                  count >> 7, 0x1a, 0x0b}),
                       Rules::wasm3);
    };
    EXPECT_EQ(fixed(10'000), "");
    EXPECT_THAT(fixed(10'001), HasSubstr("above the limit of 10000"));
}

TEST(decode, lax_encodings_pass_only_the_legacy_rules_and_stay_executable) {
    const std::vector<std::byte> modules[] = {module_of({5, 4, 1, 0x82, 1, 1}), function_of({0, 0x02, 0, 0x0b, 0x0b}),
                                              function_of({1, 0, 0x11, 0x0b})};
    for (const auto& binary : modules) {
        EXPECT_EQ(verdict(binary, Rules::antelope_legacy), "");
        EXPECT_EQ(verdict(binary, Rules::antelope_deployed), "");
        EXPECT_NE(verdict(binary, Rules::antelope), "");
    }
}

TEST(decode, some_code_after_the_end_passes_the_legacy_rules_but_cannot_run) {
    EXPECT_EQ(verdict(function_of({0, 0x0b, 0x01}), Rules::antelope_legacy), "");
    EXPECT_NE(verdict(function_of({0, 0x0b, 0x01}), Rules::antelope_deployed), "");
    EXPECT_NE(verdict(function_of({0, 0x0b, 0x01, 0x0b}), Rules::antelope_legacy), "");
}

TEST(decode, each_limit_admits_its_bound_and_no_more) {
    const auto admits_up_to = [](Rules rules, int bound, auto fields) {
        EXPECT_EQ(verdict(fields(bound), rules), "");
        EXPECT_THAT(verdict(fields(bound + 1), rules), HasSubstr("above the limit")) << fields(1);
    };
    const auto functions = [](int n) { return repeat("(func)", n); };
    const auto nested = [](int n) { return "(func " + repeat("block ", n) + repeat("end ", n) + ')'; };
    const auto locals = [](int n) {
        return "(func (param i64) (local" + repeat(" i64", n) + ") i64.const 0 i64.const 0 return)";
    };
    for (const Rules rules : {Rules::antelope, Rules::antelope_legacy}) {
        admits_up_to(rules, 528, [](int n) { return "(memory " + std::to_string(n) + ')'; });
        admits_up_to(rules, 1024, [](int n) { return "(table " + std::to_string(n) + " funcref)"; });
        admits_up_to(rules, 128, [](int n) { return repeat("(global (mut i64) (i64.const 0))", n); });
        admits_up_to(rules, 65535,
                     [](int n) { return "(memory 2) (data (i32.const " + std::to_string(n) + ") \"x\")"; });
    }
    admits_up_to(Rules::antelope, 8192, functions);
    admits_up_to(Rules::antelope_legacy, 1023, functions);
    admits_up_to(Rules::antelope, 1023, nested);
    admits_up_to(Rules::antelope_legacy_producer, 1023, nested);
    EXPECT_EQ(verdict(nested(1024), Rules::antelope_legacy), "");
    admits_up_to(Rules::antelope, 1022, locals);
    admits_up_to(Rules::antelope_legacy, 1023, locals);
}

TEST(decode, the_operand_tally_keeps_what_a_jump_discards_and_stops_after_two_jumps) {
    const Limits limits{.max_func_local_bytes = 8};
    EXPECT_EQ(verdict("(func (block i64.const 0 drop) i64.const 0 drop)", Rules::antelope, limits), "");
    EXPECT_NE(verdict("(func (block i64.const 0 br 0) i64.const 0 drop)", Rules::antelope, limits), "");
    EXPECT_EQ(verdict("(func (block br 0 br 0) i64.const 0 i64.const 0 drop drop)", Rules::antelope, limits), "");
}

TEST(decode, damaged_modules_are_refused_or_admitted_but_never_crash) {
    const auto good = wat(R"wat((module (import "a" "b" (func $h (param i32))) (memory 1) (table 1 funcref)
      (global (mut i32) (i32.const 1)) (elem (i32.const 0) $f) (data (i32.const 0) "abc")
      (func $f (export "f") (param i32) (result i32) (local f64)
        (loop (br_table 0 0 (local.get 0))) (call $h (global.get 0)) (i32.load (local.get 0)))))wat");
    std::mt19937 random{1};
    int refused = 0;
    for (int round = 0; round < 20'000; ++round) {
        auto bad = good;
        bad[random() % bad.size()] = static_cast<std::byte>(random());
        if (round % 8 == 0) bad.resize(random() % bad.size());
        refused += verdict(bad, static_cast<Rules>(round % 5)).empty() ? 0 : 1;
    }
    EXPECT_GT(refused, 10'000);
}

}  // namespace
}  // namespace oribi::test
