#include "executor/antelope/coded_error.hpp"
#include "tests/support/wat.hpp"
#include "tests/tools/chain/local_chain.hpp"
#include "tools/history/entries.hpp"

#include <gmock/gmock.h>

namespace oribi::chain {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string as_string(Bytes bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }
std::string packed_text(const auto&... values) { return as_string(to_bytes(values...)); }

class debug_traces : public LocalChain {
protected:
    /// Runs a delayed transaction whose contract prints "hello" and then asserts `condition` with `code`.
    Status run(bool condition, std::uint64_t code) {
        const Blob wasm = test::wat(concat(R"((module
            (import "env" "printn" (func $printn (param i64)))
            (import "env" "eosio_assert_code" (func $assert (param i32 i64)))
            (func (export "apply") (param i64 i64 i64)
              (call $printn (local.get 2))
              (call $assert (i32.const )",
                                           condition ? 1 : 0, ") (i64.const ", code, "))))"));
        EXPECT_EQ(native("setcode"_n, bob, SetCode{.account = bob.actor, .code = wasm}), "ok");
        EXPECT_EQ(push(bob.actor, "hello"_n, alice, {}, 1), "ok");
        runner.actions().block.slot += 2;
        log.clear();
        return runner.apply_deferred(last_id, 100, log).status;
    }

    std::string entry(bool debug_mode) {
        const TransactionReceipt receipt{.input = {.id = last_id}};
        const std::vector<Digest> digests(log.receipts.size());
        history::Buffer out;
        history::pack_traces(out, {Block{}, {&receipt, 1}, log.transactions, log, 0, digests}, debug_mode);
        return as_string(out.bytes());
    }

    const std::string console = packed_text(std::int64_t{0}, std::string{"hello"});  ///< It follows the elapsed time.
};

TEST_F(debug_traces, the_console_is_all_that_a_success_gains) {
    ASSERT_EQ(run(true, 0), Status::executed);
    std::string debug = entry(true);
    ASSERT_THAT(debug, HasSubstr(console));
    EXPECT_EQ(debug.replace(debug.find(console), console.size(), packed_text(std::int64_t{0}, std::string{})),
              entry(false));
}

TEST_F(debug_traces, a_failure_has_its_message_and_what_was_printed_before_it) {
    ASSERT_EQ(run(false, 7), Status::hard_fail);
    const std::optional<std::uint64_t> code = 7;
    const std::string message = "eosio_assert_code_exception: assertion failure with error code: 7";
    EXPECT_THAT(entry(true), HasSubstr(console + packed_text(VarUint{0}, true, message, code)));
    EXPECT_THAT(entry(false), HasSubstr(packed_text(true, std::string{"Y"}, code)));
    EXPECT_THAT(entry(false), Not(HasSubstr("hello")));
}

TEST_F(debug_traces, asserting_with_a_reserved_code_has_a_code_of_its_own) {
    ASSERT_EQ(run(false, antelope::first_reserved_code + 5), Status::hard_fail);
    EXPECT_THAT(entry(true), HasSubstr(packed_text(true, antelope::first_reserved_code + 1)));
    EXPECT_THAT(entry(false), HasSubstr(packed_text(std::string{"Y"}, true, antelope::first_reserved_code)));
    EXPECT_THAT(entry(false), Not(HasSubstr(packed_text(antelope::first_reserved_code + 1))));
}

}  // namespace
}  // namespace oribi::chain
