// Checkpoints and manifests.

#include "support/sanitizers.hpp"
#include "tests/support/gzip.hpp"
#include "tests/tools/replay/outputs.hpp"
#include "tests/tools/replay/recorded_traces.hpp"
#include "tools/chain/blocks/block_log.hpp"
#include "tools/chain/snapshot/checkpoints.hpp"
#include "tools/replay/replay.hpp"

#include <nlohmann/json.hpp>

namespace oribi::replay {
namespace {

using namespace chain;
using namespace test;
using nlohmann::json;

class checkpoint : public testing::Test {
protected:
    [[nodiscard]] std::string file_of(std::uint32_t block) const {
        return concat("checkpoint-", block, "-", history_hash(block), ".bin");
    }

    /// Every output goes into a folder of this name.
    [[nodiscard]] Words outputs(const char* name) const {
        create_directories(folder / name);
        return {"--traces", folder / name / "traces", "--state-history-dir", folder / name / "logs", "--snapshot-every",
                "60",       "--snapshots-dir",        folder / name / "cuts"};
    }

    [[nodiscard]] ProgramResult resume(const Words& words, const std::string& chain = recorded_history) const {
        return interpret(words + Words{chain, "--checkpoint", folder / "kept"});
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
        .checkpoint_interval = std::chrono::microseconds{has_shadow_memory ? 10'000 : 200},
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
    EXPECT_EQ(Checkpoints(folder / "kept", nullptr).list().size(), 2U);
    EXPECT_EQ(files_in(folder / "kept").size(), 4U);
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

TEST_F(checkpoint, one_from_a_bad_snapshot_does_not_outlast_its_repair) {
    const Words words{"--snapshot", folder / "start", "--to", "300"};
    write_snapshot_110(folder / "start", Flaw::hidden);
    EXPECT_EQ(resume({"--snapshot", folder / "start", "--to", "200"}).status, 0);
    write_snapshot_110(folder / "start", Flaw::none);
    const ProgramResult result = resume(words + Words{"--integrity-hash"});
    EXPECT_THAT(result.err, HasSubstr("it came from another state"));
    EXPECT_THAT(result.out, HasSubstr(hash_after({recorded_history, "--to", "300"})));

    remove(folder / "start");
    EXPECT_THAT(resume(words).err, HasSubstr("came from different snapshots"));
}

TEST_F(checkpoint, the_snapshot_may_go_once_there_is_one) {
    const Words words = outputs("out") + Words{"--snapshot", write_snapshot_110(folder / "start", Flaw::none)};
    EXPECT_EQ(resume(words + Words{"--to", "200"}).status, 0);
    remove(folder / "start");
    const ProgramResult result = resume(words + Words{"--to", "300"});
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_THAT(result.err, HasSubstr("resuming after block 200"));
}

TEST_F(checkpoint, nothing_is_kept_of_a_replay_that_diverges_from_a_snapshot) {
    const Words words = outputs("out") + Words{"--snapshot", write_snapshot_110(folder / "start", Flaw::diverging),
                                               "--checkpoint-every", "1ms"};
    EXPECT_EQ(resume(words).status, 1);
    EXPECT_THAT(files_in(folder / "kept"), testing::IsEmpty());
    EXPECT_THAT(files_in(folder / "out"),
                testing::ElementsAre(testing::Key("cuts"), testing::Key("logs"), testing::Key("traces.diverged")));
}

TEST_F(checkpoint, a_damaged_block_costs_none_of_the_work_before_it) {
    const Words start{"--snapshot", history_snapshot(110), "--to", "300"};
    const Words words = outputs("out") + start;
    std::string log = read_text(std::string{recorded_history} + "/blocks.log");
    const Digest root = BlockLog{recorded_history}.header_of(250).action_root;
    log[log.find(std::string_view{reinterpret_cast<const char*>(root.data()), root.size()})] ^= 1;
    EXPECT_EQ(resume(words + Words{"--checkpoint-every", "1ms"}, folder.write("blocks.log", log)).status, 1);
    EXPECT_THAT(resume(words).err, HasSubstr("resuming after block"));
    remove(folder / "out/traces.diverged");
    EXPECT_EQ(interpret(outputs("clean") + start + Words{recorded_history}).status, 0);
    EXPECT_EQ(digests_in(folder / "out"), digests_in(folder / "clean"));
}

TEST_F(checkpoint, vouches_only_for_the_checks_that_its_blocks_had) {
    std::string log = read_text(std::string{recorded_history} + "/blocks.log");
    BlockBatch batch;
    const BlockLog blocks{recorded_history};
    BlockReader{blocks, 150}.read(batch, 150);
    const auto& signature = batch.blocks.at(0).signature.compact;
    log[log.find(std::string_view{reinterpret_cast<const char*>(signature.data()), signature.size()}) + 64] ^= 1;
    const std::string forged = folder.write("blocks.log", log);

    const Words start{"--snapshot", history_snapshot(110)}, words = start + Words{"--to", "200"};
    EXPECT_EQ(resume(start + Words{"--to", "140", "--force-all-checks"}, forged).status, 0);
    EXPECT_THAT(resume(words + Words{"--skip-signatures"}, forged).err, HasSubstr("resuming after block 140"));
    for (int again = 0; again < 2; ++again) {
        const ProgramResult result = resume(words, forged);
        EXPECT_EQ(result.status, 1);
        EXPECT_THAT(result.err,
                    testing::AllOf(HasSubstr("resuming after block 140"), HasSubstr("block 150: it has a signature"),
                                   HasSubstr("--skip-signatures")));
    }
}

TEST_F(checkpoint, an_output_that_does_not_reach_it_is_written_from_the_start) {
    const Words to{"--to", "130"};
    EXPECT_EQ(interpret(outputs("clean") + to + Words{recorded_history}).status, 0);
    EXPECT_EQ(resume(to).status, 0);
    for (const char* lost : {"", "traces", "logs/trace_history.log", "cuts/snapshot-60.bin", "cuts/manifest.json"}) {
        if (*lost != 0) remove(folder / "out" / lost);
        EXPECT_THAT(resume(outputs("out") + to).err, HasSubstr("was not written up to its block")) << lost;
        EXPECT_EQ(digests_in(folder / "out"), digests_in(folder / "clean")) << lost;
        EXPECT_THAT(resume(outputs("out") + to).err, HasSubstr("resuming after block 130")) << lost;
    }
    EXPECT_THAT(resume(outputs("out") + to + Words{"--traces-account", "bob"}).err, HasSubstr("--traces asks for"));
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

TEST_F(manifest, slices_that_do_not_meet_fail_together_and_apart) {
    slices = {slices[0], slices[1]};
    slices[1]["snapshot_path"] = write_snapshot_110(folder / "start", Flaw::hidden);
    slices[1]["end_block_id"] = 200;
    slices[1]["expected_integrity_hash"] = "";
    EXPECT_THAT(run({}).out, testing::AllOf(HasSubstr("but slice 0 must end with"), HasSubstr("1 passed, 1 failed")));
    EXPECT_EQ(run({"--slice", "1"}).status, 1);

    slices[0]["expected_integrity_hash"] = "";
    const Words kept{"--checkpoint", folder / "results", "--state-history-dir", folder / "logs"};
    EXPECT_THAT(run({}).out, HasSubstr("0 passed, 2 failed"));
    EXPECT_EQ(run(kept + Words{"--slice", "1"}).status, 0);
    EXPECT_EQ(run(kept + Words{"--slice", "0"}).status, 1);
    EXPECT_EQ(run({"--gather", "--results", folder / "results"}).status, 1);
    EXPECT_THAT(files_in(folder / "logs"), testing::Each(testing::Key(testing::StartsWith("slice-"))));

    write_snapshot_110(folder / "start", Flaw::none);
    const ProgramResult repaired = run(kept);
    EXPECT_THAT(repaired.out, HasSubstr("passed, and meets slice 1"));
    EXPECT_THAT(repaired.err, testing::Not(HasSubstr("slice 0")));
    EXPECT_EQ(interpret({recorded_history, "--to", "200", "--state-history-dir", folder / "clean"}).status, 0);
    EXPECT_EQ(digests_in(folder / "logs"), digests_in(folder / "clean"));
}

TEST_F(manifest, a_result_counts_only_for_its_own_log_and_outlasts_a_wrong_command) {
    slices = json::array({slices[0]});
    const Words kept{"--checkpoint", folder / "results"};
    EXPECT_EQ(run(kept).status, 0);
    for (const char* log : {ORIBI_SOURCE_DIR "/tests/data/sample", "absent"}) {
        EXPECT_NE(interpret(kept + Words{log, "--manifest", folder / "manifest.json"}).status, 0);
        EXPECT_NE(run({"--gather", "--results", folder / "results"}).status, 0);
    }
    EXPECT_EQ(run(kept).err, "");
    EXPECT_EQ(run({"--gather", "--results", folder / "results"}).status, 0);
}

TEST_F(manifest, a_hash_of_leap_passes_and_its_snapshot_starts_the_next_slice) {
    const std::string snapshot = folder / "leap.bin";
    const std::string hash =
        hash_after({recorded_history, "--to", "110", "--snapshot-version", "6", "--write-snapshot", snapshot});
    EXPECT_NE(hash, history_hash(110));
    EXPECT_THAT(read_text(snapshot), HasSubstr(std::string{"chain_snapshot_header\0\6", 23}));
    slices[0]["expected_integrity_hash"] = hash;
    slices[1]["snapshot_path"] = snapshot;
    for (const char* slice : {"0", "1"}) EXPECT_EQ(run({"--slice", slice}).status, 0);
    EXPECT_THAT(hash_after({"--snapshot", history_snapshot(1040), "--snapshot-version", "6"}),
                HasSubstr("Savanna has begun"));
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
