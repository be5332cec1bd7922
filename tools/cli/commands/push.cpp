#include "support/draft_file.hpp"
#include "tools/abi/builtin_types.hpp"
#include "tools/chain/types.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/console.hpp"
#include "tools/cli/files.hpp"
#include "tools/cli/local_input.hpp"
#include "tools/cli/profile.hpp"

#include <dirent.h>
#include <sys/file.h>

namespace oribi::cli {
namespace {

namespace fs = std::filesystem;
using antelope::Name;
using node::LocalChain;

struct PushOptions {
    fs::path file;
    std::string action;
    std::string data;
    std::optional<fs::path> abi;
    std::optional<std::string> account;
    std::vector<std::string> permissions;
    std::optional<fs::path> state;
    node::ChainSource source;
    node::PushRules rules;
    bool json = false;
    bool profile = false;
    EngineOptions engine = default_engine_options();
};

/// The account that stands in place of a file, if there is no such file and the chain may have the account.
std::optional<Name> existing_account(const PushOptions& options) {
    const std::optional<Name> name = antelope::parse_name(options.file.native());
    std::error_code absent;
    if (!name || (exists(options.file, absent) && !is_directory(options.file, absent))) return std::nullopt;
    const bool is_new =
        !options.source.snapshot && !(options.state && exists(*options.state / state_file_name, absent));
    return is_new && name != chain::system_account ? std::nullopt : name;
}

antelope::Time parse_block_time(const std::string& text) {
    // The type also takes a count of slots, which would be mistaken for one of seconds.
    antelope::Writer out;
    if (text.find('T') == std::string::npos || !abi::find_builtin("block_timestamp_type")->encode(text, out))
        throw std::invalid_argument{"a time in UTC such as 2030-01-31T23:59:59, in half seconds from 2000 to 2067"};
    return chain::time_of(antelope::from_bytes<chain::BlockSlot>(out.bytes));
}

Name account_of(const PushOptions& options) {
    const std::string stem = options.file.stem();
    const bool usable = !stem.empty() && stem.size() <= 12 && antelope::parse_name(stem);
    return name_of(options.account.value_or(usable ? stem : "contract"));
}

std::vector<antelope::PermissionLevel> authorization_of(const PushOptions& options, Name account) {
    using namespace antelope::literals;
    std::vector<antelope::PermissionLevel> levels;
    for (const std::string& text : options.permissions) {
        const std::size_t at = text.find('@');
        levels.push_back(
            {name_of(text.substr(0, at)), at == std::string::npos ? "active"_n : name_of(text.substr(at + 1))});
    }
    if (levels.empty()) levels.push_back({account, "active"_n});
    return levels;
}

Json data_of(const std::string& argument) {
    if (std::error_code absent; fs::exists(argument, absent) && !fs::is_directory(argument, absent))
        return about(argument, [&] { return parse_relaxed_json(read_text(argument)); });
    if (argument.find_first_of("[{") == std::string::npos) return Json::string(argument);
    return about("DATA", [&] { return parse_relaxed_json(argument); });
}

struct CloseFolder {
    void operator()(DIR* folder) const noexcept { ::closedir(folder); }
};

/// Makes pushes to one folder take turns, so that none is lost.
std::unique_ptr<DIR, CloseFolder> lock_folder(const fs::path& folder) {
    std::error_code error;
    fs::create_directories(folder, error);
    if (error) throw std::system_error{error, folder};
    std::unique_ptr<DIR, CloseFolder> open{::opendir(folder.c_str())};
    if (!open || ::flock(::dirfd(open.get()), LOCK_EX) != 0)
        throw std::system_error{errno, std::generic_category(), folder};
    return open;
}

void print_action(const Json& action, std::size_t depth) {
    const bool notification = action["receiver"].text != action["account"].text;
    const std::string indent(2 * depth + (notification ? 2 : 0), ' ');
    const std::string time = action.find("elapsed_us") != nullptr ? action["elapsed_us"].text + " us" : "failed";
    print(indent + action["receiver"].text + " <= " + action["account"].text + "::" + action["name"].text +
          (notification ? "" : ' ' + dump(action["data"])) + "  (" + time + ")\n");
    for (std::string_view rest = action["console"].text; !rest.empty();) {
        const std::string_view line = rest.substr(0, rest.find('\n'));
        print(indent + "  >> " + escaped(line) + '\n');
        rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    }
    if (action["return_value"].kind != Json::Kind::null) print(indent + "  => " + dump(action["return_value"]) + '\n');
}

void print_report(const Json& report) {
    for (const Json& action : report["actions"].items) print_action(action, std::stoul(action["depth"].text));
    if (const Json& error = report["error"]; error.kind != Json::Kind::null) {
        if (error["action"].kind != Json::Kind::null) print_action(error["action"], 0);
        return;
    }
    for (const Json& row : report["rows"].items) {
        print("row " + row["code"].text + ' ' + row["scope"].text + ' ' + row["table"].text + ' ' +
              row["primary_key"].text + '\n');
        if (row["before"].kind != Json::Kind::null) print("  - " + dump(row["before"]) + '\n');
        if (row["after"].kind != Json::Kind::null) print("  + " + dump(row["after"]) + '\n');
    }
    print("executed transaction " + report["id"].text + " in " + report["elapsed_us"].text + " us\n");
}

int push(const PushOptions& options) {
    if (options.rules.runs == 0) throw std::invalid_argument{"--repeat must be at least 1"};
    const std::optional<Name> existing = existing_account(options);
    const Name account = existing ? *existing : account_of(options);
    const Name action = name_of(options.action);
    const auto authorization = authorization_of(options, account);
    const Json data = data_of(options.data);
    const std::vector<std::byte> wasm =
        existing ? std::vector<std::byte>{} : read_module(options.file, Rules::antelope);

    const auto lock = options.state ? lock_folder(*options.state) : nullptr;
    const fs::path state_file = options.state.value_or("") / state_file_name;
    if (options.state) remove_abandoned_drafts(state_file);
    LocalChain chain = open_chain(options.state && exists(state_file) ? std::optional{state_file} : std::nullopt,
                                  options.source, options.rules);
    if (!existing)
        about(options.file, [&] { chain.set_code(account, wasm); });
    else if (!chain.has_account(account))
        throw std::invalid_argument{options.file.string() + ": there is no such file, and no such account"};
    else if (options.account && name_of(*options.account) != account)
        throw std::invalid_argument{options.file.string() +
                                    " is an account and no file, so --account cannot name another"};
    if (const fs::path abi = options.abi.value_or(fs::path{options.file}.replace_extension(".abi"));
        options.abi || (!existing && exists(abi)))
        about(abi, [&] { chain.set_abi(account, read_text(abi, node::max_abi_bytes)); });

    const Engine engine{options.engine};
    const ProfileReport profile{engine, options.profile};
    const node::PushResult result = chain.push(engine, account, action, data, authorization);
    for (const std::string& path : result.skipped_keys) log(LogLevel::warning, path + " is no field, and was ignored");
    if (options.state && !result.error) write_file(state_file, chain.save());
    options.json ? print(dump(result.report) + '\n') : print_report(result.report);
    if (!result.error) return exit_success;
    log(LogLevel::error, std::string{result.error->name()} + ": " + result.error->what());
    if (const Trap* trap = result.error->trap()) report(*trap);
    return exit_failed;
}

}  // namespace

void add_push_command(CommandLine& command_line) {
    Command& command = command_line.add("push", "Run an action of an Antelope contract, without a node");
    PushOptions& options = command.runs(push);
    command.argument("FILE", into(options.file), "The contract, or an account that the chain has");
    command.argument("ACTION", into(options.action), "The action's name");
    command.argument("DATA", into(options.data), "A JSON array or object, a file that holds one, or hex");
    command.option("--abi", "FILE", into(options.abi), "The ABI, if it is not the .abi file beside the contract");
    command.option("--account", "NAME", into(options.account), "The contract's account, if it is not the file's name");
    command.option("-p,--permission", "ACTOR[@PERMISSION]", into(options.permissions),
                   "An authorizer; by default the contract's account", Command::Count::any);
    command.option("--state", "DIR", into(options.state), "Keep contracts and tables in this folder");
    command.option("--snapshot", "FILE", into(options.source.snapshot), "Start the chain from a node's snapshot");
    add_chain_option(command, options.source.network);
    command.flag("--strict", options.rules.strict,
                 "Create only the contract's account and the authorizers, and grant no eosio.code");
    command.option(
        "--time", "T", [&options](const std::string& text) { options.rules.time = parse_block_time(text); },
        "The block's time in UTC, such as 2030-01-31T23:59:59");
    command.option("--timeout", "T", into(options.rules.timeout), "Fail the action after this long (default: 5s)");
    command.option("--repeat", "N", into(options.rules.runs),
                   "Run the action N times and keep the last, for --profile");
    command.flag("--json", options.json, "Print the result as one JSON object");
    add_profile_option(command, options.profile);
    add_engine_option(command, options.engine);
}

}  // namespace oribi::cli
