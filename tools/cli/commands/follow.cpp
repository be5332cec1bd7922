#include "tools/cli/chain_options.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/console.hpp"
#include "tools/cli/node_config.hpp"
#include "tools/cli/replay_console.hpp"
#include "tools/follower/follower.hpp"
#include "tools/follower/peers.hpp"

namespace oribi::cli {
namespace {

struct FollowCommand {
    follower::FollowOptions node{.log = log};
    std::filesystem::path config;
    EngineOptions engine = default_engine_options();
    const Command* command = nullptr;
};

void announce(const follower::Endpoints& endpoints) {
    print("listening on http://" + endpoints.http.address + " at block " + std::to_string(endpoints.head) + '\n');
    if (endpoints.history) print("state history on ws://" + endpoints.history->address + '\n');
}

int run_follow(const FollowCommand& options) try {
    const follower::FollowOptions& node = options.node;
    if (!options.config.empty()) apply_node_config(*options.command, options.config);
    check_history_options(node.history);
    if (!node.genesis.empty() && !node.snapshot.empty())
        throw std::invalid_argument{"--genesis-json and --snapshot exclude each other"};
    if (!node.keeps_history() && !node.history_filter.wanted.empty())
        throw std::invalid_argument{"--state-history-filter needs --state-history-endpoint"};
    if (node.peers.empty()) log(LogLevel::warning, "there is no --p2p-peer-address, so no block will come");
    report_file_size_limits();

    // The last checkpoint of a large state takes minutes. A second signal does without it.
    std::stop_source stop;
    const net::StopOnSignal signals{[&] { stop.request_stop(); }, std::chrono::hours{1}};
    follower::follow(Engine{options.engine}, node, stop.get_token(), announce);
    return exit_success;
} catch (const chain::Divergence& divergence) {
    log(LogLevel::error, std::string{"an irreversible block cannot be applied: "} + divergence.what());
    report_receipts(divergence);
    return exit_failed;
}

}  // namespace

void add_follow_command(CommandLine& command_line) {
    using follower::ReadMode, follower::ValidationMode;
    static constexpr Choice<ReadMode> read_modes[] = {{"head", ReadMode::head},
                                                      {"irreversible", ReadMode::irreversible}};
    static constexpr Choice<ValidationMode> validation_modes[] = {{"full", ValidationMode::full},
                                                                  {"light", ValidationMode::light}};
    Command& command = command_line.add("follow", "Follow a live Antelope chain, and serve it to indexers and clients");
    FollowCommand& options = command.runs(run_follow);
    options.command = &command;
    follower::FollowOptions& node = options.node;
    const auto add_peer = [&node](const std::string& address) {
        follower::Peers::check_address(address);
        node.peers.push_back(address);
    };
    // For nodeos, 0 means never.
    const auto set_last_block = [&node](const std::string& text) {
        assign(node.last_block, text);
        if (node.last_block == 0U) node.last_block.reset();
    };
    command.option("--data-dir", "DIR", into(node.folder), "Keep the block log, the checkpoints and the history here",
                   Command::Count::required);
    command.option("--genesis-json", "FILE", into(node.genesis), "Start a new folder from this genesis");
    command.option("--snapshot", "FILE", into(node.snapshot),
                   "Start from this snapshot, until the folder has a checkpoint");
    command.option("--p2p-peer-address", "HOST:PORT", add_peer, "A peer to dial; may be repeated", Command::Count::any);
    command.option("--config", "FILE", into(options.config), "Take settings from a nodeos config.ini");
    command.choice("--read-mode", node.read_mode, read_modes, "Which blocks are applied and shown (default: head)");
    command.choice("--validation-mode", node.validation, validation_modes,
                   "With light, transactions' signatures and limits are not checked (default: full)");
    command.option("--terminate-at-block", "N", set_last_block, "Stop after block N");
    command.flag("--integrity-hash-on-start", node.hash_on_start, "Log the hash of the first state");
    command.flag("--integrity-hash-on-stop", node.hash_on_stop, "Log the hash of the last state");
    add_http_options(command, node.http);
    add_stream_options(command, node.history_address, node.history_filter);
    add_history_options(command, node.history);
    command.option("--blocks-dir", "DIR", into(node.blocks_folder), "The folder of the block log (default: blocks)");
    add_log_folder_options(command, node.log_folders);
    command.option("--checkpoint-every", "T", into(node.checkpoint_interval),
                   "How often the state is saved (default: 5m)");
    command.option("--state-dir", "DIR", into(node.state_folder),
                   "Keep the state in files there, for a chain that is larger than memory");
    add_chain_option(command, node.network);
    add_engine_option(command, options.engine);
}

}  // namespace oribi::cli
