// The results that an Antelope node gave for numeric operators on edge values.
#include "executor/antelope/fail.hpp"
#include "tests/support/guest.hpp"
#include "tests/support/gzip.hpp"

#include <cmath>
#include <map>
#include <random>
#include <sstream>

namespace oribi::test {
namespace {

using antelope::concat;

/// An expression over `A` and `B`, their values, and the bits of its result in hexadecimal, or "trap".
struct Row {
    std::string expression;
    Value a;
    Value b;
    std::string result;
};

Value parse_value(std::string_view type, const std::string& hex) {
    for (const ValueType known : {ValueType::i32, ValueType::i64, ValueType::f32, ValueType::f64})
        if (to_string(known) == type) return {known, Slot{std::stoull(hex, nullptr, 16)}};
    throw std::runtime_error{concat("unknown type ", type)};
}

std::vector<Row> recorded_rows() {
    std::istringstream in{read_gzip(ORIBI_SOURCE_DIR "/tests/data/numeric/vectors.tsv.gz")};
    std::string expression, type, a, b, result;
    std::getline(in, expression);  // The heading.
    std::vector<Row> rows;
    while (std::getline(in >> std::ws, expression, '\t') >> type >> a >> b >> result)
        rows.push_back({expression, parse_value(type, a), parse_value(type, b), result});
    return rows;
}

std::string result_type(const std::string& expression) {
    for (const char* comparison : {"eq ", "ne ", "lt ", "le ", "gt ", "ge "})
        if (expression.substr(sizeof "(f32").starts_with(comparison)) return "i32";
    return expression.substr(1, 3);
}

template <class Float>
void write_float(std::ostream& out, const Value& value) {
    constexpr std::uint64_t payload = (1ULL << (std::numeric_limits<Float>::digits - 1)) - 1;
    const auto number = value.as<Float>();
    if (std::isnan(number))
        out << (std::signbit(number) ? "-" : "") << "nan:0x" << std::hex << (value.bits().low & payload);
    else
        out << std::hexfloat << number;
}

std::string constant(const Value& value) {
    std::ostringstream out;
    out << '(' << to_string(value.type()) << ".const ";
    switch (value.type()) {
    case ValueType::f32: write_float<float>(out, value); break;
    case ValueType::f64: write_float<double>(out, value); break;
    default: out << value.bits().low;
    }
    return out.str() + ')';
}

/// The row as a function of its operands, without its name. `A` or `B` may be a constant in the code instead.
std::string function_text(const Row& row, bool constant_a, bool constant_b) {
    const std::string_view type = to_string(row.a.type());
    std::string text = concat("(param ", type, " ", type, ") (result ", result_type(row.expression), ") ");
    for (const char letter : row.expression) {
        if (letter == 'A')
            text += constant_a ? constant(row.a) : "(local.get 0)";
        else if (letter == 'B')
            text += constant_b ? constant(row.b) : "(local.get 1)";
        else
            text += letter;
    }
    return text;
}

/// Functions, and the rows that each must satisfy.
using Plan = std::map<std::string, std::vector<Row>>;

void check(const Plan& plan, const auto& load) {
    std::string text = "(module ";
    for (const auto& [function, rows] : plan) text += concat("(func (export \"", function, "\") ", function, ")");
    Guest guest = load(text + ")");
    for (const auto& [function, rows] : plan) {
        for (const Row& row : rows) {
            const Outcome outcome = guest.run(function, {row.a, row.b});
            std::ostringstream result;
            if (outcome.trap)
                result << "trap";
            else
                result << std::hex << outcome.results.at(0).bits().low;
            EXPECT_EQ(result.str(), row.result) << function << " of " << constant(row.a) << constant(row.b);
        }
    }
}

ORIBI_ENGINE_SUITE(vectors);

TEST_P(vectors, every_row_holds) {
    const std::vector<Row> rows = recorded_rows();
    ASSERT_EQ(rows.size(), 69'300U);
    Plan plan;
    for (const Row& row : rows) plan[function_text(row, false, false)].push_back(row);
    check(plan, [&](std::string_view text) { return load(text); });
}

// An optimiser folds constants by rules of its own. Each such row is a function to compile, so this takes a sample.
TEST_P(vectors, rows_hold_with_constant_operands) {
    std::map<std::string, std::vector<Row>> by_expression;
    for (const Row& row : recorded_rows()) by_expression[row.expression].push_back(row);
    std::mt19937 random{1};
    Plan plan;
    for (const auto& [expression, rows] : by_expression) {
        for (std::size_t taken = 0; taken < 3 + rows.size() / 100; ++taken) {
            const Row& row = rows[random() % rows.size()];
            plan[function_text(row, true, true)].push_back(row);
            plan[function_text(row, taken % 2 == 0, taken % 2 != 0)].push_back(row);
        }
    }
    check(plan, [&](std::string_view text) { return load(text); });
}

}  // namespace
}  // namespace oribi::test
