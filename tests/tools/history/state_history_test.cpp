#include "tests/support/gzip.hpp"
#include "tests/tools/chain/recorded.hpp"
#include "tools/chain/blocks/block.hpp"
#include "tools/replay/replay.hpp"

#include <random>

namespace oribi::test {
namespace {

namespace fs = std::filesystem;
using namespace antelope;
using testing::ElementsAre;
using testing::Key;

using Files = std::map<std::string, std::string>;
using Words = std::vector<std::string>;

fs::path data(const char* name) { return fs::path{ORIBI_SOURCE_DIR "/tests/data"} / name; }

Files files_in(const fs::path& folder) {
    Files files;
    for (const fs::path& file : fs::recursive_directory_iterator{folder})
        files[relative(file, folder)] = is_directory(file) ? "" : read_text(file);
    return files;
}

/// Each file's name and a hash, which makes a readable failure.
Files digests_in(const fs::path& folder) {
    Files files = files_in(folder);
    for (auto& [name, content] : files) content = to_hex(sha256(std::as_bytes(std::span{content}))).substr(0, 8);
    return files;
}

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

    /// Runs it through a line of shell, in which it is "$@".
    static ProgramResult run_under(const std::string& shell, Words words) {
        words.insert(words.begin(), {"/bin/sh", "-c", shell, "sh", oribi_path()});
        return run_program(words);
    }

    void expect_refused(const char* into, const Words& more, const fs::path& chain, const char* cause) const {
        const Files before = digests_in(folder / into);
        const ProgramResult result = run_oribi(command(into, more, chain));
        EXPECT_EQ(result.status, 2);
        EXPECT_THAT(result.err, HasSubstr(cause));
        EXPECT_EQ(digests_in(folder / into), before);
    }

    /// Of three slices, with Savanna starting in the last.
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

TEST_F(state_history, another_chain_a_gap_and_damage_are_refused_with_nothing_changed) {
    write("logs", {"--to", "50"});
    expect_refused("logs", {}, data("sample"), "from another chain");
    expect_refused("logs", {"--from", "52"}, recorded_history, "a gap after block 50");
    expect_refused("logs",
                   {"--manifest",
                    folder.write("slices", R"([{"start_block_id":0,"end_block_id":9,"expected_integrity_hash":""}])")},
                   data("sample"), "from another chain");

    write("late", {"--from", "100", "--to", "105", "--checkpoint", folder / "kept"});
    expect_refused("late", {}, recorded_history, "it starts at block 100");
    create_directories(folder / "none");
    expect_refused("none", {"--checkpoint", folder / "kept"}, recorded_history,
                   "lacks the blocks before the checkpoint");

    // Without an index, a size that runs past the end would pass for a torn entry.
    std::string log = read_text(folder / "logs/trace_history.log");
    log[46] = 1;
    folder.write("logs/trace_history.log", log);
    remove(folder / "logs/trace_history.index");
    expect_refused("logs", {}, recorded_history, "offset 0: the log is damaged");
    folder.write("none/chain_state_history.log", "notes");
    expect_refused("none", {}, recorded_history, "not a state-history log");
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

TEST_F(state_history, a_slice_with_a_wrong_hash_publishes_nothing) {
    const std::string slices = folder.write(
        "slices",
        concat(R"([{"start_block_id":0,"end_block_id":9,"expected_integrity_hash":")", history_hash(110), "\"}]"));
    EXPECT_EQ(run_oribi(command("logs", {"--manifest", slices})).status, 1);
    EXPECT_THAT(files_in(folder / "logs"), testing::IsEmpty());
}

}  // namespace
}  // namespace oribi::test
