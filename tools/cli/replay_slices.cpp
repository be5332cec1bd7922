#include "tools/cli/replay_slices.hpp"

#include "tools/cli/command_line.hpp"
#include "tools/cli/console.hpp"
#include "tools/cli/files.hpp"
#include "tools/cli/replay_console.hpp"
#include "tools/replay/slices.hpp"

#include <spdlog/fmt/fmt.h>

#include <numeric>

namespace oribi::cli {
namespace {

using replay::Slice;
using replay::Verdict;

std::string title_of(std::size_t number, const Slice& slice) {
    return fmt::format("slice {} (blocks {})", number, slice.range());
}

Json slice_json(std::size_t number, const Slice& slice, const replay::SliceResult& result, const Verdict& verdict) {
    Json entry = Json::object();
    entry.add("slice", Json::number(number));
    entry.add("start_block_id", Json::number(slice.start)).add("end_block_id", Json::number(slice.end));
    entry.add("passed", {Json::Kind::boolean, verdict.passed() ? "true" : "false"});
    if (result.end) result.end->add_to(entry);
    return entry.add("verdict", Json::string(verdict.text));
}

/// A wrong hash or a divergence outweighs a slice that could not run.
int give_verdict(replay::Slices& run, std::span<const Slice> slices, std::span<const std::size_t> chosen, bool json) {
    const std::vector<Verdict> verdicts = run.finish();
    const auto passed =
        static_cast<std::size_t>(std::ranges::count_if(chosen, [&](std::size_t i) { return verdicts[i].passed(); }));
    if (json) {
        Json list = Json::array();
        for (const std::size_t i : chosen) list.items.push_back(slice_json(i, slices[i], run.result(i), verdicts[i]));
        print(fmt::format(R"({{"passed":{},"failed":{},"slices":{}}})", passed, chosen.size() - passed, dump(list)) +
              '\n');
    } else {
        for (const std::size_t i : chosen) print(title_of(i, slices[i]) + ": " + escaped(verdicts[i].text) + '\n');
        print(fmt::format("{} passed, {} failed\n", passed, chosen.size() - passed));
    }
    if (passed == chosen.size()) return exit_success;
    return std::ranges::any_of(chosen, [&](std::size_t i) { return verdicts[i].differs(); }) ? exit_failed
                                                                                             : exit_bad_input;
}

}  // namespace

int run_manifest(const Engine& engine, const ManifestOptions& options, replay::ReplayOptions common, bool json) {
    if (options.jobs == 0U) throw std::invalid_argument{"--jobs must be at least 1"};
    if (options.gather && options.results.empty()) throw std::invalid_argument{"--gather needs --results"};
    const std::vector<Slice> slices = replay::parse_manifest(read_text(options.file), options.file);
    if (options.slice >= slices.size())
        throw std::invalid_argument{fmt::format("--slice must be from 0 to {}", slices.size() - 1)};
    std::vector<std::size_t> chosen(options.slice ? 1 : slices.size());
    std::iota(chosen.begin(), chosen.end(), options.slice.value_or(0));
    if (options.list) {
        for (const std::size_t i : chosen) print(title_of(i, slices[i]) + '\n');
        return exit_success;
    }

    replay::Progress progress;
    common.progress = &progress;
    if (common.blocks.empty() && !options.gather) common.blocks = absolute(options.file).parent_path();
    replay::Slices run{slices, chosen, common, options.results.empty() ? common.checkpoints : options.results};
    if (options.gather) {
        run.gather();
    } else {
        const unsigned jobs = options.jobs.value_or(1);
        const ProgressBar bar = show_progress(progress, run.prepare(jobs));
        run.run(engine, jobs, [&](std::size_t i, const Verdict& verdict, const chain::Divergence* divergence) {
            if (divergence != nullptr) report_receipts(*divergence);
            log(verdict.passed() ? LogLevel::info : LogLevel::error, title_of(i, slices[i]) + ": " + verdict.text);
        });
    }
    return give_verdict(run, slices, chosen, json);
}

}  // namespace oribi::cli
