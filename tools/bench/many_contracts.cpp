// Writes a block log that keeps setting new code, as a long history does, to measure a replay that is always cold.

#include "tools/bench/chain_maker.hpp"
#include "tools/bench/maker_main.hpp"
#include "tools/wat/assemble.hpp"

#include <random>

namespace {

using namespace oribi;
using namespace oribi::chain;

constexpr const char* usage = R"(usage: oribi-bench-contracts LOG COUNT
Each block sets one of COUNT different contracts of about 50 KB, and calls three of its ten actions.
)";

constexpr unsigned actions = 10;
constexpr unsigned functions_per_action = 20;
constexpr std::uint64_t placeholder = 0x0123'4567'89ab'cdef;

/// Fields, tests and sums, in about the proportions of a real contract's.
std::string statement(std::mt19937& random) {
    const std::string field = concat("offset=", 8 * (random() % 64), " (local.get 0)");
    const std::string number = concat("(i64.const ", random() % 5000, ")");
    switch (random() % 3) {
    case 0: return concat("(i64.store ", field, " (i64.add (local.get 1) ", number, "))");
    case 1: return concat("(local.set 1 (i64.xor (i64.mul (local.get 1) ", number, ") (i64.load ", field, ")))");
    default:
        return concat("(if (i64.lt_u (i64.load ", field, ") ", number,
                      ") (then (local.set 1 (i64.rotl (local.get 1) (i64.const 7)))))");
    }
}

std::string contract() {
    std::mt19937 random{1};
    std::string text = "(memory 1)", dispatch;
    for (unsigned function = 0; function < actions * functions_per_action; ++function) {
        text += "(func (param i32 i64)";
        for (int i = 0; i < 18; ++i) text += statement(random);
        if ((function + 1) % functions_per_action != 0)
            text += concat("(call ", function + 1, " (i32.add (local.get 0) (i32.const 64)) (local.get 1))");
        text += ')';
    }
    for (unsigned action = 0; action < actions; ++action)
        dispatch += concat("(if (i64.eq (local.get 2) (i64.const ", action << 4, ")) (then (call ",
                           action * functions_per_action, " (i32.const 1024) (i64.reinterpret_f64 (global.get 0)))))");
    return concat(text, "(global f64 (f64.const 0x1.3456789abcdefp-1005))",
                  R"((func (export "apply") (param i64 i64 i64))", dispatch, ")");
}

void make(int argc, char** argv) {
    if (argc != 3) throw std::invalid_argument{"two arguments"};
    std::uint64_t count = 0;
    cli::assign(count, argv[2]);
    std::vector<std::byte> wasm = text::assemble(contract());
    // The global's bits, which each contract has its own of.
    const auto constant = std::ranges::search(wasm, to_bytes(placeholder));
    if (constant.empty()) throw std::logic_error{"the contract lacks its constant"};

    ChainMaker maker{Engine{}, argv[1]};
    for (std::uint64_t number = 0; number < count; ++number) {
        std::ranges::copy(to_bytes(number), constant.begin());
        maker.set_code(wasm);
        for (std::uint64_t call = 0; call < 3; ++call)
            maker.push(Name{(number + call) % actions << 4}, to_bytes(number));
        maker.finish_block();
    }
}

}  // namespace

int main(int argc, char** argv) {
    return bench::maker_main(usage, [&] { make(argc, argv); });
}
