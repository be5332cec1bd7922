// Checkpoints and manifests.

#include "tests/support/gzip.hpp"
#include "tests/tools/chain/recorded.hpp"
#include "tests/tools/replay/recorded_traces.hpp"
#include "tools/replay/checkpoints.hpp"
#include "tools/replay/replay.hpp"

#include <nlohmann/json.hpp>

namespace oribi::replay {
namespace {

using namespace test;
using nlohmann::json;

class checkpoint : public testing::Test {
protected:
    [[nodiscard]] std::string file_of(std::uint32_t block) const {
        return concat("checkpoint-", block, "-", history_hash(block), ".bin");
    }

    TempDir folder;
};

TEST_F(checkpoint, a_replay_that_is_stopped_again_and_again_ends_with_the_same_hash_and_traces) {
    const Engine engine{{.strategy = Strategy::interpreter}};
    std::atomic<bool> stop;
    const ReplayOptions options{
        .blocks = recorded_history,
        .traces = folder / "traces",
        .log = [&](LogLevel /*level*/, std::string_view text) { stop = stop || text.starts_with("wrote"); },
        .hash_on_stop = true,
        .checkpoints = folder / "kept",
        .checkpoint_interval = std::chrono::nanoseconds{1},
        .stop = &stop};
    ReplayResult result;
    int runs = 0;
    for (; !result.integrity_hash; ++runs) {
        stop = false;
        result = replay(engine, options);
        // What a process that was killed later would have left.
        if (result.stopped)
            folder.write("traces", read_text(folder / "traces") + concat(R"({"block":)", result.head + 1, "}\n{\"blo"));
    }
    EXPECT_GT(runs, 5);
    EXPECT_EQ(to_hex(*result.integrity_hash), history_hash(1082));
    EXPECT_TRUE(traces_match(folder / "traces", recorded_history));
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator{folder / "kept"}, {}), 2);
}

TEST_F(checkpoint, neither_a_signal_nor_the_end_waits_for_a_compiler_that_never_answers) {
    const auto run_with = [&](const std::string& first, std::vector<std::string> arguments) {
        const std::string script = folder.write("compiler", "#!/bin/sh\n" + first + "\nexec sleep 10000\n");
        std::filesystem::permissions(script, std::filesystem::perms::owner_all);
        return run_oribi(std::move(arguments), {"ORIBI_COMPILE=" + script});
    };
    // Only the first worker signals, since a second signal ends the process at once.
    for (const auto& [name, status] : {std::pair{"INT", 130}, std::pair{"TERM", 143}}) {
        const ProgramResult result =
            run_with(concat("mkdir \"$0.", name, "\" 2>&- && kill -", name, " $PPID"),
                     {"replay", recorded_history, "--engine", "aot", "--checkpoint", folder / name});
        EXPECT_EQ(result.status, status) << result;
    }
    const std::string hot = folder.write("hot.wat", R"((func (export "_start") (local i32)
        (loop (br_if 0 (i32.lt_u (local.tee 0 (i32.add (local.get 0) (i32.const 1))) (i32.const 100000000))))))");
    const ProgramResult result = run_with("", {"run", hot});
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_EQ(result.err, "");
}

TEST_F(checkpoint, a_damaged_or_too_late_one_is_passed_over) {
    std::string damaged = read_gzip(history_snapshot(810));
    damaged[1'000'000] ^= 1;
    folder.write(file_of(110), read_gzip(history_snapshot(110)));
    folder.write(file_of(810), damaged);
    folder.write(file_of(1040), read_gzip(history_snapshot(1040)));
    const ProgramResult result =
        interpret({recorded_history, "--to", "989", "--checkpoint", folder.path(), "--integrity-hash"});
    EXPECT_THAT(result.err, testing::AllOf(HasSubstr("damaged checkpoint"), HasSubstr("resuming after block 110")));
    EXPECT_THAT(result.out, HasSubstr(history_hash(989)));
}

TEST_F(checkpoint, one_of_another_chain_is_refused_and_kept) {
    folder.write(file_of(110), read_gzip(history_snapshot(110)));
    EXPECT_THAT(hash_after({ORIBI_SOURCE_DIR "/tests/data/sample", "--checkpoint", folder.path()}),
                HasSubstr("from another chain"));
    EXPECT_TRUE(exists(folder / file_of(110)));
}

class manifest : public testing::Test {
protected:
    manifest() {
        std::uint32_t start = 0;
        for (const auto& [end, hash] : history_hashes) {
            slices.push_back({{"start_block_id", start},
                              {"end_block_id", end},
                              {"snapshot_path", history_snapshot(start)},
                              {"expected_integrity_hash", hash}});
            start = end;
        }
    }

    ProgramResult run(std::vector<std::string> arguments) {
        arguments.insert(arguments.begin(), {"replay", recorded_history, "--engine", "interpreter", "--manifest",
                                             folder.write("manifest.json", "\xef\xbb\xbf" + slices.dump(1))});
        return run_oribi(arguments);
    }

    TempDir folder;
    json slices;
};

TEST_F(manifest, a_slice_with_a_wrong_hash_fails_alone) {
    slices[1]["end_block_id"] = " 810";
    const ProgramResult good = run({"--jobs", "2", "--json"});
    EXPECT_EQ(good.status, 0) << good;
    EXPECT_EQ(json::parse(good.out)["passed"], 5);

    slices[2]["expected_integrity_hash"] = history_hash(110);
    const ProgramResult bad = run({"--jobs", "2"});
    EXPECT_EQ(bad.status, 1);
    EXPECT_THAT(bad.out, HasSubstr("slice 2 (blocks 810-989): FAILED: the integrity hash is " + history_hash(989)));
    EXPECT_THAT(bad.out, testing::EndsWith("4 passed, 1 failed\n"));
}

TEST_F(manifest, gathering_misses_no_slice_and_a_second_run_skips_those_that_passed) {
    const std::string results = folder / "results";
    for (const char* slice : {"0", "1", "2", "4"}) EXPECT_EQ(run({"--slice", slice, "--results", results}).status, 0);
    const ProgramResult early = run({"--gather", "--results", results});
    EXPECT_EQ(early.status, 2);
    EXPECT_THAT(early.out, HasSubstr("slice 3 (blocks 989-1040): FAILED: it left no result"));
    EXPECT_EQ(run({"--checkpoint", results}).err.find("slice 2"), std::string::npos);
    EXPECT_EQ(run({"--gather", "--results", results}).status, 0);
}

TEST_F(manifest, one_pass_writes_it_with_its_snapshots_also_when_it_is_resumed) {
    const auto cut = [&](const char* into, std::vector<std::string> more) {
        more.insert(more.end(), {recorded_history, "--snapshot", history_snapshot(110), "--snapshot-every", "405",
                                 "--snapshots-dir", folder / into});
        EXPECT_EQ(interpret(more).status, 0);
        return json::parse(read_text(folder / into / "manifest.json"));
    };
    const json whole = cut("whole", {});
    ASSERT_EQ(whole.size(), 3U);
    EXPECT_EQ(whole[0]["start_block_id"], 110);
    EXPECT_EQ(whole[1]["expected_integrity_hash"], history_hash(810));
    EXPECT_EQ(whole[2]["expected_integrity_hash"], history_hash(1082));
    EXPECT_TRUE(read_text(folder / "whole/snapshot-810.bin") == read_gzip(history_snapshot(810)));

    for (const char* last : {"200", "405", "900"})
        (void)cut("resumed", {"--checkpoint", folder / "kept", "--to", last});
    EXPECT_EQ(cut("resumed", {"--checkpoint", folder / "kept"}), whole);
    std::filesystem::rename(folder / "resumed", folder / "moved");
    EXPECT_THAT(interpret({recorded_history, "--manifest", folder / "moved/manifest.json"}).out,
                HasSubstr(R"("passed":3)"));
}

TEST_F(manifest, a_mistake_is_named_with_its_slice) {
    slices[3]["snapshot_path"] = history_snapshot(810);
    EXPECT_THAT(run({"--slice", "3"}).out, HasSubstr("it is of block 810, not 989"));
    slices[3]["snapshot_path"] = "s3://bucket/snapshot";
    EXPECT_THAT(run({}).err, HasSubstr("slice 3: snapshot_path: expected a local path"));
    slices[2].erase("expected_integrity_hash");
    EXPECT_THAT(run({}).err, HasSubstr("slice 2: expected_integrity_hash: expected 64 hex digits"));
    slices[1]["start_block_id"] = -1;
    EXPECT_THAT(run({}).err, HasSubstr("slice 1: start_block_id: expected a block number"));
}

}  // namespace
}  // namespace oribi::replay
