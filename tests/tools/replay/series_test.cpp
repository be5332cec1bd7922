// Random series of replays on one folder. After each, every output is that of one clean run, or the status is not 0 and
// nothing good was lost. `ORIBI_SERIES=N` runs N series, and not a few.

#include "tests/tools/replay/outputs.hpp"
#include "tools/history/options.hpp"

#include <nlohmann/json.hpp>

#include <random>
#include <set>

namespace oribi::test {
namespace {

namespace fs = std::filesystem;
using chain::concat;
using nlohmann::json;

constexpr std::uint32_t cuts[]{0, 110, 180, 260};
constexpr std::uint32_t ends[]{60, 120, 150, 260};

/// The bodies of the entries that a node would serve, by log and block.
using Served = std::map<std::pair<std::string_view, std::uint32_t>, std::string>;

Served served_in(const fs::path& folder) {
    Served served;
    for (const auto& [path, content] : files_in(folder)) {
        const std::string name = path.starts_with("retained/") ? fs::path{path}.filename().string() : path;
        for (const std::string_view log : history::log_names) {
            if (!name.starts_with(log) || !name.ends_with(".log")) continue;
            for (const std::string& entry : entries_of(content))
                served[{log, block_of(entry)}] = entry.substr(0, entry.size() - sizeof(std::uint64_t));
        }
    }
    return served;
}

class series : public testing::Test {
protected:
    /// What a replay leaves in an empty folder.
    struct Clean {
        std::string hash;
        std::string traces;
        Files cuts;
        Served history;
    };

    series() {
        for (const Flaw flaw : {Flaw::none, Flaw::hidden, Flaw::diverging})
            snapshots_[flaw] = read_text(write_snapshot_110(start_, flaw));
        EXPECT_EQ(interpret({recorded_history, "--to", "180", "--write-snapshot", inputs_ / "180"}).status, 0);
        right_ = clean({"--to", "260"}).history;
    }

    void run_series(unsigned seed) {
        constexpr int steps = 12;
        random_.seed(seed);
        folder_.emplace();
        trail_ = concat("seed ", seed);
        stride_ = one_in(2) ? Words{} : Words{"--state-history-stride", "90"};
        good_traces_.clear();
        good_cuts_.clear();
        for (int step = 0; step < steps && !HasFailure(); ++step) {
            const Served before = served_in(place("logs"));
            one_in(3) ? run_slices() : run_plain();
            check_nothing_lost(before);
        }
        // Whatever happened, a replay from genesis puts it right.
        use_snapshot(Flaw::none);
        EXPECT_EQ(run(history_words() + Words{"--to", "260", "--checkpoint", place("kept")}, false).status, 0)
            << trail_;
        EXPECT_TRUE(served_in(place("logs")) == right_) << trail_;
    }

private:
    bool one_in(unsigned count) { return random_() % count == 0; }
    [[nodiscard]] fs::path place(const char* name) const { return *folder_ / name; }
    [[nodiscard]] Words history_words() const { return stride_ + Words{"--state-history-dir", place("logs")}; }

    void use_snapshot(Flaw flaw) {
        flaw_ = flaw;
        inputs_.write(start_.filename().string(), snapshots_[flaw]);
        trail_ += concat("\nflaw ", static_cast<int>(flaw));
    }

    const Clean& clean(const Words& range) {
        const bool has_snapshot = std::ranges::count(range, "--snapshot") != 0;
        const auto [found, is_new] = clean_.try_emplace({range, has_snapshot ? flaw_ : Flaw::none});
        if (!is_new) return found->second;
        const TempDir empty;
        const std::string hash =
            hash_after(range + Words{recorded_history, "--traces", empty / "traces", "--state-history-dir",
                                     empty / "logs", "--snapshot-every", "70", "--snapshots-dir", empty / "cuts"});
        return found->second = {hash, read_text(empty / "traces"), digests_in(empty / "cuts"),
                                served_in(empty / "logs")};
    }

    ProgramResult run(const Words& more, bool is_killed) {
        const std::string shell =
            is_killed ? concat("exec timeout -s KILL ", 5 + random_() % 60, "e-3 \"$@\"") : "exec \"$@\"";
        const ProgramResult result =
            run_under(shell, Words{"replay", recorded_history, "--engine", "interpreter", "--json"} + more);
        trail_ += concat("\n", shell, testing::PrintToString(more), "\n", result.status, ": ", result.err);
        EXPECT_TRUE(is_killed || (result.status >= 0 && result.status <= 2)) << trail_;
        return result;
    }

    Words checkpoint_words(const char* name) {
        if (one_in(4)) return {};
        return Words{"--checkpoint", place(name)} + (one_in(2) ? Words{"--checkpoint-every", "2ms"} : Words{});
    }

    void run_plain() {
        std::uint32_t last = ends[random_() % std::size(ends)];
        Words range;
        use_snapshot(one_in(3) ? Flaw::diverging : Flaw::none);
        const bool from_genesis = one_in(2);
        if (!from_genesis) range = {"--snapshot", start_};
        if (!from_genesis) last = std::max(last, ends[1]);
        range = range + Words{"--to", std::to_string(last)};
        if (one_in(5)) range = range + Words{"--from", "115"};
        const bool is_right = from_genesis || flaw_ == Flaw::none;

        const bool traces = !one_in(3), history = !one_in(3), snapshots = one_in(2), is_killed = one_in(3);
        Words words = range + checkpoint_words("kept") + Words{"--integrity-hash"};
        if (traces) words = words + Words{"--traces", place("traces")};
        if (history) words = words + history_words();
        if (snapshots) words = words + Words{"--snapshot-every", "70", "--snapshots-dir", place("cuts")};
        const ProgramResult result = run(words, is_killed);
        if (!is_killed && is_right && !history) EXPECT_EQ(result.status, 0) << trail_;
        if (!is_right && last >= 128) {
            EXPECT_NE(result.status, 0) << trail_;
        } else if (result.status == 0) {
            check_passed(result, clean(range), traces, history, snapshots);
        }
        if (result.status != 0 && !is_killed) return;
        // A kill may come after the outputs were replaced.
        const auto is_replaced = [&](const auto& now, auto Clean::* expected) {
            return (is_right || last < 128) && now == clean(range).*expected;
        };
        if (traces && exists(place("traces")) && is_replaced(read_text(place("traces")), &Clean::traces))
            good_traces_ = is_right ? clean(range).traces : "";
        if (snapshots && (result.status == 0 || is_killed)) {
            const bool is_clean = result.status == 0 && is_right;
            good_cuts_ = is_clean ? clean(range).cuts : Files{};
        }
    }

    void check_passed(const ProgramResult& result, const Clean& expected, bool traces, bool history, bool snapshots) {
        EXPECT_THAT(result.out, HasSubstr(expected.hash)) << trail_;
        if (traces) EXPECT_TRUE(read_text(place("traces")) == expected.traces) << trail_;
        if (snapshots) EXPECT_THAT(digests_in(place("cuts")), testing::IsSupersetOf(expected.cuts)) << trail_;
        if (history) check_history(expected.history);
    }

    /// A whole state opens the log, and is nowhere else.
    void check_history(const Served& expected) {
        const Served served = served_in(place("logs"));
        for (const auto& [key, entry] : expected) {
            const bool opens_run = !expected.contains({key.first, key.second - 1});
            const bool follows = served.contains({key.first, key.second - 1});
            const auto found = served.find(key);
            ASSERT_TRUE(found != served.end() && found->second == (opens_run && follows ? right_.at(key) : entry))
                << key.first << ' ' << key.second << '\n'
                << trail_;
        }
    }

    void run_slices() {
        use_snapshot(one_in(2) ? Flaw::none : one_in(2) ? Flaw::hidden : Flaw::diverging);
        const bool has_hashes = one_in(2), history = !one_in(4), is_whole = one_in(2), is_killed = one_in(3);
        json slices;
        for (std::size_t i = 1; i < std::size(cuts); ++i) {
            slices.push_back(
                {{"start_block_id", cuts[i - 1]},
                 {"end_block_id", cuts[i]},
                 {"snapshot_path", i == 2 ? start_ : inputs_ / "180"},
                 {"expected_integrity_hash", has_hashes ? clean({"--to", std::to_string(cuts[i])}).hash : ""}});
        }
        trail_ += has_hashes ? ", with hashes" : "";
        const std::size_t slice = random_() % slices.size();
        Words words = checkpoint_words("results") + Words{"--manifest", inputs_.write("slices.json", slices.dump())};
        words = words + (is_whole ? Words{"--jobs", one_in(2) ? "1" : "2"} : Words{"--slice", std::to_string(slice)});
        const int status = run(history ? words + history_words() : words, is_killed).status;
        if (flaw_ != Flaw::none && (is_whole || slice == 1)) EXPECT_NE(status, 0) << trail_;
        if (flaw_ == Flaw::none && is_whole && !is_killed) EXPECT_EQ(status, 0) << trail_;
        if (status == 0 && is_whole && history) EXPECT_TRUE(served_in(place("logs")) == right_) << trail_;
    }

    void check_nothing_lost(const Served& before) {
        const Served after = served_in(place("logs"));
        for (const auto& [key, entry] : before) {
            const auto found = after.find(key);
            ASSERT_TRUE(entry != right_.at(key) || (found != after.end() && found->second == entry))
                << key.first << ' ' << key.second << " was lost\n"
                << trail_;
        }
        if (!good_traces_.empty()) EXPECT_TRUE(read_text(place("traces")).starts_with(good_traces_)) << trail_;
        EXPECT_THAT(digests_in(place("cuts")), testing::IsSupersetOf(good_cuts_)) << trail_;
    }

    TempDir inputs_;
    fs::path start_ = inputs_ / "110";
    std::map<Flaw, std::string> snapshots_;
    Flaw flaw_ = Flaw::none;
    std::map<std::pair<Words, Flaw>, Clean> clean_;
    Served right_;

    std::mt19937 random_;
    std::optional<TempDir> folder_;
    std::string trail_;  ///< What has been run, for the message of a failure.
    Words stride_;
    std::string good_traces_;
    Files good_cuts_;
};

TEST_F(series, leave_the_outputs_of_a_clean_run_or_fail_and_lose_nothing) {
    const char* const count = std::getenv("ORIBI_SERIES");
    for (unsigned seed = 0; seed < (count != nullptr ? std::stoul(count) : 6) && !HasFailure(); ++seed)
        run_series(seed);
}

}  // namespace
}  // namespace oribi::test
