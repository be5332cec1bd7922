// Native code inlines some host functions. The interpreter calls the real ones, so it is the reference here.
#include "executor/antelope/fail.hpp"
#include "tests/support/guest.hpp"

#include <oribi/antelope/antelope.hpp>

#include <gmock/gmock.h>

#include <numeric>
#include <random>
#include <set>

namespace oribi::test {
namespace {

using antelope::concat;
using testing::ElementsAre;
using testing::IsSupersetOf;

constexpr std::uint32_t end = 65536;
constexpr std::uint32_t terminator = 1000;  ///< The only zero in memory.
constexpr const char* success = "ok";
constexpr const char* trap = "wasm_execution_error";
constexpr const char* overlap = "overlapping_memory_error";
constexpr const char* asserted = "eosio_assert_message_exception";

using Arguments = std::vector<Value>;
using Cases = std::vector<Arguments>;

/// How a contract makes a call.
struct Shape {
    unsigned constants = 0;  ///< A bit for each argument that is a constant in the code.
    std::string before;      ///< Code that runs first.
    unsigned frame = 1;      ///< The depth of the caller.
};

constexpr unsigned third = 0b100;
constexpr unsigned all = 0b11111;

/// What a contract could tell. A failed action leaves no memory behind.
struct Observed {
    std::string error = success;
    std::string detail;  ///< The result, the kind of trap or the message.
    std::string memory;
};

void snapshot(Caller& caller) {
    const Bytes memory = caller.memory();
    caller.context<Observed>()->memory.assign(reinterpret_cast<const char*>(memory.data()), memory.size());
}

std::string data_segment() {
    std::minstd_rand random{1};
    std::string text = R"((data (i32.const 0) ")";
    for (std::uint32_t at = 0; at < end; ++at)
        text += at == terminator ? "\\00" : std::string(1, static_cast<char>(']' + random() % 34));
    return text + "\")";
}

std::string signature(std::string_view keyword, const std::vector<ValueType>& types) {
    std::string text = concat("(", keyword);
    for (const ValueType type : types) text += concat(" ", to_string(type));
    return text + ")";
}

/// The arguments as a call gives them.
std::string operands(const Arguments& arguments, unsigned constants) {
    std::string text;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        text += (constants >> i & 1) != 0
                    ? concat("(", to_string(arguments[i].type()), ".const ", arguments[i].bits().low, ")")
                    : concat("(local.get ", i, ")");
    }
    return text;
}

class builtins : public testing::Test {
protected:
    /// Expects both engines to agree on every case, and returns the errors that they gave.
    std::set<std::string> compare(std::string_view name, const Cases& cases, const Shape& shape = {}) {
        const HostFunction& builtin = *antelope::imports().find("env", name);
        EXPECT_NE(builtin.builtin, Builtin::none);
        Imports imports;
        imports.define("env", "builtin", builtin).define("env", "snapshot", host_function<snapshot>());
        const auto wasm = wat(module_text(builtin.type, cases, shape));
        const auto load = [&](Strategy strategy) {
            return shared_engine().load(wasm, imports, {.rules = Rules::antelope, .strategy = strategy});
        };
        const Module native = load(Strategy::aot);
        const Module interpreted = load(Strategy::interpreter);
        EXPECT_EQ(native.wait().state, CompileState::optimised);

        std::set<std::string> errors;
        for (const Arguments& arguments : cases) {
            const std::string entry = operands(arguments, shape.constants);
            const Observed expected = observe(interpreted.function(entry).value(), arguments);
            const Observed actual = observe(native.function(entry).value(), arguments);
            if (actual.error != expected.error || actual.detail != expected.detail ||
                actual.memory != expected.memory) {
                ADD_FAILURE() << name << testing::PrintToString(arguments) << " as " << entry << " after \""
                              << shape.before << "\" gives " << actual.error << ' ' << actual.detail << ", not "
                              << expected.error << ' ' << expected.detail << ", or other memory";
                break;
            }
            errors.insert(expected.error);
        }
        return errors;
    }

private:
    /// Exports a function for each different list of operands, under that text.
    static std::string module_text(const FunctionType& type, const Cases& cases, const Shape& shape) {
        const std::string result = signature("result", type.results);
        const std::string types = signature("param", type.params) + result;
        std::string text = concat(R"((module (import "env" "builtin" (func $builtin )", types, "))",
                                  R"((import "env" "snapshot" (func $snapshot)) (memory 1))", data_segment());
        std::set<std::string> entries;
        for (const Arguments& arguments : cases) {
            const std::string entry = operands(arguments, shape.constants);
            if (!entries.insert(entry).second) continue;
            std::string call = concat(shape.before, "(call $builtin ", entry, ")");
            if (shape.frame > 1) {
                const std::string self = concat("$descend", entries.size(), " ");
                const std::string pass_on = concat("(call ", self, operands(arguments, 0));
                text += concat("(func ", self, signature("param", type.params), "(param $left i32)", result, "(if ",
                               result, "(local.get $left) (then ", pass_on,
                               "(i32.sub (local.get $left) (i32.const 1)))) (else ", call, ")))");
                call = concat(pass_on, "(i32.const ", shape.frame - 2, "))");
            }
            text += concat("(func (export \"", entry, "\")", types, call, "(call $snapshot))");
        }
        return text + ")";
    }

    Observed observe(const Function& function, const Arguments& arguments) {
        Observed observed;
        try {
            const Outcome outcome = executor_.run(function, arguments, {.context = &observed});
            if (outcome.trap)
                return {std::string{antelope::Error{*outcome.trap}.name()}, concat(to_string(outcome.trap->kind)), {}};
            observed.detail = testing::PrintToString(outcome.results);
        } catch (const antelope::Error& error) {
            return {std::string{error.name()}, error.what(), {}};
        }
        return observed;
    }

    Executor executor_{shared_engine()};
};

/// Ranges that are apart, adjacent, overlapping by a byte or wholly, and on both sides of the end of memory.
Cases ranges(std::span<const std::uint32_t> lengths) {
    Cases cases;
    for (const std::uint32_t length : lengths) {
        constexpr std::uint32_t middle = 4093;
        for (const std::uint32_t other : {0U, middle, middle + 1, middle + length - 1, middle + length,
                                          end - length - 1, end - length, end - length + 1, end, ~0U, -length}) {
            cases.push_back({middle, other, length});
            cases.push_back({other, middle, length});
        }
        cases.push_back({end - length + 1, end - length, length});
    }
    return cases;
}

Cases short_ranges() {
    std::array<std::uint32_t, 201> lengths{};
    std::iota(lengths.begin(), lengths.end(), 0);
    return ranges(lengths);
}

constexpr std::array bulk_functions{"memcpy", "memmove", "memset"};
constexpr std::array shifts{"__ashlti3", "__lshlti3", "__lshrti3", "__ashrti3"};

TEST_F(builtins, memcpy_agrees_at_every_short_length) {
    for (const unsigned constants : {0U, third})
        EXPECT_THAT(compare("memcpy", short_ranges(), {constants}), ElementsAre(success, overlap, trap));
}

TEST_F(builtins, memmove_and_memset_agree_at_every_short_length) {
    for (const char* name : {"memmove", "memset"})
        for (const unsigned constants : {0U, third})
            EXPECT_THAT(compare(name, short_ranges(), {constants}), ElementsAre(success, trap));
}

TEST_F(builtins, huge_lengths_agree) {
    const Cases cases = ranges(std::array{4000U, end - 4093, end, 1U << 31, ~0U});
    for (const char* name : bulk_functions)
        for (const unsigned constants : {0U, third})
            EXPECT_THAT(compare(name, cases, {constants}), IsSupersetOf({success, trap}));
}

TEST_F(builtins, constant_addresses_agree) {
    for (const char* name : bulk_functions)
        EXPECT_THAT(compare(name, ranges(std::array{0U, 1U, 24U, 128U}), {all}), IsSupersetOf({success, trap}));
}

TEST_F(builtins, an_empty_range_may_be_read_at_the_end_of_memory_but_not_written) {
    for (const char* name : bulk_functions) {
        EXPECT_THAT(compare(name, {{end - 1, end, 0}}), ElementsAre(success));
        EXPECT_THAT(compare(name, {{end, 0, 0}}), ElementsAre(trap));
    }
}

// Each changes what the data segment and the initial size suggest about a message.
constexpr std::array disturbances{
    "",
    "(i32.store8 (i32.const 1000) (i32.const 1))",
    "(i32.store8 (i32.const 65535) (i32.const 0))",
    "(drop (memory.grow (i32.const 1)))",
    "(drop (memory.grow (i32.const -1)))",
};

TEST_F(builtins, eosio_assert_checks_that_its_message_ends) {
    Cases cases;
    for (const std::uint32_t condition : {0U, 1U, 1U << 31})
        for (const std::uint32_t text : {0U, terminator, terminator + 1, end - 1, end, 2 * end, ~0U})
            cases.push_back({condition, text});
    std::set<std::string> errors;
    for (const char* before : disturbances)
        for (const unsigned constants : {0U, 0b10U, all})
            errors.merge(compare("eosio_assert", cases, {constants, before}));
    EXPECT_THAT(errors, ElementsAre(asserted, success, trap));
}

TEST_F(builtins, eosio_assert_message_checks_its_range) {
    Cases cases;
    for (const std::uint32_t condition : {0U, 256U})
        for (const std::uint32_t text : {0U, end - 1, end, end + 1, ~0U})
            for (const std::uint32_t length : {0U, 1U, 2U, ~0U}) cases.push_back({condition, text, length});
    std::set<std::string> errors;
    for (const char* before : disturbances)
        for (const unsigned constants : {0U, all})
            errors.merge(compare("eosio_assert_message", cases, {constants, before}));
    EXPECT_THAT(errors, ElementsAre(asserted, success, trap));
}

TEST_F(builtins, eosio_assert_code_refuses_a_reserved_code_only_when_it_fails) {
    Cases cases;
    for (const std::uint32_t condition : {0U, 2U})
        for (const std::uint64_t code : {0UL, 9'999'999'999'999'999'999UL, 10'000'000'000'000'000'000UL})
            cases.push_back({condition, code});
    for (const unsigned constants : {0U, all}) {
        EXPECT_THAT(compare("eosio_assert_code", cases, {constants}),
                    ElementsAre("eosio_assert_code_exception", success, "restricted_error_code_exception"));
    }
}

constexpr std::array outputs{0U, 1U, end - 16, end - 15, end - 8, end, -16U, -8U};
constexpr std::uint64_t low = 0xfedc'ba98'7654'3211;
constexpr std::uint64_t high = 0x8123'4567'89ab'cdef;

TEST_F(builtins, multiplication_agrees) {
    Cases cases;
    for (const std::uint32_t out : outputs)
        for (const std::uint64_t word : {0UL, 1UL, high, ~0UL}) cases.push_back({out, low, high, word, word});
    for (const unsigned constants : {0U, 0b11001U, all})
        EXPECT_THAT(compare("__multi3", cases, {constants}), ElementsAre(success, trap));
}

TEST_F(builtins, shifts_agree) {
    Cases cases;
    for (const std::uint32_t out : outputs) cases.push_back({out, low, high, 5});
    for (const std::uint32_t count : {0U, 1U, 63U, 64U, 65U, 127U, 128U, 129U, 256U, 1U << 31, ~0U})
        for (const std::uint64_t word : {high, ~high}) cases.push_back({32, low, word, count});
    for (const char* name : shifts)
        for (const unsigned constants : {0U, 0b1001U, all})
            EXPECT_THAT(compare(name, cases, {constants}), ElementsAre(success, trap));
}

TEST_F(builtins, an_inlined_call_still_takes_a_frame) {
    std::map<std::string, Cases> calls{
        {"eosio_assert", {{1, terminator}, {0, terminator}}},
        {"eosio_assert_message", {{1, 0, 4}, {0, 0, 4}}},
        {"eosio_assert_code", {{1, low}, {0, low}}},
        {"__multi3", {{32, low, high, low, high}, {0, low, high, low, high}}},
    };
    for (const char* name : bulk_functions) calls[name] = {{500, 32, 0}, {500, 32, 8}, {500, 32, 200}, {32, 32, 8}};
    for (const char* name : shifts) calls[name] = {{32, low, high, 5}, {0, low, high, 5}};
    for (const auto& [name, cases] : calls) {
        for (const unsigned constants : {0U, all}) {
            EXPECT_THAT(compare(name, cases, {.constants = constants, .frame = 250}), IsSupersetOf({success})) << name;
            EXPECT_THAT(compare(name, cases, {.constants = constants, .frame = 251}), ElementsAre(trap)) << name;
        }
    }
}

}  // namespace
}  // namespace oribi::test
