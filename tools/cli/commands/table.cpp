#include "tools/cli/commands.hpp"
#include "tools/cli/console.hpp"
#include "tools/cli/local_input.hpp"

namespace oribi::cli {
namespace {

struct TableOptions {
    std::string account;
    std::string scope;
    std::string table;
    std::optional<std::filesystem::path> state;
    node::ChainSource source;
    std::string index;
    std::string key_type;
    std::string encode_type;
    std::string lower;
    std::string upper;
    std::optional<std::uint32_t> limit;
    bool reverse = false;
};

Json request_of(const TableOptions& options) {
    Json request = Json::object();
    const auto add = [&](const char* key, const std::string& text) { request.add(key, Json::string(text)); };
    add("code", to_string(name_of(options.account)));
    add("scope", options.scope);
    add("table", to_string(name_of(options.table)));
    add("index_position", options.index);
    add("key_type", options.key_type);
    add("encode_type", options.encode_type);
    add("lower_bound", options.lower);
    add("upper_bound", options.upper);
    add("limit", options.limit ? std::to_string(*options.limit) : "-1");
    add("reverse", options.reverse ? "true" : "false");
    return request;
}

int table(const TableOptions& options) {
    if (!options.state && !options.source.snapshot) throw std::invalid_argument{"--state or --snapshot is required"};
    const Json request = request_of(options);
    const auto file = options.state ? std::optional{*options.state / state_file_name} : std::nullopt;
    Json reply = open_chain(file, options.source).rows(request);
    if (!options.limit) {
        // There can be no more, so only the rows are shown.
        reply.keys.resize(1);
        reply.items.resize(1);
    }
    print(dump(reply) + '\n');
    return exit_success;
}

}  // namespace

void add_table_command(CommandLine& command_line) {
    Command& command = command_line.add("table", "Print the rows of a table that push has kept, or of a snapshot");
    TableOptions& options = command.runs(table);
    command.argument("ACCOUNT", into(options.account), "The contract's account");
    command.argument("SCOPE", into(options.scope), "A number, a name or a symbol");
    command.argument("TABLE", into(options.table), "The table's name");
    command.option("--state", "DIR", into(options.state), "The folder that was given to push");
    command.option("--snapshot", "FILE", into(options.source.snapshot), "Read a node's snapshot");
    command.option("--index", "N", into(options.index), "1 is the primary index, and 2 the first secondary one");
    command.option("--key-type", "T", into(options.key_type),
                   "i64, name, i128, i256, sha256, ripemd160, float64 or float128");
    command.option("--encode-type", "E", into(options.encode_type),
                   "hex, for bounds of i256 or float128 that are in hex");
    command.option("-L,--lower", "K", into(options.lower), "The lowest key to show");
    command.option("-U,--upper", "K", into(options.upper), "The highest key to show");
    command.option("-l,--limit", "N", into(options.limit), "Show at most this many rows, and the next key");
    command.flag("-r,--reverse", options.reverse, "Start from the highest key");
}

}  // namespace oribi::cli
