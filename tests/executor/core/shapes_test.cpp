// Valid contracts in shapes that strain a compiler or a stack.
#include "tests/support/guest.hpp"

namespace oribi::test {
namespace {

ORIBI_ENGINE_SUITE(shapes);

template <class Piece>
std::string join(int count, Piece piece) {
    std::string text;
    for (int i = 0; i < count; ++i) text += piece(std::to_string(i));
    return text;
}

TEST_P(shapes, the_largest_frames_fit_at_the_greatest_depth) {
    const std::string locals = join(1000, [](const std::string&) { return " i64"; });
    const std::string fill = join(1000, [](const std::string& i) {
        return "(local.set " + std::to_string(std::stoi(i) + 1) + " (i64.load offset=" + i + " (i32.const 0)))";
    });
    const std::string sum = join(
        1000, [](const std::string& i) { return "(i64.add (local.get " + std::to_string(std::stoi(i) + 1) + "))"; });
    Guest guest = load(R"((module (memory 1) (data (i32.const 0) "\01")
      (func $f (export "f") (param i32) (result i64) (local)" +
                       locals + ')' + fill + R"(
        (i32.store (i32.const 2000) (local.get 0))
        (if (result i64) (local.get 0) (then (call $f (i32.sub (local.get 0) (i32.const 1)))) (else (i64.const 0))))" +
                       sum + "))");
    EXPECT_EQ(guest.call("f", 250), returned(std::int64_t{251}));
    EXPECT_EQ(guest.call("f", 251), trapped(TrapKind::call_depth));
}

TEST_P(shapes, blocks_nest_as_deep_as_the_limit) {
    const std::string open = join(1023, [](const std::string&) { return "block "; });
    const std::string labels = join(1023, [](const std::string& i) { return ' ' + i; });
    const std::string close =
        join(1023, [](const std::string&) { return " end (local.set 1 (i32.add (local.get 1) (i32.const 1)))"; });
    Guest guest = load(R"((module (func (export "f") (param i32) (result i32) (local i32))" + open +
                       "local.get 0 br_table" + labels + close + "local.get 1))");
    EXPECT_EQ(guest.call("f", 0), returned(1023));
    EXPECT_EQ(guest.call("f", 1000), returned(23));
}

TEST_P(shapes, a_module_of_several_pieces_calls_between_them) {
    const std::string padding = join(100, [](const std::string&) { return " nop"; });
    // Every other function is small enough to be copied into the pieces that call it.
    const std::string chain = join(1500, [&](const std::string& i) {
        const int index = std::stoi(i);
        const std::string next = std::to_string((index + 701) % 1500);
        return "(func (param i32) (result i32)" + (index % 2 == 0 ? padding + padding : "") +
               " (if (result i32) (local.get 0) (then (i32.add (i32.const " + i + ") (call " + next +
               " (i32.sub (local.get 0) (i32.const 1))))) (else (i32.const 0))))";
    });
    int sum = 0;
    for (int step = 0; step < 200; ++step) sum += step * 701 % 1500;
    EXPECT_EQ(load("(module " + chain + R"((export "f" (func 0))))").call("f", 200), returned(sum));
}

}  // namespace
}  // namespace oribi::test
