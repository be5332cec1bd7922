#include "tools/cli/chain_options.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/console.hpp"
#include "tools/devnode/routes.hpp"
#include "tools/history/stream.hpp"

namespace oribi::cli {
namespace {

struct ServeOptions {
    net::HttpOptions http;
    devnode::ChainOptions chain{.log = log_without_waiting};
    std::optional<std::string> history_address;
    history::EntryFilter history_filter;
    bool profile = false;
    EngineOptions engine = metered(default_engine_options());
};

int serve(const ServeOptions& options) {
    using namespace std::chrono_literals;
    net::EventLoop loop;
    const net::StopOnSignal signals{[&] { loop.stop(); }, 2s};
    const Engine engine{options.engine};
    std::optional<Profiler> profiler;
    if (options.profile) profiler.emplace(engine);
    if (!options.history_address && !options.history_filter.wanted.empty())
        throw std::invalid_argument{"--state-history-filter needs --state-history-endpoint"};
    devnode::ChainOptions settings = options.chain;
    settings.keeps_history = options.history_address.has_value();
    devnode::DevChain chain{engine, settings, devnode::Use::serve};
    devnode::Routes routes{chain, engine, profiler ? &*profiler : nullptr};

    const auto answer = [&](const net::HttpRequest& request) {
        api::Reply reply = routes.answer(request);
        return net::HttpReply{reply.status, std::move(reply.json)};
    };
    constexpr std::size_t origins_kept = 1000, longest_origin = 200;
    Lru<std::string, bool> refused{origins_kept};
    const auto note_origin = [&](std::string_view whole) {
        const std::string origin{whole.substr(0, longest_origin)};
        if (refused.find(origin) != nullptr) return;
        refused.add(origin, true);
        log_without_waiting(LogLevel::info,
                            "refused a page of " + origin + "; --access-control-allow-origin lets one call");
    };
    const net::Listening listening = net::serve_http(loop, options.http, {answer, api::refusal_json, note_origin});
    std::optional<net::WebSocketServer> history;
    if (options.history_address) {
        history.emplace(*options.history_address, [&](net::WebSocket& client) {
            stream_history(client, chain.history(), options.history_filter, log);
        });
    }
    loop.every(100ms, [&] {
        try {
            // A client of the history sends no requests, and still expects each block.
            history ? chain.catch_up() : chain.seal_if_due();
        } catch (const std::runtime_error& error) {
            log(LogLevel::debug, error.what());  // The next request meets it too, and reports it.
        }
    });
    if (!listening.is_loopback)
        log(LogLevel::warning,
            "this is a development tool, and whoever reaches " + listening.address + " controls its chain");
    print("listening on http://" + listening.address + " at block " + std::to_string(chain.head().number()) + '\n');
    if (history) print("state history on ws://" + history->listening().address + '\n');
    // A test's next request comes at once, and waking a thread for it would add a third to a transfer's time.
    loop.run(200us);
    return exit_success;
}

}  // namespace

void add_serve_command(CommandLine& command_line) {
    Command& command = command_line.add("serve", "Run a local Antelope node for developing contracts");
    ServeOptions& options = command.runs(serve);
    const auto set_key = [&options](const std::string& text) {
        const std::optional<antelope::Blob> key = abi::encode_builtin("public_key", text);
        if (!key) throw std::invalid_argument{"a public key"};
        options.chain.key = antelope::from_bytes<antelope::PublicKey>(*key);
    };
    add_http_options(command, options.http);
    add_stream_options(command, options.history_address, options.history_filter);
    command.option("--data-dir", "DIR", into(options.chain.folder), "Keep the blocks here, and go on from them");
    command.option("--snapshot", "FILE", into(options.chain.snapshot), "Fork the chain in this snapshot");
    command.flag("--keep-chain-id", options.chain.keeps_chain_id,
                 "Give a fork the real chain's id, and not one of its own");
    command.option("--genesis-json", "FILE", into(options.chain.genesis),
                   "Start a new chain from this genesis (default: nodeos's own)");
    command.flag("--no-features", options.chain.no_features,
                 "Start a new chain with no protocol feature, as nodeos does");
    command.option("--key", "PUBLIC_KEY", set_key, "The key of eosio on a new chain (default: the development key)");
    command.flag("--impersonate", options.chain.impersonates, "Take declared authorizations as signed");
    add_producer_options(command, options.chain, "Start the chain's clock at this time");
    command.flag("--frozen", options.chain.is_frozen, "Move the clock only when a request does");
    command.option("--timeout", "TIME", into(options.chain.timeout), "How long a transaction may run (default: 5s)");
    command.flag("--profile", options.profile, "Give each transaction's report a profile");
    add_chain_option(command, options.chain.network);
    add_engine_option(command, options.engine);
}

}  // namespace oribi::cli
