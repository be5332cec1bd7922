// The answers of `oribi serve`, beside what nodeos gives.

#include "tests/tools/devnode/served.hpp"

namespace oribi::devnode {
namespace {

using namespace chain;
using namespace std::chrono_literals;
using testing::HasSubstr;

using answers = Served;

/// Its action's data becomes a row of `rows`.
constexpr const char* keeper = R"((import "env" "read_action_data" (func $read (param i32 i32) (result i32)))
    (import "env" "db_store_i64" (func $store (param i64 i64 i64 i64 i32 i32) (result i32)))
    (memory 1) (func (export "apply") (param $self i64) (param i64 i64)
      (drop (call $store (local.get $self) (i64.const 0xbd39800000000000) (local.get $self) (i64.const 0) (i32.const 0)
        (call $read (i32.const 0) (i32.const 1000))))))";

TEST(development_key, every_signature_is_canonical_and_leads_back_to_it) {
    for (std::uint32_t number = 0; number < 1500; ++number) {
        const Digest digest = hash_of(number);
        const Signature signature = sign_with_development_key(digest);
        ASSERT_EQ(signing_keys({&signature, 1}, digest), std::vector{development_key()});
        for (const std::size_t start : {1, 33}) {
            const auto first_two = std::to_integer<int>(signature.compact[start]) << 8 |
                                   std::to_integer<int>(signature.compact[start + 1]);
            ASSERT_TRUE(first_two >= 0x80 && first_two < 0x8000);
        }
    }
}

TEST_F(answers, a_new_chain_has_every_feature_and_the_key_that_was_given) {
    PublicKey other = development_key();
    other.point[0] ^= std::byte{1};
    start({.key = other});
    const Json features =
        post("chain/get_activated_protocol_features", R"({"limit":100})")["activated_protocol_features"];
    ASSERT_EQ(features.items.size(), all_features().size());
    for (const Json& feature : features.items) {
        const auto digest = [](const Json& json) { return parse_digest(json.text).value(); };
        std::vector<Digest> needs;
        std::ranges::transform(feature["dependencies"].items, std::back_inserter(needs), digest);
        const FeatureInfo& info = *find_feature(digest(feature["feature_digest"]));
        EXPECT_EQ(hash_of(std::uint32_t{0}, digest(feature["description_digest"]), needs,
                          static_cast<std::uint32_t>(info.feature)),
                  info.digest);
    }
    const Json account = post("chain/get_account", R"({"account_name":"eosio"})");
    for (const Json& permission : account["permissions"].items)
        EXPECT_EQ(permission["required_auth"]["keys"].items.at(0)["key"].text, abi::as("public_key", other).text);
    EXPECT_EQ(abi::as("public_key", development_key()).text, "EOS6MRyAjQq8ud7hVNYcfnVPJqcVpscN5So8BhtHuGYqET5GDW5CV");
    EXPECT_EQ(send(packed(system_account, "nothing"_n, system_account, {})), "unsatisfied_authorization");
    EXPECT_EQ(status, 500);
}

TEST_F(answers, it_checks_what_a_node_checks_and_a_failure_changes_nothing) {
    start({.timeout = 1min});
    deploy();
    const Json first = transfer("1 SYS");
    EXPECT_EQ(send(first), "");
    set_code("bob"_n, R"((memory 1) (func (export "apply") (param i64 i64 i64) (loop (br 0))))");

    const Digest before = hash();
    EXPECT_EQ(send(first), "tx_duplicate");
    EXPECT_EQ(send(transfer("2 SYS", 0)), "unsatisfied_authorization");
    EXPECT_EQ(send(transfer("2 SYS", 2)), "tx_duplicate_sig");
    EXPECT_EQ(send(transfer("1 SYS", 1, [](Transaction& one) { one.expiration -= 602; })), "expired_tx_exception");
    EXPECT_EQ(send(transfer("1 SYS", 1, [](Transaction& one) { one.expiration += 4000; })), "tx_exp_too_far_exception");
    EXPECT_EQ(send(transfer("1 SYS", 1, [](Transaction& one) { ++one.ref_block_prefix; })),
              "invalid_ref_block_exception");
    EXPECT_EQ(send(transfer("1 SYS", 1, [](Transaction& one) { one.max_net_usage_words = 2; })),
              "tx_net_usage_exceeded");
    EXPECT_EQ(send(packed("token"_n, "transfer"_n, "bob"_n, to_bob("1 SYS"))), "missing_auth_exception");
    EXPECT_EQ(send(transfer("10 SYS")), "eosio_assert_message_exception");
    EXPECT_EQ(send(transfer("2 SYS")), "tx_cpu_usage_exceeded");
    EXPECT_EQ(error_of("chain/send_transaction", R"({"signatures":[],"compression":0,"packed_trx":"00"})"),
              "packed_transaction_type_exception");
    EXPECT_EQ(send(transfer("1 SYS").add("packed_context_free_data", Json::string("05"))),
              "packed_transaction_type_exception");
    EXPECT_EQ(hash(), before);
}

TEST_F(answers, trying_and_reading_keep_nothing) {
    start();
    deploy();
    const Digest before = hash();
    const Json tried = post("chain/compute_transaction", wrapped(transfer("3 SYS", 0)))["processed"];
    EXPECT_EQ(tried["action_traces"].items.at(0)["console"].text, "3");
    const Json failed = post("chain/compute_transaction", wrapped(transfer("30 SYS", 0)))["processed"];
    EXPECT_THAT(dump(failed["except"]), HasSubstr("assertion failure with message: overdrawn balance"));
    const auto read = [&](const Json& transaction) {
        return post("chain/send_read_only_transaction", wrapped(transaction))["processed"]["except"]["name"].text;
    };
    EXPECT_EQ(read(packed("bob"_n, "look"_n, std::nullopt, {}, 0)), "");
    EXPECT_EQ(read(transfer("1 SYS", 0)), "transaction_exception");
    EXPECT_EQ(hash(), before);

    set_code("bob"_n, keeper);
    EXPECT_EQ(read(packed("bob"_n, "look"_n, std::nullopt, {}, 0)), "table_operation_not_permitted");
}

TEST_F(answers, a_report_has_the_console_the_rows_and_the_backtrace) {
    start();
    deploy();
    const Json id = post("chain/push_transaction", transfer("4 SYS"))["transaction_id"];
    EXPECT_EQ(send(packed("token"_n, "unknown"_n, "alice"_n, {})), "wasm_execution_error");
    EXPECT_EQ(post("oribi/get_report")["backtrace"].items.at(0)["name"].text, "apply");
    const Json report = post("oribi/get_report", Json::object().add("id", id));
    EXPECT_EQ(report["actions"].items.at(0)["console"].text, "4");
    ASSERT_EQ(report["rows"].items.size(), 2);
    EXPECT_THAT(dump(report["rows"].items[0]),
                HasSubstr(R"("before":{"balance":"10 SYS"},"after":{"balance":"6 SYS"})"));
    EXPECT_THAT(dump(report["rows"].items[1]), HasSubstr(R"("before":null,"after":{"balance":"4 SYS"})"));
}

TEST_F(answers, a_signature_covers_context_free_data_without_the_bytes_after_its_list) {
    start();
    const Blob list = to_bytes(std::vector<Blob>{Blob(3)});
    Json request = packed(system_account, "nothing"_n, system_account, {}, 0);
    const Blob whole = api::Fields{request}.value<Blob>("packed_trx", "bytes");
    const Digest digest = hash_of(node->chain().state.chain_id, Verbatim{whole}, sha256(list));
    request.items.front().items.push_back(abi::as("signature", sign_with_development_key(digest)));
    EXPECT_EQ(send(Json{request}.add("packed_context_free_data", Json::string(to_hex(Bytes{list}.first(4))))),
              "packed_transaction_type_exception");
    EXPECT_EQ(send(request.add("packed_context_free_data", Json::string(to_hex(to_bytes(Verbatim{list}, Digest{}))))),
              "");
}

TEST_F(answers, an_abi_that_replaces_a_reverted_one_is_read_again) {
    start();
    const std::uint64_t before = node->mark();
    for (const char* type : {"int8", "uint8"}) {
        ASSERT_TRUE(node->revert(before));
        const Blob stored = abi::abi_def_bytes(
            concat(R"({"version":"eosio::abi/1.2","actions":[{"name":"go","type":")", type, R"("}]})"));
        ASSERT_EQ(send(packed(system_account, "setabi"_n, system_account, to_bytes(SetAbi{system_account, stored}))),
                  "");
        const Json reply =
            post("chain/send_transaction", packed(system_account, "go"_n, system_account, {std::byte{255}}));
        EXPECT_EQ(reply["processed"]["action_traces"].items.at(0)["act"]["data"].text, *type == 'u' ? "255" : "-1");
    }
}

TEST_F(answers, values_are_written_as_nodeos_writes_them) {
    start();
    ASSERT_EQ(create("shop"_n), "");
    set_code("shop"_n, keeper);
    const std::string row = R"({"name":"row","fields":[{"name":"fee","type":"float64"},{"name":"open","type":"bool"},
        {"name":"key","type":"public_key"},{"name":"id","type":"uint128"},{"name":"at","type":"time_point"}]})";
    const std::string rest =
        R"(,{"name":"none","fields":[]}],"actions":[{"name":"none","type":"none"}],"tables":[{"name":"rows","index_type":"i64","type":"row"}]})";
    set_abi("shop"_n, R"({"version":"eosio::abi/1.2","structs":[)" + row + rest);
    ASSERT_EQ(send(packed("shop"_n, "put"_n, "shop"_n,
                          to_bytes(std::bit_cast<std::uint64_t>(0.5), true, development_key(), Uint128{5},
                                   Time{1'700'000'000'123'456}))),
              "");
    const char* const query = R"({"json":true,"code":"shop","scope":"shop","table":"rows",})";
    EXPECT_EQ(
        dump(post("chain/get_table_rows", query)["rows"]),
        R"([{"fee":"0.50000000000000000","open":1,"key":"EOS6MRyAjQq8ud7hVNYcfnVPJqcVpscN5So8BhtHuGYqET5GDW5CV","id":"5","at":"2023-11-14T22:13:20.123"}])");

    set_code("shop"_n, R"((func (export "apply") (param i64 i64 i64)))");
    ASSERT_EQ(send(packed("shop"_n, "none"_n, "shop"_n, {})), "");
    EXPECT_EQ(dump(last["processed"]["action_traces"].items.at(0)["act"]["data"]), R"("")");

    // A fault anywhere makes all of an ABI unusable.
    set_abi("shop"_n,
            R"({"version":"eosio::abi/1.2","structs":[{"name":"other","fields":[{"name":"x","type":"_Bool"}]},)" + row +
                rest);
    EXPECT_EQ(error_of("chain/get_table_rows", query), "invalid_type_inside_abi");
}

TEST_F(answers, an_account_has_its_links_in_their_order_and_can_be_found_by_its_key) {
    start();
    ASSERT_EQ(create("alma"_n), "");
    const Json fresh = post("chain/get_account", R"({"account_name":"alma"})");
    EXPECT_EQ(fresh["cpu_limit"]["last_usage_update_time"].text, fresh["created"].text);
    for (const Name action : {"sell"_n, "buy"_n, "hold"_n})
        ASSERT_EQ(send_native("linkauth"_n, "alma"_n, LinkAuth{{"alma"_n, "alma"_n, action}, active_permission}), "");
    EXPECT_EQ(
        dump(post("chain/get_account", R"({"account_name":"alma"})")["permissions"].items.at(0)["linked_actions"]),
        R"([{"account":"alma","action":"sell"},{"account":"alma","action":"buy"},{"account":"alma","action":"hold"}])");

    const auto holders = [&] {
        return dump(post("chain/get_accounts_by_authorizers",
                         R"({"keys":["EOS6MRyAjQq8ud7hVNYcfnVPJqcVpscN5So8BhtHuGYqET5GDW5CV"]})"));
    };
    EXPECT_THAT(holders(), HasSubstr(R"("account_name":"alma","permission_name":"active")"));
    const Json mark = post("oribi/mark");
    ASSERT_EQ(create("bert"_n), "");
    EXPECT_THAT(holders(), HasSubstr("bert"));
    post("oribi/revert", mark);
    EXPECT_THAT(holders(), testing::Not(HasSubstr("bert")));
}

TEST_F(answers, a_transaction_in_json_runs_with_its_data_or_not_at_all) {
    start({.impersonates = true});
    deploy();
    const auto push = [&](const std::string& data, const std::string& more = "") {
        const Transaction fresh = transaction_for(node->head(), node->next_slot(), {});
        return error_of(
            "chain/push_transaction",
            concat(
                R"({"signatures":[],"compression":"none",)", more, R"("transaction":{"expiration":)",
                dump(abi::as("time_point_sec", fresh.expiration)), R"(,"ref_block_num":)", fresh.ref_block_num,
                R"(,"ref_block_prefix":)", fresh.ref_block_prefix,
                R"(,"actions":[{"account":"token","name":"transfer","authorization":[{"actor":"alice","permission":"active"}],)",
                data, "}]}}"));
    };
    EXPECT_EQ(push(R"("data":{"from":"alice","to":"bob","quantity":"1 SYS","memo":""},"hex_data":"")"), "");
    EXPECT_EQ(push(R"("data":"","hex_data":")" + to_hex(to_bob("2 SYS")) + '"'), "");
    EXPECT_EQ(bobs(), R"(["3 SYS"])");
    EXPECT_EQ(push(R"("data":["alice","bob","4 SYS",""])"), "packed_transaction_type_exception");
    EXPECT_EQ(push(R"("data":")" + to_hex(to_bob("4 SYS")) + '"', R"("context_free_data":["aabbcc"],)"), "");
    const Json block =
        post("chain/get_block", concat(R"({"block_num_or_id":)", last["processed"]["block_num"].text, "}"));
    EXPECT_THAT(dump(block), HasSubstr(R"("context_free_data":["aabbcc"])"));
}

TEST_F(answers, an_error_has_the_words_that_suites_match_and_the_console) {
    start();
    deploy();
    const auto details = [&] { return dump(last["error"]["details"]); };
    send(packed("token"_n, "transfer"_n, "bob"_n, to_bob("1 SYS")));
    EXPECT_THAT(details(), HasSubstr("missing authority of alice"));
    post("oribi/make_blocks");
    create("alice"_n);
    EXPECT_THAT(details(), HasSubstr("already taken"));
    post("chain/get_account", R"({"account_name":"nobody"})");
    EXPECT_THAT(details(), HasSubstr("unknown key (eosio::chain::name): nobody"));
    send_native("updateauth"_n, "bob"_n, UpdateAuth{"bob"_n, active_permission, owner_permission, {.threshold = 1}});
    EXPECT_THAT(details(), HasSubstr("Invalid authority"));
    set_code(
        "bob"_n,
        R"((import "env" "prints" (func $print (param i32))) (import "env" "eosio_assert" (func $assert (param i32 i32)))
        (memory 1) (data (i32.const 8) "stock=0\00sold out") (func (export "apply") (param i64 i64 i64)
          (call $print (i32.const 8)) (call $assert (i32.const 0) (i32.const 16))))");
    send(packed("bob"_n, "buy"_n, "bob"_n, {}));
    EXPECT_THAT(details(), testing::AllOf(HasSubstr("assertion failure with message: sold out"), HasSubstr("stock=0")));
}

TEST_F(answers, a_read_only_transaction_may_return_much_and_may_not_use_its_privilege_to_write) {
    start();
    const auto read = [&] {
        return post("chain/send_read_only_transaction",
                    wrapped(packed(system_account, "look"_n, std::nullopt, {}, 0)))["processed"]["except"]["name"]
            .text;
    };
    set_code(system_account, R"((import "env" "set_action_return_value" (func $return (param i32 i32))) (memory 1)
        (func (export "apply") (param i64 i64 i64)
          (if (i64.eq (local.get 2) (i64.const 0x8d29000000000000)) (then (call $return (i32.const 0) (i32.const 257))))))");
    EXPECT_EQ(read(), "");
    EXPECT_EQ(last["processed"]["action_traces"].items.at(0)["return_value_hex_data"].text.size(), 2 * 257);
    EXPECT_EQ(send(packed(system_account, "look"_n, system_account, {})), "action_return_value_exception");

    set_code(system_account, R"((import "env" "set_privileged" (func $set (param i64 i32))) (memory 1)
        (func (export "apply") (param i64 i64 i64) (call $set (local.get 0) (i32.const 1))))");
    EXPECT_EQ(read(), "wasm_execution_error");
}

TEST_F(answers, every_route_that_it_lists_answers_and_its_own_refuse_unknown_keys) {
    start();
    const Json listed = post("node/get_supported_apis");
    EXPECT_GT(listed["apis"].items.size(), 40);
    for (const Json& path : listed["apis"].items) {
        post(path.text.substr(std::string_view{"/v1/"}.size()));
        EXPECT_NE(status, 404) << path.text;
    }
    EXPECT_EQ(error_of("oribi/make_blocks", R"({"cuont":5})"), "invalid_http_request");
    EXPECT_THAT(dump(last), HasSubstr("cuont"));
}

TEST_F(answers, a_transactions_status_follows_its_block) {
    start();
    ASSERT_EQ(create("alma"_n), "");
    const Json id = Json::object().add("id", last["transaction_id"]);
    EXPECT_EQ(post("chain/get_transaction_status", id)["state"].text, "LOCALLY_APPLIED");
    node->seal();
    EXPECT_EQ(post("chain/get_transaction_status", id)["state"].text, "IN_BLOCK");
    post("oribi/make_blocks");
    EXPECT_EQ(post("chain/get_transaction_status", id)["state"].text, "IRREVERSIBLE");
}

TEST_F(answers, a_contract_that_runs_away_is_stopped_before_it_takes_much_memory) {
    start({.timeout = 1min});
    ASSERT_EQ(create("greedy"_n), "");
    set_code("greedy"_n, R"((import "env" "prints_l" (func $print (param i32 i32))) (memory 1)
        (func (export "apply") (param i64 i64 i64) (loop (call $print (i32.const 0) (i32.const 65536)) (br 0))))");
    EXPECT_NE(send(packed("greedy"_n, "go"_n, "greedy"_n, {})), "");
    EXPECT_THAT(dump(last["error"]["details"].items.at(0)), HasSubstr("prints too much"));
}

}  // namespace
}  // namespace oribi::devnode
