#include "tools/cli/commands.hpp"
#include "tools/cli/console.hpp"
#include "tools/devnode/routes.hpp"

namespace oribi::cli {
namespace {

struct ServeOptions {
    node::HttpOptions http;
    node::ProducerOptions chain;
    bool profile = false;
    EngineOptions engine = default_engine_options();
};

int serve(const ServeOptions& options) {
    if (options.chain.key && options.chain.snapshot)
        throw std::invalid_argument{"--key is for a new chain, and a fork keeps its keys; use --impersonate"};
    const Engine engine{options.engine};
    std::optional<Profiler> profiler;
    if (options.profile) profiler.emplace(engine);
    node::Producer producer{engine, options.chain};
    node::Api api{producer, profiler ? &*profiler : nullptr};
    node::serve_http(
        options.http, [&](std::string_view path, std::string_view body) { return api.handle(path, body); },
        [&](const std::string& address, bool is_loopback) {
            if (!is_loopback)
                log(LogLevel::warning,
                    "this is a development tool, and whoever reaches " + address + " controls its chain");
            print("listening on http://" + address + " at block " + std::to_string(producer.chain().block()) + '\n');
        });
    return exit_success;
}

}  // namespace

void add_serve_command(CommandLine& command_line) {
    Command& command = command_line.add("serve", "Run a local Antelope node for developing contracts");
    ServeOptions& options = command.runs(serve);
    const auto set_key = [&options](const std::string& text) {
        antelope::Writer key;
        if (!abi::find_builtin("public_key")->encode(text, key)) throw std::invalid_argument{"a public key"};
        options.chain.key = antelope::from_bytes<antelope::PublicKey>(key.bytes);
    };
    command.option("--http-server-address", "HOST:PORT", into(options.http.address),
                   "Where to listen (default: 127.0.0.1:8888); port 0 takes a free one");
    command.option("--data-dir", "DIR", into(options.chain.data_dir), "Keep the blocks here, and go on from them");
    command.option("--snapshot", "FILE", into(options.chain.snapshot), "Fork the chain in this snapshot");
    command.option("--key", "PUBLIC_KEY", set_key, "The key of eosio on a new chain (default: the development key)");
    command.flag("--impersonate", options.chain.impersonate, "Take declared authorizations as signed");
    command.option("--timeout", "TIME", into(options.chain.timeout), "How long a transaction may run (default: 5s)");
    command.option("--http-alias", "HOST", into(options.http.aliases), "Another name that clients reach this server by",
                   Command::Count::any);
    command.option("--access-control-allow-origin", "ORIGIN", into(options.http.origins),
                   "Let web pages of this origin call, or of any with *", Command::Count::any);
    command.flag("--profile", options.profile, "Give each transaction's report a profile");
    add_chain_option(command, options.chain.network);
    add_engine_option(command, options.engine);
}

}  // namespace oribi::cli
