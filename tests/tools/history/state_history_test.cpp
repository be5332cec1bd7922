#include "tests/support/gzip.hpp"
#include "tests/tools/replay/outputs.hpp"
#include "tools/chain/blocks/block.hpp"
#include "tools/replay/replay.hpp"

#include <fstream>
#include <random>

namespace oribi::test {
namespace {

namespace fs = std::filesystem;
using namespace antelope;
using testing::ElementsAre;
using testing::Key;

fs::path data(const char* name) { return fs::path{ORIBI_SOURCE_DIR "/tests/data"} / name; }

/// As in history.tsv: for each entry the log, the block, and a hash of its id and its inflated content.
std::string summary(const fs::path& folder) {
    std::string text;
    for (const std::string_view name : history::log_names) {
        const std::string log = read_text(folder / concat(name, ".log"));
        const Bytes bytes = std::as_bytes(std::span{log});
        Writer index;
        for (Reader in{bytes}; !in.rest().empty();) {
            const std::uint64_t start = in.since(bytes.data()).size();
            EXPECT_EQ(unpacked<std::uint64_t>(in), 0xc35d'5000'0000'0000);
            const auto id = unpacked<Digest>(in);
            Reader body{in.take(unpacked<std::uint64_t>(in))};
            EXPECT_EQ(unpacked<std::uint32_t>(body), 1U);
            auto size = unpacked<uLongf>(body);
            Blob inflated(size);
            EXPECT_EQ(uncompress(reinterpret_cast<Bytef*>(inflated.data()), &size,
                                 reinterpret_cast<const Bytef*>(body.rest().data()), body.rest().size()),
                      Z_OK);
            EXPECT_EQ(unpacked<std::uint64_t>(in), start);
            pack(index, start);
            text += concat(name, "\t", chain::Header::number_of(id), "\t",
                           to_hex(hash_of(id, Verbatim{inflated})).substr(0, 16), "\n");
        }
        const std::string stored = read_text(folder / concat(name, ".index"));
        EXPECT_TRUE(std::ranges::equal(std::as_bytes(std::span{stored}), index.bytes)) << name;
    }
    return text;
}

class state_history : public testing::Test {
protected:
    [[nodiscard]] Words command(const char* into, const Words& more, const fs::path& chain = recorded_history) const {
        Words words{"replay", chain, "--engine", "baseline", "--state-history-dir", folder / into};
        words.insert(words.end(), more.begin(), more.end());
        return words;
    }

    void write(const char* into, const Words& more = {}, const fs::path& chain = recorded_history) const {
        const ProgramResult result = run_oribi(command(into, more, chain));
        ASSERT_EQ(result.status, 0) << result;
    }

    /// Replaces a log and its index, as a node would leave them that wrote these entries in turn.
    void rewrite(const std::string& name, const Words& entries, bool indexed = true) {
        std::string log;
        std::vector<std::uint64_t> index;
        for (const std::string& entry : entries) {
            const std::uint64_t start = log.size();
            index.resize(block_of(entry) - block_of(entries[0]));
            index.push_back(start);
            log += entry;
            std::memcpy(&log[log.size() - sizeof start], &start, sizeof start);
        }
        folder.write(name + ".log", log);
        folder.write(name + ".index", std::as_bytes(std::span{index}));
        if (!indexed) remove(folder / (name + ".index"));
    }

    void expect_refused(const char* into, const Words& more, const fs::path& chain, const char* cause) const {
        const Files before = digests_in(folder / into);
        const ProgramResult result = run_oribi(command(into, more, chain));
        EXPECT_EQ(result.status, 2);
        EXPECT_THAT(result.err, HasSubstr(cause));
        EXPECT_EQ(digests_in(folder / into), before);
    }

    /// A manifest of three slices, with Savanna starting in the last.
    [[nodiscard]] std::string manifest() const {
        EXPECT_EQ(interpret({recorded_history, "--snapshot-every", "400", "--snapshots-dir", folder / "cuts"}).status,
                  0);
        return folder / "cuts/manifest.json";
    }

    TempDir folder;
};

// Spring recorded all of these. The tangle has random writes, failures, and deferred transactions that share an id.
TEST_F(state_history, every_entry_is_the_one_that_spring_wrote) {
    for (const char* chain : {"history", "metered", "tangle"}) {
        write(chain, {}, data(chain));
        EXPECT_EQ(summary(folder / chain), read_gzip(data(chain) / "history.tsv.gz")) << chain;
    }
}

TEST_F(state_history, one_thread_and_any_level_give_the_same_entries) {
    const Engine engine{{.strategy = Strategy::interpreter}};
    std::vector<std::uintmax_t> sizes;
    for (const unsigned level : {0U, 1U, 9U}) {
        const fs::path into = folder / std::to_string(level);
        (void)replay::replay(
            engine,
            {.blocks = recorded_history, .threaded = level != 1, .history = {.folder = into, .compression = level}});
        EXPECT_EQ(summary(into), read_gzip(data("history/history.tsv.gz")));
        sizes.push_back(file_size(into / "trace_history.log"));
    }
    EXPECT_GT(sizes[0], sizes[1]);
    EXPECT_GT(sizes[1], sizes[2]);
}

TEST_F(state_history, from_a_snapshot_or_a_later_block_it_opens_with_the_whole_state) {
    write("snapshot", {"--snapshot", history_snapshot(810)});
    write("from", {"--from", "811"});
    EXPECT_EQ(summary(folder / "snapshot"), read_gzip(data("history/history-after-810.tsv.gz")));
    EXPECT_EQ(digests_in(folder / "from"), digests_in(folder / "snapshot"));
}

TEST_F(state_history, tried_transactions_and_json_traces_leave_no_mark) {
    write("logs", {"--try", folder.write("try", read_gzip(data("history/accepted.jsonl.gz"))), "--try-results",
                   folder / "results", "--traces", folder / "traces"});
    EXPECT_EQ(summary(folder / "logs"), read_gzip(data("history/history.tsv.gz")));
}

TEST_F(state_history, the_flags_choose_the_logs_and_a_stride_splits_them_under_the_names_of_nodeos) {
    write("logs", {"--finality-data-history", "--state-history-stride", "500"});
    EXPECT_THAT(files_in(folder / "logs"),
                ElementsAre(Key("finality_data_history.index"), Key("finality_data_history.log"), Key("retained"),
                            Key("retained/finality_data_history-811-1000.index"),
                            Key("retained/finality_data_history-811-1000.log")));
}

TEST_F(state_history, a_later_run_goes_on_where_the_logs_end_even_if_they_are_torn) {
    write("whole");
    const Files whole = files_in(folder / "whole");
    std::mt19937 random{15};
    for (int round = 0; round < 8; ++round) {
        create_directories(folder / "torn");
        for (const auto& [name, content] : whole)
            folder.write("torn/" + name, content.substr(0, random() % (round == 0 ? 60 : content.size())));
        write("torn");
        EXPECT_EQ(digests_in(folder / "torn"), digests_in(folder / "whole")) << round;
    }
    write("steps", {"--to", "900"});
    write("steps", {"--snapshot", history_snapshot(810)});
    write("steps", {"--to", "5"});
    EXPECT_EQ(digests_in(folder / "steps"), digests_in(folder / "whole"));
}

TEST_F(state_history, twenty_kills_end_with_the_files_of_one_run) {
    const Words stride{"--state-history-stride", "64"};
    write("whole", stride);
    const Words words =
        command("killed", {stride[0], stride[1], "--checkpoint", folder / "kept", "--checkpoint-every", "10ms"});
    std::mt19937 random{20};
    for (int kill = 0; kill < 20; ++kill) {
        const ProgramResult result =
            run_under(concat("exec timeout -s KILL 0.0", 10 + random() % 70, " \"$@\""), words);
        EXPECT_THAT(result.status, testing::AnyOf(0, -SIGKILL, 128 + SIGKILL)) << result;
    }
    EXPECT_EQ(run_oribi(words).status, 0);
    EXPECT_EQ(digests_in(folder / "killed"), digests_in(folder / "whole"));
}

TEST_F(state_history, a_full_disk_is_named_and_the_run_resumes) {
    write("whole");
    const ProgramResult result = run_under("ulimit -f 200; exec \"$@\"", command("full", {}));
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr("_history.log: File too large"));
    write("full");
    EXPECT_EQ(digests_in(folder / "full"), digests_in(folder / "whole"));
}

TEST_F(state_history, another_chain_a_gap_and_another_file_are_refused_with_nothing_changed) {
    write("logs", {"--to", "50"});
    expect_refused("logs", {}, data("sample"), "from another chain");
    expect_refused("logs", {"--from", "52"}, recorded_history, "a gap after block 50");
    expect_refused("logs",
                   {"--manifest",
                    folder.write("slices", R"([{"start_block_id":0,"end_block_id":9,"expected_integrity_hash":""}])")},
                   data("sample"), "from another chain");

    write("late", {"--from", "100", "--to", "105"});
    expect_refused("late", {"--to", "98"}, recorded_history, "a gap after block 98");
    expect_refused("late", {"--to", "99"}, recorded_history, "replay up to block 100 or further");
    create_directories(folder / "none");
    folder.write("none/chain_state_history.log", "notes");
    expect_refused("none", {}, recorded_history, "not a state-history log");
}

TEST_F(state_history, logs_that_a_node_has_open_or_has_locked_are_left_alone) {
    create_directories(folder / "data/state");
    write("data/state-history", {"--to", "50"});
    {
        const std::ofstream node{folder / "data/state-history/trace_history.index", std::ios::app};
        expect_refused("data/state-history", {}, recorded_history, "another process has it open");
    }
    const OutputFile state{folder / "data/state/shared_memory.bin"};
    ASSERT_EQ(::lockf(state.descriptor(), F_TLOCK, 0), 0);
    expect_refused("data/state-history", {}, recorded_history, "a running node holds the lock");
}

TEST_F(state_history, a_damaged_byte_anywhere_is_found_and_mended) {
    const Words to{"--to", "60"};
    write("whole", to);
    write("logs", to);
    std::mt19937 random{1593};
    for (int round = 0; round < 24; ++round) {
        const std::string name = concat("logs/", history::log_names[round % 2], round % 6 < 4 ? ".log" : ".index");
        std::string content = read_text(folder / name);
        // Few bytes are in a header, and so half of the rounds aim at one.
        std::size_t place = random() % content.size();
        if (name.ends_with(".log") && round % 12 < 6) place = entries_of(content)[0].size() + random() % 60;
        content[place] = static_cast<char>(content[place] ^ 0x10);
        folder.write(name, content);
        if (round % 8 == 3) remove(fs::path{folder / name}.replace_extension(".index"));
        const ProgramResult result = run_oribi(command("logs", to));
        EXPECT_EQ(result.status, 0) << result;
        ASSERT_EQ(digests_in(folder / "logs"), digests_in(folder / "whole")) << name << ' ' << place << result;
    }
}

TEST_F(state_history, a_missing_file_and_earlier_blocks_are_filled_in) {
    const Words words{"--state-history-stride", "100", "--to", "350"};
    write("whole", words);
    write("logs", words + Words{"--snapshot", history_snapshot(110)});
    for (const char* file : {"log", "index"}) remove(folder / concat("logs/retained/trace_history-201-300.", file));
    EXPECT_THAT(run_oribi(command("logs", words)).err,
                testing::AllOf(HasSubstr("trace_history, blocks 2 to 110, 201 to 300: missing"),
                               HasSubstr("chain_state_history, block 111: a whole state")));
    EXPECT_EQ(digests_in(folder / "logs"), digests_in(folder / "whole"));
}

TEST_F(state_history, the_entries_of_forks_are_passed_over_and_a_dead_one_at_the_end_is_replaced) {
    write("whole", {"--to", "40", "--trace-history"});
    const Words whole = entries_of(read_text(folder / "whole/trace_history.log"));
    const auto lost = [&](std::size_t i) { return std::string{whole[i]}.replace(20, 4, "lost"); };
    const Words before = Words{whole.begin(), whole.begin() + 3} + Words{lost(3), lost(4)};
    const Words forked = before + Words{whole.begin() + 3, whole.begin() + 9} + Words{lost(9), lost(10)};
    rewrite("expected", before + Words{whole.begin() + 3, whole.end()});
    create_directories(folder / "logs");
    for (const bool indexed : {true, false}) {
        rewrite("logs/trace_history", forked, indexed);
        write("logs", {"--to", "40", "--trace-history"});
        for (const std::string file : {".log", ".index"})
            EXPECT_TRUE(read_text(folder / ("logs/trace_history" + file)) == read_text(folder / ("expected" + file)));
    }
}

TEST_F(state_history, only_a_proven_start_replaces_sound_entries) {
    const Words to{"--to", "200"}, hidden{"--snapshot", write_snapshot_110(folder / "hidden", Flaw::hidden)};
    write("whole", to);
    write("logs", to + hidden);
    expect_refused("logs", to + Words{"--snapshot", history_snapshot(110)}, recorded_history,
                   "it differs from the replay in blocks 111, 136");
    write("logs", to);
    EXPECT_EQ(digests_in(folder / "logs"), digests_in(folder / "whole"));
}

TEST_F(state_history, debug_mode_adds_the_consoles_and_a_run_without_it_keeps_them) {
    const Words debug{"--trace-history-debug-mode"};
    const fs::path chain = data("metered");
    write("debug", debug, chain);
    write("logs", {}, chain);
    EXPECT_NE(digests_in(folder / "logs"), digests_in(folder / "debug"));
    write("logs", debug, chain);
    write("logs", {}, chain);
    EXPECT_EQ(digests_in(folder / "logs"), digests_in(folder / "debug"));
}

TEST_F(state_history, slices_in_any_order_leave_the_files_of_one_long_run) {
    const std::string slices = manifest();
    for (const Words& stride : {Words{}, {"--state-history-stride", "200"}, {"--state-history-stride", "541"}}) {
        write("whole", stride);
        for (const char* slice : {"2", "0", "1", "0"}) {
            Words words{"--manifest", slices, "--slice", slice};
            words.insert(words.end(), stride.begin(), stride.end());
            write("sliced", words);
        }
        EXPECT_EQ(digests_in(folder / "sliced"), digests_in(folder / "whole"));
        for (const char* name : {"whole", "sliced"}) remove_all(folder / name);
    }
}

TEST_F(state_history, slices_resume_after_kills_and_continue_what_a_run_began) {
    const Words words = command("sliced", {"--manifest", manifest(), "--jobs", "2", "--checkpoint", folder / "kept",
                                           "--checkpoint-every", "10ms"});
    write("whole");
    write("sliced", {"--to", "450"});
    for (int delay = 2; delay < 20; delay += 2)
        (void)run_under(concat("exec timeout -s KILL ", delay, "e-2 \"$@\""), words);
    EXPECT_EQ(run_oribi(words).status, 0);
    EXPECT_EQ(digests_in(folder / "sliced"), digests_in(folder / "whole"));
}

TEST_F(state_history, slices_replace_the_whole_state_that_opened_later_logs) {
    const std::string slices = manifest();
    write("whole");
    write("logs", {"--snapshot", folder / "cuts/snapshot-400.bin"});
    for (const char* slice : {"0", "1"}) write("logs", {"--manifest", slices, "--slice", slice});
    EXPECT_EQ(digests_in(folder / "logs"), digests_in(folder / "whole"));
}

TEST_F(state_history, another_run_does_not_make_a_waiting_slice_final) {
    const std::string slices = manifest();
    write("whole");
    write("logs", {"--manifest", slices, "--slice", "1"});
    expect_refused("logs", {"--snapshot", folder / "cuts/snapshot-400.bin"}, recorded_history, "run the slices before");
    write("logs", {"--to", "400"});
    EXPECT_TRUE(exists(folder / "logs/retained/trace_history-401-800.log"));
    write("logs", {"--manifest", slices, "--slice", "2"});
    EXPECT_EQ(digests_in(folder / "logs"), digests_in(folder / "whole"));
}

TEST_F(state_history, files_from_other_machines_are_joined_by_gathering) {
    const Words words{"--manifest", manifest(), "--results", folder / "results"};
    write("whole");
    create_directories(folder / "logs/retained");
    for (const char* slice : {"0", "1", "2"}) {
        write(slice, words + Words{"--slice", slice});
        EXPECT_EQ(run_oribi(command("logs", words + Words{"--gather"})).status, 2);
        copy(folder / slice / "retained", folder / "logs/retained");
    }
    write("logs", words + Words{"--gather"});
    EXPECT_EQ(digests_in(folder / "logs"), digests_in(folder / "whole"));
}

TEST_F(state_history, a_slice_with_a_wrong_hash_publishes_nothing) {
    const std::string slices = folder.write(
        "slices",
        concat(R"([{"start_block_id":0,"end_block_id":9,"expected_integrity_hash":")", history_hash(110), "\"}]"));
    EXPECT_EQ(run_oribi(command("logs", {"--manifest", slices})).status, 1);
    EXPECT_THAT(files_in(folder / "logs"), testing::IsEmpty());
}

}  // namespace
}  // namespace oribi::test
