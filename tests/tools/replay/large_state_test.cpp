// What a replay does for a state that takes long to write, or does not fit in memory.

#include "support/sanitizers.hpp"
#include "tests/tools/chain/recorded.hpp"
#include "tools/chain/snapshot/checkpoints.hpp"
#include "tools/replay/replay.hpp"

#include <thread>

namespace oribi::replay {
namespace {

using namespace chain;

using namespace test;

class large_state : public testing::Test {
protected:
    /// A recorded chain, with rows that no block touches.
    static std::unique_ptr<chain::ChainState> padded(std::uint32_t mebibytes,
                                                     const std::filesystem::path& state_folder = {}) {
        std::unique_ptr<chain::ChainState> chain = chain::load_snapshot(history_snapshot(810), state_folder);
        chain::Tables& tables = chain->state.tables;
        const antelope::TableHandle table = tables.create_table(padding, chain::system_account);
        const antelope::Blob value(1024);
        for (std::uint32_t key = 0; key < 1024 * mebibytes; ++key)
            tables.insert(table, antelope::Index::primary, {key, {}, value});
        return chain;
    }

    std::string snapshot_of(const chain::ChainState& chain) {
        DraftFile file{folder / "snapshot.bin"};
        write_snapshot(chain, file);
        file.commit_unsynced();
        return file.path();
    }

    static constexpr antelope::TableName padding{"padding"_n};
    static constexpr auto quiet = [](LogLevel /*level*/, std::string_view /*text*/) {};
    TempDir folder;
};

TEST_F(large_state, a_checkpoint_has_the_state_of_its_start_whatever_follows) {
    for (const bool in_file : {false, true}) {
        const std::unique_ptr<chain::ChainState> chain = padded(33, in_file ? folder / "state" : "");
        const Digest hash = integrity_hash(*chain);
        Checkpoints checkpoints{folder / concat("kept", int{in_file}), quiet};
        checkpoints.start_saving(*chain);
        EXPECT_EQ(checkpoints.saving(), !in_file);

        chain::Tables& tables = chain->state.tables;
        const antelope::TableHandle table = tables.find_table(padding);
        for (antelope::RowHandle row{};
             (row = tables.previous(table, antelope::Index::primary, {})) != antelope::RowHandle::none;)
            tables.erase(table, antelope::Index::primary, row);
        while (checkpoints.saving() && !checkpoints.should_finish()) std::this_thread::yield();
        checkpoints.finish_saving();
        EXPECT_EQ(integrity_hash(*checkpoints.resume(checkpoints.list().at(0))), hash);
    }
}

TEST_F(large_state, guessing_what_a_block_will_use_changes_nothing) {
    // Only the state in memory is guessed about.
    const std::string snapshot = snapshot_of(*padded(33));
    EXPECT_EQ(hash_after({recorded_history, "--snapshot", snapshot}),
              hash_after({recorded_history, "--snapshot", snapshot, "--state-dir", folder / "state"}));
}

TEST_F(large_state, a_writer_that_fails_ends_the_replay_and_leaves_no_file) {
    const ProgramResult result = run_program({"prlimit", "--fsize=1000000", oribi_path(), "replay", recorded_history,
                                              "--engine", "interpreter", "--snapshot", snapshot_of(*padded(33)),
                                              "--checkpoint", folder / "kept", "--checkpoint-every", "1ms"});
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, testing::ContainsRegex("kept/checkpoint-[0-9]+: File too large"));
    EXPECT_TRUE(std::filesystem::is_empty(folder / "kept"));
}

TEST_F(large_state, a_state_in_files_gives_the_same_hash_and_leaves_nothing) {
    const std::string state = folder / "new/state";
    EXPECT_EQ(hash_after({recorded_history, "--state-dir", state, "--to", "810", "--checkpoint", folder / "kept"}),
              history_hash(810));
    EXPECT_EQ(hash_after({recorded_history, "--state-dir", state, "--checkpoint", folder / "kept"}),
              history_hash(1082));
    EXPECT_TRUE(std::filesystem::is_empty(state));

    EXPECT_THAT(hash_after({recorded_history, "--state-dir", folder.write("file", "")}),
                HasSubstr("file: Not a directory"));
    const ProgramResult full =
        run_program({"prlimit", "--fsize=1000000", oribi_path(), "replay", recorded_history, "--state-dir", state});
    EXPECT_EQ(full.status, 2);
    EXPECT_THAT(full.err, HasSubstr("new/state: File too large"));
}

TEST_F(large_state, running_out_of_memory_names_the_option_that_helps) {
    if (has_shadow_memory) GTEST_SKIP() << "its shadow memory is past any limit";
    const std::unique_ptr<chain::ChainState> chain = padded(150);
    std::vector<std::string> command{"prlimit",    "--data=120000000",  oribi_path(),      "replay",
                                     "--snapshot", snapshot_of(*chain), "--integrity-hash"};
    const ProgramResult refused = run_program(command);
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr("out of memory: `--state-dir DIR`"));
    command.insert(command.end(), {"--state-dir", folder / "state"});
    EXPECT_THAT(run_program(command).out, HasSubstr(antelope::to_hex(integrity_hash(*chain))));
}

TEST_F(large_state, loading_and_hashing_report_their_progress) {
    std::vector<double> parts;
    const auto expect_rising = [&] {
        EXPECT_TRUE(std::ranges::is_sorted(parts));
        EXPECT_GT(parts.size(), 10U);
        EXPECT_NEAR(parts.back(), 1, 0.1);
        parts.clear();
    };
    const chain::OnProgress note = [&](double part) { parts.push_back(part); };
    const std::unique_ptr<chain::ChainState> chain = chain::load_snapshot(snapshot_of(*padded(20)), {}, note);
    expect_rising();
    (void)integrity_hash(*chain, note);
    expect_rising();
}

}  // namespace
}  // namespace oribi::replay
