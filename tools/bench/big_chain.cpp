// Writes a block log that builds a large state, to measure how replay, loading and hashing scale.

#include "tools/bench/chain_maker.hpp"
#include "tools/bench/maker_main.hpp"
#include "tools/wat/assemble.hpp"

namespace {

using namespace oribi;
using namespace oribi::chain;

constexpr const char* usage = R"(usage: oribi-bench-chain LOG ROWS SHAPE
Each transaction looks for and then stores ten rows of 16 bytes, with scattered keys. SHAPE is one of:
  table    all in one table
  indexed  the same, with a 64-bit secondary row for each
  scopes   a table for each row, as token balances are
  churn    each row is removed at once, so only the log grows
)";

constexpr std::uint64_t rows_per_action = 10;
constexpr std::uint64_t actions_per_block = 100;

std::string statement(std::string_view shape) {
    const auto store = [](std::string_view scope) {
        return concat("(call $store ", scope,
                      " (i64.const 1) (local.get 0) (local.get $key) (i32.const 8) (i32.const 16))");
    };
    const std::string row = store("(i64.const 1)");
    if (shape == "table") return "(drop " + row + ")";
    if (shape == "scopes") return "(drop " + store("(local.get $key)") + ")";
    if (shape == "churn") return "(call $remove " + row + ")";
    if (shape != "indexed") throw std::invalid_argument{"a shape"};
    return "(drop " + row +
           ") (drop (call $index (i64.const 1) (i64.const 1) (local.get 0) (local.get $key) (i32.const 8)))";
}

std::string contract(std::string_view shape) {
    return concat(R"((import "env" "read_action_data" (func $read (param i32 i32) (result i32)))
        (import "env" "db_store_i64" (func $store (param i64 i64 i64 i64 i32 i32) (result i32)))
        (import "env" "db_idx64_store" (func $index (param i64 i64 i64 i64 i32) (result i32)))
        (import "env" "db_remove_i64" (func $remove (param i32)))
        (import "env" "db_find_i64" (func $find (param i64 i64 i64 i64) (result i32)))
        (memory 1)
        (func (export "apply") (param i64 i64 i64) (local $key i64) (local $done i32)
          (if (i64.ne (local.get 2) (i64.const 0)) (then (return)))
          (drop (call $read (i32.const 8) (i32.const 8)))
          (loop
            (i64.store (i32.const 8) (i64.add (i64.load (i32.const 8)) (i64.const 1)))
            (local.set $key (i64.mul (i64.load (i32.const 8)) (i64.const 0x9e3779b97f4a7c15)))
            (drop (call $find (local.get 0) (i64.const 1) (i64.const 1) (local.get $key))))",
                  statement(shape), "(br_if 0 (i32.lt_u (local.tee $done (i32.add (local.get $done) (i32.const 1)))",
                  "(i32.const ", rows_per_action, ")))))");
}

void make(int argc, char** argv) {
    if (argc != 4) throw std::invalid_argument{"three arguments"};
    std::uint64_t rows = 0;
    cli::assign(rows, argv[2]);
    const std::vector<std::byte> wasm = text::assemble(contract(argv[3]));

    ChainMaker maker{Engine{{.strategy = Strategy::aot}}, argv[1]};
    maker.set_code(wasm);
    for (std::uint64_t action = 0; action * rows_per_action < rows; ++action) {
        if (action % actions_per_block == 0) maker.finish_block();
        maker.push(Name{}, to_bytes(action * rows_per_action));
    }
    maker.finish_block();
}

}  // namespace

int main(int argc, char** argv) {
    return bench::maker_main(usage, [&] { make(argc, argv); });
}
