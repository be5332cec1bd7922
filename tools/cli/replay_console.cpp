#include "tools/cli/replay_console.hpp"

#include "support/json_writer.hpp"

#include <spdlog/fmt/fmt.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <fstream>

namespace oribi::cli {
namespace {

std::string by_contract(const replay::ReplayResult& result) {
    constexpr std::size_t most_rows = 20;
    std::vector<std::pair<antelope::Name, std::uint64_t>> rows{result.actions_by_contract.begin(),
                                                               result.actions_by_contract.end()};
    if (rows.empty()) return {};
    std::ranges::sort(rows, {}, [](const auto& row) { return std::pair{~row.second, row.first}; });
    rows.resize(std::min(rows.size(), most_rows));

    std::string text = fmt::format("\n{:>14} {:>6}  contract\n", "actions", "share");
    std::uint64_t rest = result.actions;
    const auto add = [&](std::uint64_t count, std::string_view name) {
        const double share = 100 * static_cast<double>(count) / static_cast<double>(result.actions);
        text += fmt::format("{:14} {:5.1f}%  {}\n", count, share, name);
        rest -= count;
    };
    for (const auto& [name, count] : rows) add(count, to_string(name));
    if (rest != 0) add(rest, "(other accounts)");
    return text;
}

/// What the process has in RAM.
std::string memory_in_use() {
    std::uint64_t mapped = 0;
    std::uint64_t resident = 0;
    std::ifstream{"/proc/self/statm"} >> mapped >> resident;
    const auto mebibytes = static_cast<double>(resident * ::sysconf(_SC_PAGESIZE) >> 20);
    return mebibytes < 10 * 1024 ? fmt::format("{:.0f} MiB", mebibytes) : fmt::format("{:.1f} GiB", mebibytes / 1024);
}

}  // namespace

ProgressBar show_progress(const replay::Progress& progress, std::uint64_t blocks_in_all) {
    using Clock = std::chrono::steady_clock;
    const auto read = [&progress, blocks_in_all, start = Clock::now()]() mutable -> ProgressBar::Reading {
        constexpr std::array tasks{"starting", "loading the state", "hashing the state", "writing a snapshot"};
        const replay::Progress::Task task = progress.task;
        const bool started = progress.blocks_in_all != 0;
        if (!started) start = Clock::now();
        // Other slices go on during the task of one.
        if (!started || (task != replay::Progress::Task::none && blocks_in_all == 0))
            return {progress.task_part,
                    fmt::format("{}, {}", tasks.at(static_cast<std::size_t>(task)), memory_in_use())};
        const auto all = static_cast<double>(blocks_in_all != 0 ? blocks_in_all : progress.blocks_in_all.load());
        const auto done = static_cast<double>(progress.blocks_done);
        if (done == 0) return {0, "compiling"};
        const double seconds = std::chrono::duration<double>{Clock::now() - start}.count();
        const auto left = static_cast<std::uint64_t>(std::max(all - done, 0.0) * seconds / done);
        return {done / all,
                fmt::format("block {}, {:.0f} blocks/s, {:.0f} actions/s, {}, {}:{:02}:{:02} left",
                            progress.block.load(), done / seconds, static_cast<double>(progress.actions) / seconds,
                            memory_in_use(), left / 3600, left / 60 % 60, left % 60)};
    };
    return {"replay", read, true};
}

std::string as_json(const replay::ReplayResult& result) {
    return json_object([&](JsonWriter& out) {
               out.add("head", result.head).add("head_id", result.head_id).add("confirmed", result.confirmed);
               out.add("actions", result.actions).add("interpreted_actions", result.interpreted_actions);
               out.key("seconds").raw(fmt::format("{:.6f}", result.seconds));
               if (result.integrity_hash) out.add("integrity_hash", *result.integrity_hash);
           }) +
           '\n';
}

std::string as_text(const replay::ReplayResult& result) {
    const double rate = result.seconds > 0 ? static_cast<double>(result.actions) / result.seconds : 0;
    std::string text = fmt::format("replayed to block {}, id {}\n{} actions in {:.3f} s, {:.0f} a second\n",
                                   result.head, antelope::to_hex(result.head_id), result.actions, result.seconds, rate);
    if (result.integrity_hash) text += "integrity hash " + antelope::to_hex(*result.integrity_hash) + '\n';
    return text + by_contract(result);
}

// They hold only names, numbers and hex.
void report_receipts(const chain::Divergence& divergence) {
    if (!divergence.receipts.empty()) std::fprintf(stderr, "receipts in the replay:\n%s", divergence.receipts.c_str());
}

}  // namespace oribi::cli
