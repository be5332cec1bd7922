#include "tools/cli/replay_slices.hpp"

#include "tools/abi/json.hpp"
#include "tools/cli/command_line.hpp"
#include "tools/cli/console.hpp"
#include "tools/cli/files.hpp"
#include "tools/cli/replay_console.hpp"
#include "tools/cli/slice_results.hpp"
#include "tools/history/sliced_history.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

namespace oribi::cli {
namespace {

using abi::Json;
using antelope::to_hex;

struct Task {
    std::size_t number = 0;
    Slice slice;
    SliceResult result{.error = "it was interrupted"};

    [[nodiscard]] std::string name() const { return fmt::format("slice {} (blocks {})", number, slice.range()); }
    [[nodiscard]] history::BlockRange range() const { return {slice.start, slice.end}; }
    [[nodiscard]] bool passed() const {
        return result.hash && result.hash == slice.expected_hash.value_or(*result.hash);
    }

    [[nodiscard]] std::string verdict() const {
        if (!result.hash) return "FAILED: " + result.error;
        if (!passed())
            return fmt::format("FAILED: the integrity hash is {}, not {}", to_hex(*result.hash),
                               to_hex(*slice.expected_hash));
        return slice.expected_hash ? "passed" : "passed with no hash to compare; it is " + to_hex(*result.hash);
    }
};

class SliceRunner {
public:
    SliceRunner(const Engine& engine, const ManifestOptions& options, replay::ReplayOptions common,
                const std::optional<history::SlicedHistory>& history)
        : engine_{engine},
          history_{history},
          common_{std::move(common)},
          results_{options.results.empty() ? common_.checkpoints : options.results} {
        if (common_.blocks.empty()) common_.blocks = absolute(options.file).parent_path();
        if (history_) history_->check(chain::BlockLog{common_.blocks});
        if (!results_.empty()) create_directories(results_);
        common_.hash_on_stop = true;
        common_.keep_checkpoints = false;
        common_.progress = &progress_;
    }

    void run(std::vector<Task>& tasks, unsigned jobs) {
        std::vector<Task*> open;
        std::uint64_t blocks = 0;
        for (Task& task : tasks) {
            if (resume(task)) continue;
            open.push_back(&task);
            blocks += task.slice.end - std::max(task.slice.start, 1U);
        }
        // A replay has work for a second core, but another slice makes better use of one.
        if (jobs > 1) common_.threaded = 2 * jobs <= std::thread::hardware_concurrency();
        const ProgressBar bar = show_progress(progress_, blocks);
        std::atomic<std::size_t> next = 0;
        std::vector<std::jthread> workers(std::min<std::size_t>(jobs, open.size()));
        for (std::jthread& worker : workers) {
            worker = std::jthread{[&] {
                for (std::size_t i = next++; i < open.size() && !*common_.stop; i = next++) run(*open[i]);
            }};
        }
    }

private:
    /// With checkpoints, a slice that passed before is not run again.
    bool resume(Task& task) const {
        if (common_.checkpoints.empty()) return false;
        const Task earlier{task.number, task.slice, read_result(results_, task.slice)};
        if (!earlier.passed() || (history_ && !history_->published(task.range()))) return false;
        task = earlier;
        return true;
    }

    void run(Task& task) const try {
        const std::optional<SliceResult> result = replay_slice(task);
        if (!result) return;
        task.result = *result;
        if (history_ && task.passed())
            history_->publish(task.range());
        else if (history_ && task.result.hash)
            history_->discard(task.range());
        if (!results_.empty()) write_result(results_, task.slice, task.result);
        log(task.passed() ? LogLevel::info : LogLevel::error, task.name() + ": " + task.verdict());
    } catch (const std::exception& error) {
        task.result = {.error = error.what()};
    }

    /// Nothing if it was interrupted.
    std::optional<SliceResult> replay_slice(const Task& task) const try {
        replay::ReplayOptions options = common_;
        options.snapshot = task.slice.snapshot;
        options.snapshot_block = task.slice.start;
        options.to = task.slice.end;
        if (!options.checkpoints.empty()) options.checkpoints /= task.slice.range();
        if (history_) options.history = history_->options_for(task.range());
        const replay::ReplayResult result = replay::replay(engine_, options);
        return result.stopped ? std::nullopt : std::optional{SliceResult{result.integrity_hash}};
    } catch (const chain::Divergence& divergence) {
        report_receipts(divergence);
        return SliceResult{.error = divergence.what(), .diverged = true};
    } catch (const std::exception& error) {
        return SliceResult{.error = error.what()};
    }

    const Engine& engine_;
    const std::optional<history::SlicedHistory>& history_;
    replay::ReplayOptions common_;
    std::filesystem::path results_;
    replay::Progress progress_;
};

std::optional<history::SlicedHistory> history_of(const std::vector<Task>& tasks,
                                                 const history::HistoryOptions& options) {
    if (options.folder.empty()) return std::nullopt;
    std::vector<history::BlockRange> ranges;
    std::ranges::transform(tasks, std::back_inserter(ranges), &Task::range);
    return {{options, std::move(ranges)}};
}

std::string verdict_as_json(const std::vector<Task>& tasks, std::size_t passed) {
    Json slices = Json::array();
    for (const Task& task : tasks) {
        Json& entry = slices.items.emplace_back(Json::object());
        entry.add("slice", Json::number(task.number));
        entry.add("start_block_id", Json::number(task.slice.start));
        entry.add("end_block_id", Json::number(task.slice.end));
        entry.add("passed", {Json::Kind::boolean, task.passed() ? "true" : "false"});
        if (task.result.hash) entry.add("integrity_hash", Json::string(to_hex(*task.result.hash)));
        entry.add("verdict", Json::string(task.verdict()));
    }
    return fmt::format(R"({{"passed":{},"failed":{},"slices":{}}})", passed, tasks.size() - passed, dump(slices)) +
           '\n';
}

/// A wrong hash or a divergence outweighs a slice that could not run.
int give_verdict(const std::vector<Task>& tasks, bool json) {
    const auto passed = static_cast<std::size_t>(std::ranges::count_if(tasks, &Task::passed));
    if (json) {
        print(verdict_as_json(tasks, passed));
    } else {
        for (const Task& task : tasks) print(task.name() + ": " + escaped(task.verdict()) + '\n');
        print(fmt::format("{} passed, {} failed\n", passed, tasks.size() - passed));
    }
    if (passed == tasks.size()) return exit_success;
    const auto differs = [](const Task& task) { return task.result.diverged || (task.result.hash && !task.passed()); };
    return std::ranges::any_of(tasks, differs) ? exit_failed : exit_bad_input;
}

}  // namespace

int run_manifest(const Engine& engine, const ManifestOptions& options, const replay::ReplayOptions& common, bool json) {
    if (options.jobs == 0U) throw std::invalid_argument{"--jobs must be at least 1"};
    if (options.gather && options.results.empty()) throw std::invalid_argument{"--gather needs --results"};
    std::vector<Task> tasks;
    for (Slice& slice : replay::parse_manifest(read_text(options.file), options.file))
        tasks.push_back({tasks.size(), std::move(slice)});
    const std::optional<history::SlicedHistory> history = history_of(tasks, common.history);
    if (options.slice) {
        if (*options.slice >= tasks.size())
            throw std::invalid_argument{fmt::format("--slice must be from 0 to {}", tasks.size() - 1)};
        tasks = {tasks[*options.slice]};
    }

    if (options.list) {
        for (const Task& task : tasks) print(task.name() + '\n');
        return exit_success;
    }
    if (options.gather)
        for (Task& task : tasks) task.result = read_result(options.results, task.slice);
    else
        SliceRunner{engine, options, common, history}.run(tasks, options.jobs.value_or(1));
    if (history && !*common.stop && !history->join())
        log(LogLevel::info, "the state history will be joined when every slice has passed");
    return give_verdict(tasks, json);
}

}  // namespace oribi::cli
