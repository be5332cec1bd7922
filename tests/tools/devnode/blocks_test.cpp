// When the development chain makes blocks, and what it starts from.

#include "tests/tools/devnode/served.hpp"

#include "tools/chain/consensus/certificate.hpp"

namespace oribi::devnode {
namespace {

using namespace chain;
using namespace std::chrono_literals;
using testing::HasSubstr;

struct blocks : Served {
    void wait(std::chrono::microseconds time) { node->clock().set(node->clock().now() + time.count()); }
    std::uint32_t head() { return std::stoul(post("chain/get_info")["head_block_num"].text); }

    static std::string in_onblock(const std::string& imports, const std::string& body) {
        return concat(imports,
                      R"((memory 1) (func (export "apply") (param i64 i64 i64) (if (i64.eq (local.get 2) (i64.const )",
                      static_cast<std::uint64_t>("onblock"_n), ")) (then ", body, ")))");
    }
};

TEST_F(blocks, the_head_follows_the_clock_however_often_it_is_asked) {
    start();
    const std::uint32_t first = head();
    const BlockSlot slot = node->head().header().slot;
    wait(500ms);
    EXPECT_EQ(head(), first + 1);
    for (int round = 0; round < 10; ++round, head()) wait(1400ms);
    EXPECT_EQ(head(), first + 29);
    wait(24h);
    EXPECT_LT(head(), first + 300);
    EXPECT_EQ(node->head().header().slot, slot + 29 + 2 * 86'400);
}

TEST_F(blocks, transactions_share_a_block_and_do_not_move_the_clock) {
    start();
    const std::uint32_t first = head();
    for (std::uint32_t count = 0; count < 200; ++count)
        ASSERT_EQ(send(packed(system_account, "hello"_n, system_account, to_bytes(count))), "");
    EXPECT_EQ(head(), first);
    EXPECT_EQ(post("chain/get_block", concat(R"({"block_num_or_id":)", first + 1, "}"))["transactions"].items.size(),
              200);
}

TEST_F(blocks, a_revert_restores_the_whole_state_as_often_as_asked_and_shortens_the_log) {
    start({.folder = folder / "data"});
    const Json first = post("oribi/mark");
    const Digest empty = hash();
    deploy();
    const Json second = post("oribi/mark");
    const Digest deployed = hash();
    for (int round = 0; round < 2; ++round) {
        EXPECT_EQ(send(transfer("1 SYS")), "");
        post("oribi/advance_time", R"({"seconds":100000})");
        post("oribi/revert", second);
        EXPECT_EQ(hash(), deployed);
    }
    post("oribi/revert", first);
    EXPECT_EQ(hash(), empty);
    EXPECT_EQ(error_of("oribi/revert", dump(second)), "invalid_http_request");
    deploy();
    node->seal();
    const Digest last_hash = hash();
    stop();
    EXPECT_EQ(integrity_hash(DevChain{engine, {.folder = folder / "data"}, Use::read}.chain()), last_hash);
}

TEST_F(blocks, an_onblock_that_never_ends_is_given_up_for_good) {
    start({.folder = folder / "data"});
    set_code(system_account, in_onblock("", "(loop (br 0))"));
    post("oribi/make_blocks", R"({"count":2})");
    EXPECT_EQ(status, 200);
    EXPECT_THAT(warnings, HasSubstr("onblock is given up"));
    const Digest last_hash = hash();
    stop();
    EXPECT_EQ(integrity_hash(DevChain{engine, {.folder = folder / "data"}, Use::read}.chain()), last_hash);
}

TEST_F(blocks, an_onblock_that_proposes_finalizers_does_not_stop_the_chain) {
    start();
    std::string policy;
    const Blob bytes =
        to_bytes(std::uint64_t{1}, VarUint{1}, std::string{"f"}, std::uint64_t{1}, to_bytes(g1_generator()));
    for (const std::byte byte : bytes) policy += "\\" + to_hex(Bytes{&byte, 1});
    set_code(system_account,
             in_onblock(R"((import "env" "set_finalizers" (func $set (param i64 i32 i32))) (data (i32.const 8) ")" +
                            policy + "\")",
                        concat("(call $set (i64.const 0) (i32.const 8) (i32.const ", bytes.size(), "))")));
    post("oribi/make_blocks", R"({"count":10})");
    EXPECT_EQ(status, 200);
    EXPECT_TRUE(node->head().header().proper());
    EXPECT_EQ(create("alma"_n), "");
}

TEST_F(blocks, a_chain_without_features_boots_as_nodeos_does_and_runs_deferred_transactions) {
    start({.no_features = true});
    EXPECT_EQ(post("chain/get_info")["chain_id"].text,
              "8a34ec7df1b8cd06ff4a8abbaa7cc50300823350cadc59ab296cb00d104d2b8f");
    const auto features = [&] {
        return post("chain/get_activated_protocol_features")["activated_protocol_features"].items.size();
    };
    EXPECT_EQ(features(), 0);
    post("producer/schedule_protocol_feature_activations",
         concat(R"({"protocol_features_to_activate":[")", to_hex(all_features().front().digest), "\"]}"));
    wait(500ms);
    EXPECT_EQ(features(), 1);

    deploy_later();
    const PermissionLevel level{"later"_n, active_permission};
    const Authority key{.threshold = 1, .keys = {{development_key(), 1}}};
    const Blob data = to_bytes(NewAccount{"later"_n, "newcomer1234"_n, key, key});
    const Blob action = to_bytes(Action{system_account, "newaccount"_n, {&level, 1}, data});
    ASSERT_EQ(send(packed("later"_n, "send"_n, "later"_n, serialize({.delay_sec = 3600, .actions = {action, 1}}))), "")
        << dump(last);
    EXPECT_EQ(post("chain/get_scheduled_transactions", R"({"limit":9})")["transactions"].items.size(), 1);
    post("oribi/advance_time", R"({"seconds":86400})");
    EXPECT_EQ(post("chain/get_account", R"({"account_name":"newcomer1234"})")["account_name"].text, "newcomer1234");
}

TEST_F(blocks, a_genesis_file_gives_the_chain_its_id) {
    const std::string file = folder.write("genesis.json", R"({"initial_timestamp":"2020-01-01T00:00:00.000",
        "initial_key":"EOS6MRyAjQq8ud7hVNYcfnVPJqcVpscN5So8BhtHuGYqET5GDW5CV"})");
    start({.genesis = file});
    EXPECT_EQ(post("chain/get_block", R"({"block_num_or_id":1})")["timestamp"].text, "2020-01-01T00:00:00.000");
    EXPECT_EQ(create("alma"_n), "");
}

TEST_F(blocks, a_fork_has_its_own_id_can_impersonate_and_keeps_its_own_log) {
    start();
    deploy();
    const Digest real_id = node->chain().state.chain_id;
    std::filesystem::copy(post("producer/create_snapshot")["snapshot_name"].text, folder / "snapshot.bin");
    const Json for_the_real_chain = transfer("1 SYS");

    start({.snapshot = folder / "snapshot.bin"});
    EXPECT_NE(node->chain().state.chain_id, real_id);
    EXPECT_EQ(send(for_the_real_chain), "unsatisfied_authorization");
    start({.snapshot = folder / "snapshot.bin", .keeps_chain_id = true});
    EXPECT_EQ(send(for_the_real_chain), "");

    const ChainOptions fork{.folder = folder / "data", .snapshot = folder / "snapshot.bin", .impersonates = true};
    start(fork);
    EXPECT_EQ(send(transfer("7 SYS", 0)), "");
    EXPECT_EQ(send(packed("token"_n, "transfer"_n, "bob"_n, to_bob("1 SYS"), 0)), "missing_auth_exception");
    start(fork);
    EXPECT_EQ(bobs(), R"(["7 SYS"])");
    EXPECT_THROW(start({.folder = fork.folder}), InputError);
}

TEST_F(blocks, the_history_follows_the_head_through_a_revert_and_a_restart) {
    const auto history_ends_at_the_head = [&] {
        const Digest head = node->head().id();
        return node->history().heads().head == head &&
               node->history().log(history::Log::traces)->find(Header::number_of(head)).value().entry.id == head;
    };
    start({.folder = folder / "data", .keeps_history = true});
    const Json mark = post("oribi/mark");
    deploy();
    post("oribi/revert", mark);
    ASSERT_EQ(create("alma"_n), "");
    node->seal();
    EXPECT_TRUE(history_ends_at_the_head());
    start({.folder = folder / "data", .keeps_history = true});
    EXPECT_TRUE(history_ends_at_the_head());
    EXPECT_EQ(node->history().log(history::Log::deltas)->range().start, 0);
}

}  // namespace
}  // namespace oribi::devnode
