// Files that releases wrote. They must open in every later one.

#include "tests/support/gzip.hpp"
#include "tests/tools/replay/outputs.hpp"

namespace oribi::test {
namespace {

struct released : testing::Test {
    static std::string file(const std::string& name) { return ORIBI_SOURCE_DIR "/tests/data/released/" + name; }

    void unpack(const std::string& commit) const {
        ASSERT_EQ(run_program({"tar", "-xzf", file(commit + ".tar.gz"), "-C", folder.path()}).status, 0);
    }

    TempDir folder;
};

TEST_F(released, state_of_push) {
    folder.write("state.bin", read_text(file("state.bin")));
    const auto rows = [&] { return run_oribi({"table", "keeper", "0", "rows", "--state", folder.path()}).out; };
    EXPECT_EQ(rows(), "{\"rows\":[\"2a00000000000000\"]}\n");
    EXPECT_EQ(run_oribi({"push", file("keeper.wat"), "rows", "2b00000000000000", "--state", folder.path()}).status, 0);
    EXPECT_EQ(rows(), "{\"rows\":[\"2a00000000000000\",\"2b00000000000000\"]}\n");
}

TEST_F(released, output_of_compile) {
    EXPECT_EQ(run_oribi({"run", "--invoke", "add", file("add.compiled"), "40", "2"}).out, "42\n");
}

TEST_F(released, result_of_a_slice) {
    const std::string manifest =
        folder.write("slices.json", R"([{"start_block_id":0,"end_block_id":110,"expected_integrity_hash":")" +
                                        history_hash(110) + "\"}]");
    EXPECT_THAT(run_oribi({"replay", "--manifest", manifest, "--gather", "--results", file("")}).out,
                HasSubstr("1 passed, 0 failed"));
}

TEST_F(released, checkpoint_and_snapshot) {
    const std::string name = "checkpoint-110-" + history_hash(110) + ".bin";
    EXPECT_EQ(hash_after({recorded_history, "--snapshot", folder.write(name, read_gzip(file(name + ".gz")))}),
              history_hash(1082));
    const ProgramResult resumed = interpret({recorded_history, "--checkpoint", folder.path(), "--integrity-hash"});
    EXPECT_THAT(resumed.err, HasSubstr("resuming after block 110"));
    EXPECT_THAT(resumed.out, HasSubstr(history_hash(1082)));
}

TEST_F(released, states_of_versions_2_and_3) {
    unpack("c06f9c9");
    for (const char* state : {"plain", "forked"})
        EXPECT_EQ(run_oribi({"table", "keeper", "0", "rows", "--state", folder / state}).out,
                  "{\"rows\":[\"2a00000000000000\"]}\n");
}

TEST_F(released, manifest_history_and_traces_go_on_from_their_checkpoint) {
    unpack("c06f9c9");
    EXPECT_THAT(interpret({recorded_history, "--manifest", folder / "cuts/manifest.json"}).out,
                HasSubstr(R"("passed":2)"));
    const auto replay_into = [&](const std::filesystem::path& place) {
        return interpret({recorded_history, "--to", "25", "--checkpoint", place / "kept", "--traces", place / "traces",
                          "--state-history-dir", place / "logs", "--state-history-stride", "8", "--snapshot-every",
                          "10", "--snapshots-dir", place / "cuts"});
    };
    EXPECT_THAT(replay_into(folder.path()).err, HasSubstr("resuming after block 12"));
    const TempDir clean;
    EXPECT_EQ(replay_into(clean.path()).status, 0);
    for (const char* name : {"logs", "cuts"}) EXPECT_EQ(digests_in(folder / name), digests_in(clean / name));
    EXPECT_TRUE(read_text(folder / "traces") == read_text(clean / "traces"));
}

}  // namespace
}  // namespace oribi::test
