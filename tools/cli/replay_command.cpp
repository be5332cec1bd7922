#include "tools/cli/commands.hpp"
#include "tools/cli/console.hpp"
#include "tools/cli/profile.hpp"
#include "tools/replay/errors.hpp"
#include "tools/replay/replay.hpp"

#include <spdlog/fmt/fmt.h>

namespace oribi::cli {
namespace {

struct Options {
    replay::ReplayOptions replay;
    bool profile = false;
    EngineOptions engine = default_engine_options();
    bool json = false;
};

std::string as_json(const replay::ReplayResult& result) {
    return fmt::format(
        R"({{"head":{},"head_id":"{}","confirmed":{},"actions":{},"interpreted_actions":{},"seconds":{:.6f}}})"
        "\n",
        result.head, antelope::to_hex(result.head_id), result.confirmed, result.actions, result.interpreted_actions,
        result.seconds);
}

std::string as_text(const replay::ReplayResult& result) {
    const double rate = result.seconds > 0 ? static_cast<double>(result.actions) / result.seconds : 0;
    return fmt::format("replayed to block {}, id {}\n{} actions in {:.3f} s, {:.0f} a second\n", result.head,
                       antelope::to_hex(result.head_id), result.actions, result.seconds, rate);
}

int run(const Options& options) try {
    if (options.replay.trials.empty() != options.replay.trial_results.empty())
        throw std::invalid_argument{"--try and --try-results go together"};
    const Engine engine{options.engine};
    const ProfileReport profile{engine, options.profile};
    const replay::ReplayResult result = replay::replay(engine, options.replay);
    if (result.confirmed != result.head)
        log(LogLevel::info,
            fmt::format("no header confirms the actions of blocks {} to {} yet", result.confirmed + 1, result.head));
    print(options.json ? as_json(result) : as_text(result));
    return exit_success;
} catch (const replay::Divergence& divergence) {
    log(LogLevel::error, fmt::format("{}: {}", options.replay.blocks.string(), divergence.what()));
    return exit_failed;
}

}  // namespace

void add_replay_command(CommandLine& command_line) {
    Command& command = command_line.add("replay", "Apply an Antelope block log and verify every block");
    Options& options = command.runs(run);
    replay::ReplayOptions& replay = options.replay;
    replay.log = log;
    command.argument("BLOCKS_DIR", into(replay.blocks), "The folder that holds blocks.log");
    command.option("--to", "N", into(replay.to), "Stop after block N");
    command.option("--from", "N", into(replay.from), "Report from block N on; earlier blocks are still applied");
    command.option("--time-after", "N", into(replay.time_after), "Count and time only the blocks after N");
    command.option("--traces", "FILE", into(replay.traces), "Write a line of JSON for each transaction");
    command.option("--try", "FILE", into(replay.trials), "Try transactions on top of their blocks, and undo them");
    command.option("--try-results", "FILE", into(replay.trial_results), "Write the outcome of each tried transaction");
    command.flag("--json", options.json, "Print the result as one JSON object");
    add_profile_option(command, options.profile);
    add_engine_option(command, options.engine);
}

}  // namespace oribi::cli
