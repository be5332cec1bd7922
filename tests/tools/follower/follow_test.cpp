#include "tests/tools/chain/recorded.hpp"
#include "tests/tools/follower/followed.hpp"
#include "tools/abi/chain_json.hpp"
#include "tools/chain/blocks/block_log.hpp"
#include "tools/chain/snapshot/snapshot.hpp"
#include "tools/chain/wall_clock.hpp"

#include <fstream>

namespace oribi::follower {
namespace {

using namespace chain;
using namespace std::chrono_literals;
using testing::HasSubstr;
using Manner = ScriptedPeer::Manner;

struct following : Followed {
    [[nodiscard]] std::string right_hash() const { return to_hex(integrity_hash(producers.chain())); }
    [[nodiscard]] bool catches_up() { return reaches(producers.chain().head->id()); }
    [[nodiscard]] ScriptedPeer peer(Manner manner = Manner::helpful) const {
        return {producers.chain_id(), producers.blocks, manner};
    }
    [[nodiscard]] std::filesystem::path log_file() const { return options.folder / "blocks/blocks.log"; }
};

TEST_F(following, it_syncs_through_every_era_from_a_snapshot_and_writes_a_log_that_replays) {
    const BlockLog log{test::recorded_history};
    std::vector<Blob> blocks;
    BlockBatch batch;
    for (BlockReader reader{log, 2}; reader.position.block <= log.last();) {
        reader.read(batch, log.last());
        for (const Block& block : batch.blocks) blocks.push_back(block_bytes(block, batch.transactions_of(block)));
    }
    const ScriptedPeer source{log.oldest().chain_id(), blocks};
    options.genesis.clear();
    options.snapshot = test::history_snapshot(110);
    options.last_block = log.last();
    start({&source});
    EXPECT_EQ(ending(), test::history_hash(log.last()));
    EXPECT_EQ(test::hash_after({options.folder, "--snapshot", options.snapshot, "--to", "1040"}),
              test::history_hash(1040));

    options.snapshot.clear();
    start({&source});
    EXPECT_EQ(ending(), test::history_hash(log.last()));
}

TEST_F(following, it_replays_the_log_that_a_folder_has) {
    create_directories(log_file().parent_path());
    copy_file(std::filesystem::path{test::recorded_history} / "blocks.log", log_file());
    start({});
    EXPECT_THAT(ending(), HasSubstr("it is not the genesis of the chain"));
    options.genesis.clear();
    start({});
    EXPECT_THAT(ask("/v1/chain/get_block", R"({"block_num_or_id":500})"), HasSubstr(R"("block_num":500)"));
    EXPECT_EQ(stop(), test::history_hash(1082));
}

TEST_F(following, it_switches_to_a_longer_fork_and_not_to_a_shorter_one) {
    ScriptedPeer source = peer();
    start({&source});
    ASSERT_TRUE(catches_up());
    // The last of these comes alone, so the follower must ask for the others.
    for (const std::size_t sent : {6, 1}) {
        producers.take_back(5);
        producers.make_several(6, 1000 * sent);
        source.change_to(producers.blocks, sent);
        ASSERT_TRUE(catches_up());
    }
    EXPECT_THAT(ask("/metrics"), HasSubstr("\noribi_popped_blocks_total 10\n"));

    const std::string hash = right_hash();
    producers.take_back(3);
    producers.make_several(2, 9000);
    source.change_to(producers.blocks, 2);
    source.send_raw(to_bytes(std::uint32_t{9 << 20}));
    ASSERT_TRUE(logs("it sent a message of 9437184 bytes"));
    EXPECT_EQ(stop(), hash);
}

TEST_F(following, the_irreversible_mode_shows_only_final_blocks) {
    const ScriptedPeer source = peer();
    options.read_mode = ReadMode::irreversible;
    start({&source});
    producers.take_back(producers.chain().block() - producers.chain().head->irreversible());
    ASSERT_TRUE(catches_up());
    EXPECT_EQ(stop(), right_hash());
}

TEST_F(following, a_bad_peer_is_dropped_with_the_reason_and_another_is_used) {
    std::vector<Blob> forged = producers.blocks;
    forged.at(50).at(packed_size(from_bytes<Header>(forged.at(50))) + 60) ^= std::byte{1};
    const ScriptedPeer mute = peer(Manner::mute), stalling = peer(Manner::stalling),
                       forger{producers.chain_id(), forged}, stranger{Digest{}, producers.blocks};
    options.patience = 200ms;
    start({&mute, &stalling, &forger, &stranger});
    EXPECT_TRUE(logs(mute.address() + " is dropped: it has sent no handshake"));
    EXPECT_TRUE(logs(forger.address() + " is dropped: it sent a bad block: block 52: it has a signature that is not"));
    EXPECT_TRUE(logs(stranger.address() + " is dropped: it is on another chain"));
    EXPECT_TRUE(logs(stalling.address() + " is dropped: it is too slow"));
    stop();

    const ScriptedPeer good = peer();
    start({&mute, &stalling, &forger, &stranger, &good});
    ASSERT_TRUE(catches_up());
    EXPECT_EQ(stop(), right_hash());
}

TEST_F(following, a_block_that_fails_loses_to_another_fork_and_stops_the_node_once_it_is_final) {
    ScriptedPeer bad = peer(), good = peer();
    options.patience = 500ms;
    start({&bad, &good});
    ASSERT_TRUE(catches_up());
    ASSERT_TRUE(eventually([&] { return ask("/metrics").find("\noribi_peers 2\n") != std::string::npos; }));
    producers.make(std::array{producers.storing(500, false)});
    producers.make();
    bad.change_to(producers.blocks, 2);
    EXPECT_TRUE(logs(bad.address() + " is dropped: it sent a bad block: block 103: transaction"));
    producers.take_back(2);
    producers.make_several(1, 600);
    good.change_to(producers.blocks, 1);
    ASSERT_TRUE(catches_up());

    producers.make(std::array{producers.storing(700, false)});
    producers.make_several(100, 800);
    good.change_to(producers.blocks, 101);
    EXPECT_THAT(ending(), testing::AllOf(HasSubstr("block 104: transaction"), HasSubstr("unsatisfied_authorization")));

    options.validation = ValidationMode::light;
    start({&good});
    EXPECT_TRUE(catches_up());
    stop();
}

TEST_F(following, it_goes_on_from_whatever_a_crash_leaves) {
    ScriptedPeer source = peer();
    options.checkpoint_interval = 1ms;
    options.history_address = "127.0.0.1:0";
    options.history.stride = 40;
    start({&source});
    ASSERT_TRUE(catches_up());
    ASSERT_TRUE(logs("wrote "));
    stop();
    options.checkpoint_interval = 1h;
    producers.make_several(100, 1000);
    source.change_to(producers.blocks, 0);
    start({&source});
    ASSERT_TRUE(catches_up());
    copy(options.folder, folder / "killed", std::filesystem::copy_options::recursive);
    stop();

    // Meanwhile the last blocks lose to another fork.
    producers.take_back(4);
    producers.make_several(9, 2000);
    source.change_to(producers.blocks, 0);
    const auto zero = [](const std::filesystem::path& file, std::streamoff from_end) {
        std::fstream{file, std::ios::in | std::ios::out | std::ios::binary}.seekp(-from_end, std::ios::end)
            << std::string(600, '\0');
    };
    const std::function<void()> crashes[] = {
        [] {}, [&] { resize_file(log_file(), file_size(log_file()) - 10); }, [&] { zero(log_file(), 3000); },
        [&] { zero(options.folder / "state-history/retained/trace_history-161-200.log", 3000); },
        [&] { remove_all(options.folder / "checkpoints"); }};
    for (const auto& crash : crashes) {
        options.folder = folder / concat("crash-", &crash - crashes);
        copy(folder / "killed", options.folder, std::filesystem::copy_options::recursive);
        crash();
        start({&source});
        ASSERT_TRUE(catches_up()) << options.folder;
        EXPECT_EQ(stop(), right_hash());
        const test::ProgramResult check =
            test::interpret({options.folder, "--state-history-dir", options.folder / "state-history",
                             "--state-history-stride", "40", "--to", "165"});
        EXPECT_EQ(check.status, 0) << check;
    }
}

TEST_F(following, a_full_disk_ends_it_with_the_files_name_and_nothing_is_lost) {
    producers.make_several(1500, 1000);
    const ScriptedPeer source = peer();
    const test::ProgramResult full =
        test::run_program({"prlimit", "--fsize=300000", test::oribi_path(), "follow", "--data-dir", options.folder,
                           "--genesis-json", options.genesis, "--p2p-peer-address", source.address(),
                           "--http-server-address", "127.0.0.1:0", "--engine", "interpreter"});
    EXPECT_EQ(full.status, 2);
    EXPECT_THAT(full.err, HasSubstr("blocks.log"));
    start({&source});
    ASSERT_TRUE(catches_up());
    EXPECT_EQ(stop(), right_hash());
}

TEST_F(following, it_refuses_the_folder_of_a_running_node) {
    create_directories(log_file().parent_path());
    const std::ofstream nodeos{log_file()};
    start({});
    EXPECT_THAT(ending(), HasSubstr("a running nodeos is using it"));
}

TEST_F(following, a_clients_transaction_is_tried_and_passed_on_while_other_threads_read) {
    ScriptedPeer source = peer();
    start({&source});
    ASSERT_TRUE(catches_up());
    EXPECT_THAT(ask("/health"), HasSubstr("behind"));
    producers.make({}, slot_of(wall_time()) - producers.chain().head->header().slot - 60);
    const std::jthread reader{[&](const std::stop_token& stop) {
        while (!stop.stop_requested())
            EXPECT_THAT(ask("/v1/chain/get_account", R"({"account_name":"ann"})"), HasSubstr("permissions"));
    }};
    producers.make_several(50, 1000);
    source.change_to(producers.blocks, 51);
    ASSERT_TRUE(catches_up());

    const auto send = [&](const api::SignedTransaction& transaction) {
        return ask("/v1/chain/send_transaction", json_object([&](JsonWriter& out) {
                       out.add("signatures", transaction.packed().signature_list())
                           .add("compression", 0)
                           .add("packed_trx", transaction.transaction);
                   }));
    };
    EXPECT_THAT(send(producers.storing(5000, false)), HasSubstr("unsatisfied_authorization"));
    const api::SignedTransaction sound = producers.storing(5000);
    EXPECT_THAT(send(sound), HasSubstr(R"("status":"executed")"));
    ASSERT_TRUE(eventually([&] { return !source.transactions().empty(); }));
    EXPECT_EQ(source.transactions(), std::vector<Blob>{transaction_message(sound.packed())});
    producers.make(std::array{sound});
    source.change_to(producers.blocks, 1);
    EXPECT_TRUE(catches_up());
    EXPECT_THAT(ask("/health"), HasSubstr(R"("status":"ok")"));
    for (const char* path : {"/v1/oribi/make_blocks", "/v1/producer/pause"})
        EXPECT_THAT(ask(path), HasSubstr("Unknown Endpoint"));
}

TEST_F(following, it_reads_a_config_as_operators_have_it) {
    const ScriptedPeer source = peer();
    const std::string config = folder.write(
        "config.ini",
        "\xef\xbb\xbf# A node\r\nplugin = eosio::http_plugin\r\n\r\np2p-peer-address=" + source.address() +
            ":blk  # ours\r\nhttp-server-address = no address\r\nsignature-provider = KEY:secret\r\ntrace-history = "
            "true\r\nread-mode = speculative\r\n"
            "state-history-endpoint = 127.0.0.1:0\r\nstate-history-dir = \"ship\"\r\nhttp-validate-host = false\r\n");
    const auto run = [&](const std::string& file) {
        return test::run_oribi({"follow", "--data-dir", options.folder, "--genesis-json", options.genesis, "--config",
                                file, "--http-server-address", "127.0.0.1:0", "--terminate-at-block", "102",
                                "--integrity-hash-on-stop", "--engine", "interpreter"});
    };
    const test::ProgramResult result = run(config);
    EXPECT_THAT(result.err,
                testing::AllOf(HasSubstr("ignored: plugin, signature-provider\n"), HasSubstr(right_hash())));
    EXPECT_TRUE(exists(options.folder / "ship/trace_history.log"));
    EXPECT_THAT(run(folder.write("bad.ini", "\nread-mode = soon")).err,
                HasSubstr("bad.ini: line 2: read-mode: expected head|irreversible"));
}

}  // namespace
}  // namespace oribi::follower
