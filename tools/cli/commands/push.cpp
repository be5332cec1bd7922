#include "tools/devnode/push.hpp"
#include "support/text.hpp"
#include "tools/abi/abi_def.hpp"
#include "tools/cli/chain_options.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/console.hpp"
#include "tools/cli/files.hpp"
#include "tools/cli/local_input.hpp"
#include "tools/cli/profile.hpp"

#include <spdlog/fmt/fmt.h>

namespace oribi::cli {
namespace {

namespace fs = std::filesystem;
using antelope::concat, antelope::Name;

constexpr std::uint64_t max_abi_bytes = 20 << 20;

struct PushOptions {
    fs::path file;
    std::string action;
    std::string data;
    std::optional<fs::path> abi;
    std::optional<std::string> account;
    std::vector<std::string> permissions;
    std::vector<std::string> new_accounts;
    std::vector<std::string> grants;
    devnode::ChainOptions chain{.impersonates = true, .log = log};
    std::uint32_t runs = 1;
    bool json = false;
    bool profile = false;
    EngineOptions engine = metered(default_engine_options());
};

/// The account that stands in place of a file, if there is no such file and the chain may have the account.
std::optional<Name> existing_account(const PushOptions& options) {
    const std::optional<Name> name = antelope::parse_name(options.file.native());
    std::error_code absent;
    if (!name || (exists(options.file, absent) && !is_directory(options.file, absent))) return std::nullopt;
    const bool is_new =
        !options.chain.snapshot && !(options.chain.folder && devnode::ChainFolder::has_chain(*options.chain.folder));
    return is_new && name != chain::system_account ? std::nullopt : name;
}

Name account_of(const PushOptions& options) {
    const std::string stem = options.file.stem();
    const bool usable = !stem.empty() && stem.size() <= 12 && antelope::parse_name(stem);
    return name_of(options.account.value_or(usable ? stem : "contract"));
}

std::vector<antelope::PermissionLevel> levels_of(const std::vector<std::string>& words) {
    std::vector<antelope::PermissionLevel> levels;
    for (const std::string& text : words) {
        const std::size_t at = text.find('@');
        levels.push_back({name_of(text.substr(0, at)),
                          at == std::string::npos ? chain::active_permission : name_of(text.substr(at + 1))});
    }
    return levels;
}

Json data_of(const std::string& argument) {
    if (std::error_code absent; fs::exists(argument, absent) && !fs::is_directory(argument, absent))
        return about(argument, [&] { return parse_relaxed_json(read_text(argument)); });
    if (argument.find_first_of("[{") == std::string::npos) return Json::string(argument);
    return about("DATA", [&] { return parse_relaxed_json(argument); });
}

devnode::PushRequest request_of(const PushOptions& options) {
    if (options.runs == 0) throw std::invalid_argument{"--repeat must be at least 1"};
    const std::optional<Name> existing = existing_account(options);
    devnode::PushRequest request{.account = existing ? *existing : account_of(options),
                                 .action = name_of(options.action),
                                 .authorization = levels_of(options.permissions),
                                 .grants = levels_of(options.grants),
                                 .runs = options.runs};
    if (existing && options.account && name_of(*options.account) != *existing)
        throw std::invalid_argument{options.file.string() +
                                    " is an account and no file, so --account cannot name another"};
    if (request.authorization.empty()) request.authorization.push_back({request.account, chain::active_permission});
    for (const std::string& text : options.new_accounts) request.new_accounts.push_back(name_of(text));
    request.data = data_of(options.data);
    if (!existing) request.code = read_module(options.file, Rules::antelope);
    if (const fs::path abi = options.abi.value_or(fs::path{options.file}.replace_extension(".abi"));
        options.abi || (!existing && exists(abi)))
        request.abi = about(abi, [&] { return abi::abi_def_bytes(read_text(abi, max_abi_bytes)); });
    return request;
}

/// A value on one line.
std::string shown(const abi::Abi& abi, abi::Abi::Section section, Name name, Bytes bytes) {
    JsonWriter out;
    abi.write(out, section, name, bytes);
    return std::move(out.text);
}

std::string in_microseconds(std::chrono::nanoseconds time) {
    return concat(std::chrono::round<std::chrono::microseconds>(time).count(), " us");
}

std::string delivery_text(const devnode::Push& push, const chain::ActionTrace& trace) {
    const antelope::Action& action = trace.action;
    const bool is_notification = trace.receiver != action.account;
    const std::string indent(2 * trace.depth + (is_notification ? 2 : 0), ' ');
    std::string text = concat(
        indent, trace.receiver, " <= ", action.account, "::", to_string(action.name),
        is_notification ? "" : ' ' + shown(push.abi_of(action.account), &abi::Abi::actions, action.name, action.data),
        "  (", trace.receipt ? in_microseconds(trace.elapsed) : "failed", ")\n");
    for (std::string_view rest = text_in(trace.console); !rest.empty();) {
        const std::string_view line = rest.substr(0, rest.find('\n'));
        text += indent + "  >> " + escaped(line) + '\n';
        rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    }
    if (const Bytes result = trace.receipt ? push.execution.view.receipts[*trace.receipt].return_value : Bytes{};
        !result.empty())
        text += indent + "  => " + shown(push.abi_of(trace.receiver), &abi::Abi::action_results, action.name, result) +
                '\n';
    return text;
}

std::string cost_table(std::span<const chain::ActionTrace* const> deliveries, const chain::Expense& total) {
    constexpr auto form = "{:>12} {:>8} {:>10} {:>10}  {}\n";
    const auto row = [&](const chain::Expense& cost, const std::string& subject) {
        return fmt::format(form, cost.fuel, cost.cpu, cost.net, cost.ram, subject);
    };
    std::string text = fmt::format(form, "fuel", "CPU us", "NET bytes", "RAM bytes", "action");
    for (const chain::ActionTrace* trace : deliveries)
        text += row(trace->expense,
                    concat(trace->receiver, " <= ", trace->action.account, "::", to_string(trace->action.name)));
    return text + row(total, "the transaction");
}

std::string text_report(const devnode::Push& push) {
    std::vector<const chain::ActionTrace*> deliveries = finished(push.execution.view.actions);
    if (const chain::ActionTrace* last = push.last_delivery(); last != nullptr && !last->receipt)
        deliveries.push_back(last);
    std::string text;
    for (const chain::ActionTrace* trace : deliveries) text += delivery_text(push, *trace);
    for (const devnode::RowChange& row : push.rows) {
        const auto& [code, scope, table] = row.table;
        text += concat("row ", code, " ", to_string(scope), " ", to_string(table), " ", row.primary, "\n");
        if (row.before) text += "  - " + shown(push.abi_of(code), &abi::Abi::tables, table, *row.before) + '\n';
        if (row.after) text += "  + " + shown(push.abi_of(code), &abi::Abi::tables, table, *row.after) + '\n';
    }
    if (!deliveries.empty()) text += cost_table(deliveries, push.execution.expense.value());
    if (push.execution.error) return text;
    return text + concat("executed transaction ", antelope::to_hex(push.execution.view.id), " in ",
                         in_microseconds(push.execution.elapsed), "\n");
}

int run_push(const PushOptions& options) {
    const devnode::PushRequest request = request_of(options);
    const Engine engine{options.engine};
    devnode::DevChain chain{engine, options.chain, devnode::Use::push};
    // The contracts that the chain has run so far are no part of the profile.
    chain::Contracts& contracts = chain.controller().actions().contracts();
    contracts.clear();
    const ProfileReport profile{engine, options.profile};
    try {
        if (request.code) (void)contracts.admit(*request.code, chain.chain().state, true);
    } catch (const antelope::Error& error) {
        throw std::invalid_argument{options.file.string() + ": " + error.what()};
    }
    if (!request.code && chain.chain().state.find_account(request.account) == nullptr)
        throw std::invalid_argument{options.file.string() + ": there is no such file, and no such account"};

    const devnode::Push push{chain, request};
    for (const std::string& path : push.skipped_keys) log(LogLevel::warning, path + " is no field, and was ignored");
    const std::string text = options.json ? push.json() + '\n' : text_report(push);
    const std::optional<antelope::Error>& error = push.execution.error;
    if (!error) chain.save();
    print(text);
    if (!error) return exit_success;
    const std::string advice = push.advice();
    log(LogLevel::error, concat(error->name(), ": ", error->what(), advice.empty() ? "" : "; ", advice));
    if (const Trap* trap = error->trap()) report(*trap);
    report(push.backtrace);
    return exit_failed;
}

}  // namespace

void add_push_command(CommandLine& command_line) {
    Command& command = command_line.add("push", "Run an action of an Antelope contract, without a node");
    PushOptions& options = command.runs(run_push);
    command.argument("FILE", into(options.file), "The contract, or an account that the chain has");
    command.argument("ACTION", into(options.action), "The action's name");
    command.argument("DATA", into(options.data), "A JSON array or object, a file that holds one, or hex");
    command.option("--abi", "FILE", into(options.abi), "The ABI, if it is not the .abi file beside the contract");
    command.option("--account", "NAME", into(options.account), "The contract's account, if it is not the file's name");
    command.option("-p,--permission", "ACTOR[@PERMISSION]", into(options.permissions),
                   "An authorizer; by default the contract's account", Command::Count::any);
    command.option("--state", "DIR", into(options.chain.folder), "Keep contracts and tables in this folder");
    command.option("--snapshot", "FILE", into(options.chain.snapshot), "Start the chain from a node's snapshot");
    add_chain_option(command, options.chain.network);
    command.option("--create", "ACCOUNT", into(options.new_accounts), "Create this account too, if there is none",
                   Command::Count::any);
    command.option("--add-code", "ACTOR[@PERMISSION]", into(options.grants),
                   "Let the contract send actions with this permission, from now on", Command::Count::any);
    add_producer_options(command, options.chain, "The block's time");
    command.option("--timeout", "T", into(options.chain.timeout), "Fail the action after this long (default: 5s)");
    command.option("--repeat", "N", into(options.runs), "Run the action N times and keep the last, for --profile");
    command.flag("--json", options.json, "Print the result as one JSON object");
    add_profile_option(command, options.profile);
    add_engine_option(command, options.engine);
}

}  // namespace oribi::cli
