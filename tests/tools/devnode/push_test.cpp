#include "tests/support/program.hpp"
#include "tests/support/temp_dir.hpp"
#include "tests/tools/chain/recorded.hpp"

#include <gmock/gmock.h>

#include <set>

namespace oribi::test {
namespace {

using testing::AllOf;

// `add` adds an amount to the row of its owner, notifies the owner and the account `watcher`, returns the total and
// prints an escape character. It fails, after writing, if the total is over 100.
constexpr std::string_view contract = R"((module
    (import "env" "read_action_data" (func $read (param i32 i32) (result i32)))
    (import "env" "require_auth" (func $require_auth (param i64)))
    (import "env" "require_recipient" (func $notify (param i64)))
    (import "env" "db_find_i64" (func $find (param i64 i64 i64 i64) (result i32)))
    (import "env" "db_get_i64" (func $get (param i32 i32 i32) (result i32)))
    (import "env" "db_remove_i64" (func $remove (param i32)))
    (import "env" "db_store_i64" (func $store (param i64 i64 i64 i64 i32 i32) (result i32)))
    (import "env" "set_action_return_value" (func $return (param i32 i32)))
    (import "env" "prints" (func $prints (param i32)))
    (import "env" "eosio_assert" (func $assert (param i32 i32)))
    (memory 1) (data (i32.const 64) "too much\00hi\1b")
    (global $totals i64 (i64.const 0xcd3268e000000000))
    (func (export "apply") (param $self i64) (param i64 i64) (local $owner i64) (local $row i32)
        (drop (call $read (i32.const 8) (i32.const 12)))
        (call $require_auth (local.tee $owner (i64.load (i32.const 8))))
        (call $notify (local.get $owner))
        (call $notify (i64.const 0xe1b286aae0000000))
        (local.set $row (call $find (local.get $self) (local.get $owner) (global.get $totals) (i64.const 0)))
        (if (i32.ge_s (local.get $row) (i32.const 0)) (then
            (drop (call $get (local.get $row) (i32.const 32) (i32.const 4)))
            (call $remove (local.get $row))))
        (i32.store (i32.const 32) (i32.add (i32.load (i32.const 32)) (i32.load (i32.const 16))))
        (drop (call $store (local.get $owner) (global.get $totals) (local.get $owner) (i64.const 0) (i32.const 32) (i32.const 4)))
        (call $return (i32.const 32) (i32.const 4))
        (call $prints (i32.const 73))
        (call $assert (i32.le_u (i32.load (i32.const 32)) (i32.const 100)) (i32.const 64)))))";

constexpr std::string_view abi = R"({
    "structs": [{"name": "add", "fields": [{"name": "owner", "type": "name"}, {"name": "amount", "type": "uint32"}]},
                {"name": "total", "fields": [{"name": "sum", "type": "uint32"}]}],
    "actions": [{"name": "add", "type": "add"}],
    "action_results": [{"name": "add", "result_type": "uint32"}],
    "tables": [{"name": "totals", "type": "total"}]})";

struct push : testing::Test {
    push() { folder.write("counter.abi", abi); }

    ProgramResult add(const std::string& data, std::vector<std::string> options = {"-p", "alice"}) {
        options.insert(options.begin(),
                       {"push", file, "add", data, "--state", folder / "state", "--create", "watcher"});
        return run_oribi(options);
    }

    ProgramResult push_to(const std::string& target, std::vector<std::string> words) {
        words.insert(words.begin(), {"push", target});
        words.insert(words.end(), {"--state", folder / "state"});
        return run_oribi(words);
    }

    ProgramResult table() { return run_oribi({"table", "counter", "alice", "totals", "--state", folder / "state"}); }

    TempDir folder;
    std::string file = folder.write("counter.wat", contract);
};

TEST_F(push, shows_the_actions_and_keeps_the_rows) {
    const ProgramResult first = add(R"(["alice", 5])");
    EXPECT_THAT(first.out, AllOf(HasSubstr(R"(counter <= counter::add {"owner":"alice","amount":5})"),
                                 HasSubstr("  >> hi\\x1b\n  => 5\n"), HasSubstr("  alice <= counter::add"),
                                 HasSubstr("  watcher <= counter::add"),
                                 HasSubstr("row counter alice totals 0\n  + {\"sum\":5}\n")))
        << first;
    const ProgramResult second =
        add(folder.write("data.json", "\xef\xbb\xbf{\"amount\": \"2\",\r\n\"owner\": \"alice\"}"),
            {"-p", "alice@special", "--json", "--engine", "interpreter"});
    EXPECT_THAT(second.out, AllOf(HasSubstr(R"("console":"hi\u001b")"), HasSubstr(R"("return_value":7)"),
                                  HasSubstr(R"("before":{"sum":5},"after":{"sum":7})"), HasSubstr(R"("error":null)")))
        << second;
    EXPECT_EQ(table().out, "{\"rows\":[{\"sum\":7}]}\n");
}

TEST_F(push, a_failed_action_changes_nothing) {
    ASSERT_EQ(add(R"(["alice", 5])").status, 0);
    const std::string before = read_text(folder / "state/state.bin");
    const ProgramResult failed = add(R"(["alice", 96])");
    EXPECT_EQ(failed.status, 1);
    EXPECT_THAT(failed.out, HasSubstr("(failed)\n  >> hi"));
    EXPECT_THAT(failed.err, HasSubstr("too much"));
    EXPECT_THAT(add(R"(["alice", 1])", {}).err, HasSubstr("missing_auth_exception"));
    const ProgramResult wrong = add(R"(["alice", "five"])");
    EXPECT_EQ(wrong.status, 2);
    EXPECT_THAT(wrong.err, HasSubstr("add.amount: expected uint32"));
    EXPECT_TRUE(read_text(folder / "state/state.bin") == before);
}

TEST_F(push, the_next_one_removes_what_a_killed_one_left_even_if_it_fails) {
    ASSERT_EQ(add(R"(["alice", 5])").status, 0);
    folder.write("state/state.bin.123.draft", "half");
    EXPECT_EQ(add(R"(["alice", 96])").status, 1);
    EXPECT_FALSE(exists(folder / "state/state.bin.123.draft"));
}

TEST_F(push, a_row_may_be_larger_than_any_action) {
    file = folder.write("large.wat",
                        R"((import "env" "db_store_i64" (func $store (param i64 i64 i64 i64 i32 i32) (result i32)))
        (memory 330) (func (export "apply") (param i64 i64 i64)
          (drop (call $store (i64.const 0) (i64.const 0) (local.get 0) (i64.const 0) (i32.const 0) (i32.const 0x1400001)))))");
    EXPECT_EQ(add("", {}).status, 0);
    EXPECT_EQ(table().err.find("cannot load"), std::string::npos);
    EXPECT_THAT(add("", {}).err, HasSubstr("std_exception"));
}

TEST_F(push, takes_relaxed_data_and_an_account_in_place_of_a_file) {
    const ProgramResult first = add("{owner: alice, amount: 5, memo: hi,}");
    EXPECT_THAT(first.err, HasSubstr("add.memo is no field")) << first;
    EXPECT_EQ(push_to("counter", {"add", "[alice 2]", "-p", "alice"}).status, 0);
    EXPECT_EQ(table().out, "{\"rows\":[{\"sum\":7}]}\n");
    EXPECT_THAT(push_to("nobody", {"add", ""}).err, HasSubstr("no such file, and no such account"));
}

TEST_F(push, repeats_leave_the_effect_of_one_run) {
    EXPECT_EQ(add("[alice, 60]", {"-p", "alice", "--repeat", "50"}).status, 0);
    EXPECT_EQ(table().out, "{\"rows\":[{\"sum\":60}]}\n");
    EXPECT_EQ(add("[alice, 1]", {"-p", "alice", "--repeat", "0"}).status, 2);
}

TEST_F(push, an_endless_action_meets_its_deadline) {
    file = folder.write("spin.wat", R"((func (export "apply") (param i64 i64 i64) (loop (br 0))))");
    const ProgramResult result = add("", {"--timeout", "50ms", "--cpu-scale", "0"});
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr("deadline_exception"));
}

TEST_F(push, time_is_that_of_the_block_and_never_goes_back) {
    file = folder.write("clock.wat", R"((import "env" "current_time" (func $now (result i64)))
        (import "env" "printui" (func $print (param i64)))
        (func (export "apply") (param i64 i64 i64) (call $print (call $now))))");
    EXPECT_THAT(add("", {"--time", "2020-01-01T00:00:00"}).out, HasSubstr(">> 1577836800000000\n"));
    EXPECT_THAT(add("", {"--time", "2019-01-01T00:00:00"}).err, HasSubstr("last block, 2020-01-01T00:00:00.000"));
    EXPECT_EQ(add("", {"--time", "1577836900"}).status, 2);
}

TEST_F(push, a_name_in_the_data_or_a_recipient_becomes_no_account) {
    const ProgramResult failed = push_to(file, {"add", "[alice, 5]", "-p", "alice"});
    EXPECT_EQ(failed.status, 1);
    EXPECT_THAT(failed.err, HasSubstr("--create watcher"));
    const std::string nobody = "{threshold:1 keys:[] accounts:[[[eosio active] 1]] waits:[]}";
    const ProgramResult made = push_to("eosio", {"newaccount", "[eosio watcher " + nobody + nobody + "]"});
    EXPECT_EQ(made.status, 0) << made;
    EXPECT_EQ(push_to(file, {"add", "[alice, 5]", "-p", "alice"}).status, 0);
}

TEST_F(push, eosio_code_is_granted_only_where_it_is_asked_for) {
    // Sends eosio with an empty name as alice@active.
    file = folder.write("shop.wat", R"((import "env" "send_inline" (func $send (param i32 i32))) (memory 1)
        (func (export "apply") (param i64 i64 i64)
          (i64.store (i32.const 0) (i64.const 0x5530ea0000000000))
          (i32.store8 (i32.const 16) (i32.const 1))
          (i64.store (i32.const 17) (i64.const 0x345c850000000000))
          (i64.store (i32.const 25) (i64.const 0x3232eda800000000))
          (call $send (i32.const 0) (i32.const 34))))");
    EXPECT_THAT(add("").err, AllOf(HasSubstr("unsatisfied_authorization"), HasSubstr("--add-code alice@active")));
    EXPECT_EQ(add("", {"-p", "alice", "--add-code", "alice"}).status, 0);
    EXPECT_EQ(add("", {"-p", "carol"}).status, 0);
}

TEST_F(push, a_chain_from_a_snapshot_keeps_its_time_and_features) {
    file = folder.write("clock.wat", R"((import "env" "current_time" (func $now (result i64)))
        (import "env" "printui" (func $print (param i64)))
        (func (export "apply") (param i64 i64 i64) (call $print (call $now))))");
    const auto time = [](const ProgramResult& result) {
        return std::stoll(result.out.substr(result.out.find(">> ") + 3));
    };
    const long long first = time(add("", {"--snapshot", history_snapshot(110)}));
    EXPECT_EQ(time(add("", {})), first + 500'000);
    EXPECT_EQ(time(add("", {"--snapshot", history_snapshot(110)})), first + 1'000'000);
    EXPECT_THAT(add("", {"--snapshot", history_snapshot(810)}).err, HasSubstr("not started from that snapshot"));
    EXPECT_THAT(push_to(folder.write("counter.wat", contract), {"add", ""}).err, HasSubstr("set_action_return_value"));
    EXPECT_EQ(run_oribi({"table", "eosio", "0", "none", "--snapshot", history_snapshot(110)}).out, "{\"rows\":[]}\n");
}

TEST_F(push, table_takes_bounds_a_limit_and_a_padded_scope) {
    ASSERT_EQ(add("[314152112233, 5]", {"-p", "314152112233"}).status, 0);
    const auto rows = [&](const std::string& scope, std::vector<std::string> words) {
        words.insert(words.begin(), {"table", "counter", scope, "totals", "--state", folder / "state"});
        return run_oribi(words).out;
    };
    EXPECT_EQ(rows("314152112233", {}), "{\"rows\":[]}\n");
    EXPECT_EQ(rows(" 314152112233", {"--upper", "0", "--reverse"}), "{\"rows\":[{\"sum\":5}]}\n");
    EXPECT_EQ(rows(" 314152112233", {"--lower", "1"}), "{\"rows\":[]}\n");
    EXPECT_EQ(rows(" 314152112233", {"--index", "2", "--key-type", "i64"}), "{\"rows\":[]}\n");
    EXPECT_EQ(rows(" 314152112233", {"--limit", "0"}), "{\"rows\":[],\"more\":true,\"next_key\":\"0\"}\n");
}

TEST_F(push, a_damaged_or_newer_state_is_refused_and_left_alone) {
    ASSERT_EQ(add(R"(["alice", 5])").status, 0);
    std::string state = read_text(folder / "state/state.bin");
    state[state.size() / 2] ^= 1;
    folder.write("state/state.bin", state);
    EXPECT_THAT(add(R"(["alice", 1])").err, HasSubstr("state.bin: cannot load the state: it is damaged"));
    EXPECT_TRUE(read_text(folder / "state/state.bin") == state);
    state[std::string_view{"oribi state\n"}.size()] = 5;
    folder.write("state/state.bin", state);
    EXPECT_THAT(table().err, HasSubstr("it has version 5"));
    folder.write("state/state.bin", std::string_view{});
    EXPECT_EQ(table().status, 2);
}

TEST_F(push, a_failed_check_shows_its_source_line_and_what_it_cost_in_every_engine) {
    const std::string shop = ORIBI_SOURCE_DIR "/tests/data/shop/shop.wasm";
    std::set<std::string> costs;
    for (const char* engine : {"interpreter", "baseline", "aot"}) {
        const ProgramResult result = run_oribi({"push", shop, "buy", "[1,1]", "--engine", engine});
        EXPECT_THAT(result.err, AllOf(HasSubstr("no such item"), HasSubstr("    at shop.c:23:5 in take\n"))) << result;
        costs.insert(result.out.substr(result.out.find("fuel")));
    }
    EXPECT_THAT(costs, testing::ElementsAre(HasSubstr("  shop <= shop::buy\n")));
}

}  // namespace
}  // namespace oribi::test
