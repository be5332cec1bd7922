#include "tools/devnode/routes.hpp"

#include "tests/support/program.hpp"
#include "tests/support/temp_dir.hpp"
#include "tests/support/wat.hpp"
#include "tools/abi/abi_def.hpp"
#include "tools/chain/development_key.hpp"
#include "tools/chain/execution/native_actions.hpp"
#include "tools/chain/snapshot/snapshot.hpp"

#include <gmock/gmock.h>

#include <fstream>

namespace oribi::node {
namespace {

using namespace chain;
using namespace std::chrono_literals;
using testing::HasSubstr;

std::string token_file(const std::string& extension) {
    std::ifstream file{ORIBI_SOURCE_DIR "/tests/data/token/token." + extension};
    return {std::istreambuf_iterator<char>{file}, {}};
}

Blob asset(const std::string& text) { return encoded(Json::string(text), "asset", ""); }

struct api : testing::Test {
    void start(const ProducerOptions& options = {}) {
        routes.reset();
        producer.reset();
        routes.emplace(producer.emplace(engine, options));
    }

    Json post(const std::string& path, const Json& request = Json::object()) {
        const Reply reply = routes->handle("/v1/" + path, dump(request));
        status = reply.status;
        return parse_json(reply.json);
    }
    Json post(const std::string& path, const char* request) { return post(path, parse_json(request)); }

    /// `change` may spoil the transaction before it is signed.
    Json packed(Name account, Name action, std::optional<Name> actor, const Blob& data, unsigned signatures = 1,
                const std::function<void(Transaction&)>& change = nullptr) {
        const HeaderState& head = producer->chain().head;
        const PermissionLevel level{actor.value_or(Name{}), active_permission};
        const Blob bytes = to_bytes(Action{account, action, {&level, actor ? 1U : 0U}, data});
        Transaction transaction{
            .expiration = static_cast<std::uint32_t>(time_of(head.header().slot) / one_second + 600),
            .ref_block_num = static_cast<std::uint16_t>(head.header().number()),
            .ref_block_prefix = block_prefix(head.id()),
            .actions = {bytes, 1}};
        if (change) change(transaction);
        const Blob whole = serialize(transaction);
        const Signature signature =
            sign_with_development_key(signing_digest(producer->chain().state.chain_id, {.packed = whole}));
        return object_of(
            {{"signatures", {.kind = Json::Kind::array, .items = std::vector(signatures, as("signature", signature))}},
             {"compression", Json::string("none")},
             {"packed_trx", json_of(whole)}});
    }

    /// The name of the error, or nothing.
    std::string send(const Json& transaction) {
        return post("chain/send_transaction", transaction)["error"]["name"].text;
    }

    void deploy() {
        const Authority key{.threshold = 1, .keys = {{development_key(), 1}}};
        for (const Name name : {"token"_n, "alice"_n, "bob"_n})
            ASSERT_EQ(send(packed(system_account, "newaccount"_n, system_account,
                                  to_bytes(NewAccount{system_account, name, key, key}))),
                      "");
        ASSERT_EQ(send(packed(system_account, "setcode"_n, "token"_n,
                              to_bytes(SetCode{.account = "token"_n, .code = test::wat(token_file("wat"))}))),
                  "");
        ASSERT_EQ(send(packed(system_account, "setabi"_n, "token"_n,
                              to_bytes(SetAbi{"token"_n, abi::abi_def_bytes(token_file("abi"))}))),
                  "");
        ASSERT_EQ(send(packed("token"_n, "create"_n, "token"_n, to_bytes("alice"_n, Verbatim{asset("100 SYS")}))), "");
        ASSERT_EQ(send(packed("token"_n, "issue"_n, "alice"_n,
                              to_bytes("alice"_n, Verbatim{asset("10 SYS")}, std::string{}))),
                  "");
    }

    static Blob to_bob(const std::string& quantity) {
        return to_bytes("alice"_n, "bob"_n, Verbatim{asset(quantity)}, std::string{});
    }
    Json transfer(const std::string& quantity, unsigned signatures = 1,
                  const std::function<void(Transaction&)>& change = nullptr) {
        return packed("token"_n, "transfer"_n, "alice"_n, to_bob(quantity), signatures, change);
    }
    static Json wrapped(const Json& transaction) { return object_of({{"transaction", transaction}}); }
    std::string bobs() { return dump(post("chain/get_currency_balance", R"({"code":"token","account":"bob"})")); }
    Digest hash() { return integrity_hash(producer->chain()); }

    test::TempDir folder;
    Engine engine{{.strategy = Strategy::baseline}};
    std::optional<Producer> producer;
    std::optional<Api> routes;
    unsigned status = 0;
};

// About one digest in 256 needs another nonce.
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

TEST_F(api, a_new_chain_has_every_feature_and_the_key_that_was_given) {
    PublicKey other = development_key();
    other.point[0] ^= std::byte{1};
    start({.key = other});
    const Json features = post("chain/get_activated_protocol_features")["activated_protocol_features"];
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
        EXPECT_EQ(permission["required_auth"]["keys"].items.at(0)["key"].text, json_of(other).text);
    EXPECT_EQ(json_of(development_key()).text, "EOS6MRyAjQq8ud7hVNYcfnVPJqcVpscN5So8BhtHuGYqET5GDW5CV");
    EXPECT_EQ(send(packed(system_account, "nothing"_n, system_account, {})), "unsatisfied_authorization");
    EXPECT_EQ(status, 500);
}

TEST_F(api, it_checks_what_a_node_checks_and_a_failure_changes_nothing) {
    start({.timeout = 1s});
    deploy();
    const Json first = transfer("1 SYS");
    EXPECT_EQ(send(first), "");
    const Blob endless = test::wat(R"((memory 1) (func (export "apply") (param i64 i64 i64) (loop (br 0))))");
    EXPECT_EQ(
        send(packed(system_account, "setcode"_n, "bob"_n, to_bytes(SetCode{.account = "bob"_n, .code = endless}))), "");

    const Digest before = hash();
    EXPECT_EQ(send(first), "tx_duplicate");
    EXPECT_EQ(send(transfer("1 SYS", 0)), "unsatisfied_authorization");
    EXPECT_EQ(send(transfer("1 SYS", 2)), "tx_duplicate_sig");
    EXPECT_EQ(send(transfer("1 SYS", 1, [](Transaction& one) { one.expiration -= 601; })), "expired_tx_exception");
    EXPECT_EQ(send(transfer("1 SYS", 1, [](Transaction& one) { one.expiration += 4000; })), "tx_exp_too_far_exception");
    EXPECT_EQ(send(transfer("1 SYS", 1, [](Transaction& one) { ++one.ref_block_prefix; })),
              "invalid_ref_block_exception");
    EXPECT_EQ(send(transfer("1 SYS", 1, [](Transaction& one) { one.max_net_usage_words = 2; })),
              "tx_net_usage_exceeded");
    EXPECT_EQ(send(packed("token"_n, "transfer"_n, "bob"_n, to_bob("1 SYS"))), "missing_auth_exception");
    EXPECT_EQ(send(transfer("10 SYS")), "eosio_assert_message_exception");
    EXPECT_EQ(send(transfer("1 SYS")), "deadline_exception");
    EXPECT_EQ(
        send(object_of(
            {{"signatures", Json::array()}, {"compression", Json::number(0)}, {"packed_trx", Json::string("00")}})),
        "packed_transaction_type_exception");
    EXPECT_EQ(send(transfer("1 SYS").add("packed_context_free_data", Json::string("05"))),
              "packed_transaction_type_exception");
    EXPECT_EQ(hash(), before);
}

TEST_F(api, trying_and_reading_keep_nothing) {
    start();
    deploy();
    const Digest before = hash();
    const Json tried = post("chain/compute_transaction", wrapped(transfer("3 SYS", 0)))["processed"];
    EXPECT_EQ(tried["action_traces"].items.at(0)["console"].text, "3");
    const Json failed = post("chain/compute_transaction", wrapped(transfer("30 SYS", 0)))["processed"];
    EXPECT_THAT(dump(failed["except"]), HasSubstr("assertion failure with message: overdrawn balance"));
    const auto read = [&](const Json& transaction) {
        return post("chain/send_read_only_transaction", wrapped(transaction))["error"]["name"].text;
    };
    EXPECT_EQ(read(packed("bob"_n, "look"_n, std::nullopt, {}, 0)), "");
    EXPECT_EQ(read(transfer("1 SYS", 0)), "transaction_exception");
    EXPECT_EQ(hash(), before);

    const Blob writer =
        test::wat(R"((import "env" "db_store_i64" (func $store (param i64 i64 i64 i64 i32 i32) (result i32))) (memory 1)
        (func (export "apply") (param i64 i64 i64) (drop (call $store (i64.const 1) (i64.const 1) (local.get 0) (i64.const 1) (i32.const 0) (i32.const 1)))))");
    EXPECT_EQ(send(packed(system_account, "setcode"_n, "bob"_n, to_bytes(SetCode{.account = "bob"_n, .code = writer}))),
              "");
    EXPECT_EQ(read(packed("bob"_n, "look"_n, std::nullopt, {}, 0)), "table_operation_not_permitted");
}

TEST_F(api, a_report_has_the_console_the_rows_and_the_backtrace) {
    start();
    deploy();
    const Json id = post("chain/push_transaction", transfer("4 SYS"))["transaction_id"];
    EXPECT_EQ(send(packed("token"_n, "unknown"_n, "alice"_n, {})), "wasm_execution_error");
    EXPECT_EQ(post("oribi/get_report")["backtrace"].items.at(0)["name"].text, "apply");
    const Json report = post("oribi/get_report", object_of({{"id", id}}));
    EXPECT_EQ(report["actions"].items.at(0)["console"].text, "4");
    ASSERT_EQ(report["rows"].items.size(), 2);
    EXPECT_THAT(dump(report["rows"].items[0]),
                HasSubstr(R"("before":{"balance":"10 SYS"},"after":{"balance":"6 SYS"})"));
    EXPECT_THAT(dump(report["rows"].items[1]), HasSubstr(R"("before":null,"after":{"balance":"4 SYS"})"));
}

TEST_F(api, a_revert_restores_the_whole_state_as_often_as_asked_and_shortens_the_log) {
    start({.data_dir = folder / "data"});
    const Digest empty = hash();
    const Json first = post("oribi/mark");
    deploy();
    const Digest deployed = hash();
    const Json second = post("oribi/mark");
    for (int round = 0; round < 2; ++round) {
        EXPECT_EQ(send(transfer("1 SYS")), "");
        post("oribi/advance_time", R"({"seconds":100000})");
        post("oribi/revert", second);
        EXPECT_EQ(hash(), deployed);
    }
    post("oribi/revert", first);
    EXPECT_EQ(hash(), empty);
    EXPECT_EQ(post("oribi/revert", second)["error"]["name"].text, "invalid_http_request");
    deploy();
    const Digest last = hash();
    start({.data_dir = folder / "data"});
    EXPECT_EQ(hash(), last);
}

TEST_F(api, an_onblock_that_never_ends_is_given_up) {
    start();
    const Blob endless = test::wat(concat(
        R"((memory 1) (func (export "apply") (param i64 i64 i64) (loop (br_if 0 (i64.eq (local.get 2) (i64.const )",
        static_cast<std::uint64_t>("onblock"_n), ")))))"));
    EXPECT_EQ(send(packed(system_account, "setcode"_n, system_account,
                          to_bytes(SetCode{.account = system_account, .code = endless}))),
              "");
    const std::uint32_t head = producer->chain().block();
    EXPECT_EQ(post("oribi/make_blocks")["head_block_num"].text, std::to_string(head + 1));
}

TEST_F(api, a_log_that_ends_in_half_a_block_goes_on_from_the_last_whole_one) {
    const ProducerOptions options{.data_dir = folder / "data"};
    start(options);
    deploy();
    const Digest before = hash();
    EXPECT_EQ(send(transfer("1 SYS")), "");
    const std::filesystem::path log = BlockStore::log_in(*options.data_dir);
    resize_file(log, file_size(log) - 20);
    start(options);
    EXPECT_EQ(hash(), before);
    EXPECT_EQ(send(transfer("2 SYS")), "");
    start(options);
    EXPECT_EQ(bobs(), R"(["2 SYS"])");
}

TEST_F(api, a_fork_can_impersonate_and_keeps_its_own_log) {
    start();
    deploy();
    const ProducerOptions fork{.snapshot = folder / "snapshot.bin", .data_dir = folder / "data", .impersonate = true};
    DraftFile file{*fork.snapshot};
    write_snapshot(producer->chain(), file);
    file.commit();
    start(fork);
    EXPECT_EQ(send(transfer("7 SYS", 0)), "");
    EXPECT_EQ(send(packed("token"_n, "transfer"_n, "bob"_n, to_bob("1 SYS"), 0)), "missing_auth_exception");
    start(fork);
    EXPECT_EQ(bobs(), R"(["7 SYS"])");
    EXPECT_THROW(start({.data_dir = fork.data_dir}), InputError);
}

TEST_F(api, a_signature_covers_context_free_data_without_the_bytes_after_its_list) {
    start();
    const Blob list = to_bytes(std::vector<Blob>{Blob(3)});
    Json request = packed(system_account, "nothing"_n, system_account, {}, 0);
    const Blob whole = member<Blob>(request, "packed_trx", "bytes");
    const Digest digest = hash_of(producer->chain().state.chain_id, Verbatim{whole}, sha256(list));
    request.items.front().items.push_back(as("signature", sign_with_development_key(digest)));
    EXPECT_EQ(send(Json{request}.add("packed_context_free_data", json_of(Bytes{list}.first(4)))),
              "packed_transaction_type_exception");
    EXPECT_EQ(send(request.add("packed_context_free_data", json_of(to_bytes(Verbatim{list}, Digest{})))), "");
}

TEST_F(api, an_abi_that_replaces_a_reverted_one_is_read_again) {
    start();
    const std::uint64_t before = producer->mark();
    for (const char* type : {"int8", "uint8"}) {
        ASSERT_TRUE(producer->revert(before));
        const Blob stored = abi::abi_def_bytes(
            concat(R"({"version":"eosio::abi/1.2","actions":[{"name":"go","type":")", type, R"("}]})"));
        ASSERT_EQ(send(packed(system_account, "setabi"_n, system_account, to_bytes(SetAbi{system_account, stored}))),
                  "");
        const Json reply =
            post("chain/send_transaction", packed(system_account, "go"_n, system_account, {std::byte{255}}));
        EXPECT_EQ(reply["processed"]["action_traces"].items.at(0)["act"]["data"].text, *type == 'u' ? "255" : "-1");
    }
}

TEST_F(api, the_folder_of_a_release_opens_and_goes_on) {
    const test::TempDir folder;
    const std::string archive = ORIBI_SOURCE_DIR "/tests/data/released/c06f9c9.tar.gz";
    ASSERT_EQ(test::run_program({"tar", "-xzf", archive, "-C", folder.path()}).status, 0);
    start({.data_dir = folder / "served"});
    EXPECT_EQ(post("chain/get_info")["head_block_id"].text,
              "0000000ccfeb3e5a678ace215961d3dc33e07beaf147795c765a3ef3eab9f70d");
    EXPECT_EQ(post("chain/get_account", R"({"account_name":"kept"})")["account_name"].text, "kept");
    deploy();
}

}  // namespace
}  // namespace oribi::node
