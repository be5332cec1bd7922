#include "support/sanitizers.hpp"
#include "tools/chain/chain_state.hpp"
#include "tools/cli/chain_options.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/console.hpp"
#include "tools/cli/profile.hpp"
#include "tools/cli/replay_console.hpp"
#include "tools/cli/replay_slices.hpp"

#include <spdlog/fmt/fmt.h>

#include <csignal>

namespace oribi::cli {
namespace {

struct Options {
    replay::ReplayOptions replay;
    ManifestOptions manifest;
    bool skip_signatures = false;
    bool force_all_checks = false;
    bool profile = false;
    EngineOptions engine = default_engine_options();
    bool json = false;
};

constinit std::atomic<bool> stop_requested;
constinit std::atomic<int> stop_signal;

/// The first signal asks for a checkpoint, and a second one of its kind ends the process as usual.
void stop_on_signals() {
    struct sigaction action{};
    action.sa_handler = [](int number) {
        stop_signal = number;
        stop_requested = true;
    };
    action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
    for (const int number : {SIGINT, SIGTERM})
        if (::sigaction(number, &action, nullptr) != 0) throw std::system_error{errno, std::generic_category()};
}

int exit_interrupted() {
    constexpr int killed_by = 128;
    log(LogLevel::info, "interrupted; the same command resumes from the checkpoint");
    return killed_by + stop_signal;
}

void check_usage(const replay::ReplayOptions& replay, const ManifestOptions& manifest) {
    const auto refuse_if = [](bool wrong, const char* rule) {
        if (wrong) throw std::invalid_argument{rule};
    };
    refuse_if(replay.trials.empty() != replay.trial_results.empty(), "--try and --try-results go together");
    refuse_if(!replay.trials.empty() && !replay.checkpoints.empty(), "--try cannot resume from a --checkpoint");
    refuse_if(replay.checkpoint_interval && replay.checkpoints.empty(), "--checkpoint-every needs --checkpoint");
    refuse_if(replay.traces.empty() && !replay.trace_filter.empty(),
              "--traces-account and --traces-action need --traces");
    refuse_if(replay.snapshot_every.has_value() == replay.snapshots.empty(),
              "--snapshot-every and --snapshots-dir go together");
    refuse_if(replay.snapshot_every == 0U, "--snapshot-every must be at least 1");
    const history::HistoryOptions& history = replay.history;
    refuse_if(history.folder.empty() && history != history::HistoryOptions{},
              "the options of state history need --state-history-dir");
    check_history_options(history);
    refuse_if(
        !history.folder.empty() && !replay.checkpoints.empty() &&
            weakly_canonical(absolute(history.folder / "")) == weakly_canonical(absolute(replay.checkpoints / "")),
        "--state-history-dir and --checkpoint each need a folder of their own");
    if (manifest.file.empty()) {
        refuse_if(replay.blocks.empty() && replay.snapshot.empty(),
                  "BLOCKS_DIR is required (see `oribi replay --help`)");
        refuse_if(manifest.jobs || manifest.slice || !manifest.results.empty() || manifest.list || manifest.gather,
                  "--jobs, --slice, --results, --list and --gather need --manifest");
    } else {
        refuse_if(replay.to || replay.from || replay.time_after || !replay.snapshot.empty() ||
                      !replay.write_snapshot.empty() || !replay.traces.empty() || !replay.trials.empty() ||
                      replay.snapshot_every || replay.snapshot_version != chain::SnapshotVersion::spring,
                  "--manifest sets the ranges, and goes with no option that names a block, a snapshot or traces");
    }
}

replay::ReplayResult replay_with_progress(const Engine& engine, replay::ReplayOptions options) {
    replay::Progress progress;
    options.progress = &progress;
    const ProgressBar bar = show_progress(progress);
    return replay::replay(engine, options);
}

int run_replay(const Options& options) try {
    replay::ReplayOptions replay = options.replay;
    check_usage(replay, options.manifest);
    if (options.skip_signatures && options.force_all_checks)
        throw std::invalid_argument{"--skip-signatures and --force-all-checks exclude each other"};
    if (options.skip_signatures) replay.validation = chain::Validation::unsigned_blocks;
    if (options.force_all_checks) replay.validation = chain::Validation::everything;
    if (!replay.checkpoints.empty()) stop_on_signals();
    report_file_size_limits();
    EngineOptions settings = options.engine;
    // What is timed is warm code, which is optimised by what the blocks before it have done.
    settings.counts_branches_from_start = replay.time_after.has_value();
    const Engine engine{settings};
    const ProfileReport profile{engine, options.profile};
    if (!options.manifest.file.empty()) {
        const int status = run_manifest(engine, options.manifest, replay, options.json);
        return status != exit_success && stop_requested ? exit_interrupted() : status;
    }

    // A leak checker does not look into the state's pool, and would miss what that points to.
    if (!has_shadow_memory) replay.keep_state = [](auto state) { std::ignore = state.release(); };
    replay.count_by_contract = !options.json;
    const replay::ReplayResult result = replay_with_progress(engine, replay);
    if (result.stopped) return exit_interrupted();
    if (result.confirmed != result.head)
        log(LogLevel::info,
            fmt::format("no header confirms the actions of blocks {} to {} yet", result.confirmed + 1, result.head));
    const std::string summary = options.json ? as_json(result) : as_text(result);
    if (replay.traces_to_standard_output())
        std::fputs(summary.c_str(), stderr);
    else
        print(summary);
    return exit_success;
} catch (const chain::Divergence& divergence) {
    log(LogLevel::error, fmt::format("{}: {}", options.replay.blocks.string(), divergence.what()));
    report_receipts(divergence);
    return exit_failed;
}

void add_trace_options(Command& command, replay::ReplayOptions& replay) {
    const auto names = [](std::vector<antelope::Name>& list) {
        return [&list](const std::string& text) {
            const std::optional<antelope::Name> name = antelope::parse_name(text);
            if (!name || text.empty()) throw std::invalid_argument{"a name"};
            list.push_back(*name);
        };
    };
    command.option("--traces", "FILE", into(replay.traces),
                   "Write a line of JSON for each transaction; - is standard output");
    command.option("--traces-account", "NAME", names(replay.trace_filter.accounts),
                   "Keep only actions that this account takes part in; may be repeated", Command::Count::any);
    command.option("--traces-action", "NAME", names(replay.trace_filter.actions),
                   "Keep only actions of this name; may be repeated", Command::Count::any);
}

void add_manifest_options(Command& command, ManifestOptions& manifest) {
    command.option("--manifest", "FILE", into(manifest.file), "Replay slices, each to its expected integrity hash");
    command.option("--jobs", "N", into(manifest.jobs), "Replay N slices at a time");
    command.option("--slice", "N", into(manifest.slice), "Take only this slice, counting from 0");
    command.option("--results", "DIR", into(manifest.results), "Keep the result of each slice");
    command.flag("--list", manifest.list, "Only list the slices");
    command.flag("--gather", manifest.gather, "Only give the verdict on what is in --results");
}

}  // namespace

void add_replay_command(CommandLine& command_line) {
    Command& command = command_line.add("replay", "Apply an Antelope block log and verify every block");
    Options& options = command.runs(run_replay);
    replay::ReplayOptions& replay = options.replay;
    replay.log = log;
    replay.stop = &stop_requested;
    command.argument("BLOCKS_DIR,--blocks-dir", into(replay.blocks),
                     "A block log, its folder, or a node's data directory", Command::Count::optional);
    add_log_folder_options(command, replay.log_folders);
    command.option("--snapshot", "FILE", into(replay.snapshot),
                   "Start from a snapshot, which may be compressed or in a tar archive");
    command.option("--to,--terminate-at-block", "N", into(replay.to), "Stop after block N");
    command.option("--from", "N", into(replay.from), "Report from block N on; earlier blocks are still applied");
    command.option("--time-after", "N", into(replay.time_after), "Count and time only the blocks after N");
    command.flag("--skip-signatures", options.skip_signatures,
                 "Take blocks without real signatures, as a fork makes them");
    command.flag("--force-all-checks", options.force_all_checks,
                 "Also check finalizers' votes, and transactions' signatures and limits");
    command.flag("--integrity-hash,--integrity-hash-on-stop", replay.hash_on_stop, "Give the hash of the last state");
    command.flag("--integrity-hash-on-start", replay.hash_on_start, "Log the hash of the first state");
    command.option("--write-snapshot", "FILE", into(replay.write_snapshot), "Write the last state as a snapshot");
    static constexpr Choice<chain::SnapshotVersion> versions[] = {{"6", chain::SnapshotVersion::leap},
                                                                  {"8", chain::SnapshotVersion::spring}};
    command.choice("--snapshot-version", replay.snapshot_version, versions,
                   "Of that snapshot and of the hashes; Leap 5 has 6 (default: 8)");
    command.option("--checkpoint", "DIR", into(replay.checkpoints), "Keep snapshots there, and resume from the latest");
    command.option("--checkpoint-every", "T", into(replay.checkpoint_interval), "How often, such as 30s or 10m");
    command.option("--snapshot-every", "N", into(replay.snapshot_every),
                   "Write a snapshot at each multiple of block N, and a manifest of their slices");
    command.option("--snapshots-dir", "DIR", into(replay.snapshots), "The folder for those");
    command.option("--state-dir", "DIR", into(replay.state_folder),
                   "Keep the state in files there, for a chain that is larger than memory");
    add_trace_options(command, replay);
    add_history_options(command, replay.history);
    command.option("--try", "FILE", into(replay.trials), "Try transactions on top of their blocks, and undo them");
    command.option("--try-results", "FILE", into(replay.trial_results), "Write the outcome of each tried transaction");
    add_chain_option(command, replay.network);
    add_manifest_options(command, options.manifest);
    command.flag("--json", options.json, "Print the result as one JSON object");
    command.flag("--fuel", options.engine.metered, "Count fuel, and show it in traces and profiles");
    add_profile_option(command, options.profile);
    add_engine_option(command, options.engine);
}

}  // namespace oribi::cli
