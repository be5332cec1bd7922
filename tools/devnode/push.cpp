#include "tools/devnode/push.hpp"

#include "tools/devnode/backtrace.hpp"
#include "tools/devnode/boot.hpp"

namespace oribi::devnode {
namespace {

using namespace chain;
using Field = abi::TraceField;

std::vector<Edit> edits_for(const PushRequest& request, const State& state) {
    using enum Edit::Kind;
    const Name contract = request.account;
    std::vector<Edit> edits{{create_account, {contract}}};
    for (const Name name : request.new_accounts) edits.push_back({create_account, {name}});
    for (const auto* levels : {&request.authorization, &request.grants})
        for (const PermissionLevel level : *levels)
            edits.insert(edits.end(), {{create_account, level}, {create_permission, level, contract}});
    for (const PermissionLevel level : request.grants) edits.push_back({add_code, level, contract});
    if (request.code) edits.push_back({.kind = set_code, .level = {contract}, .bytes = *request.code});
    if (request.abi) edits.push_back({.kind = set_abi, .level = {contract}, .bytes = *request.abi});
    std::erase_if(edits, [&](const Edit& edit) { return edit.is_done(state); });
    return edits;
}

/// A fork stays in its own time, and other chains follow the clock.
BlockSlot slot_for(const DevChain& chain) {
    if (const std::optional<Time> time = chain.options().time) return slot_of(*time);
    return std::max(chain.head().header().slot + 1, chain.is_fork() ? 0 : slot_of(wall_time()));
}

Blob data_for(const PushRequest& request, const abi::Abi& abi, bool has_abi, std::vector<std::string>& skipped) {
    if (request.data.kind == Json::Kind::string) {
        Blob bytes(request.data.text.size() / 2);
        if (!parse_hex(request.data.text, bytes))
            throw std::invalid_argument{"the data is no JSON array or object, no file and no hex"};
        return bytes;
    }
    if (!has_abi)
        throw std::invalid_argument{
            concat(request.account, " has no ABI; name one with --abi, or give the data in hex")};
    std::string known;
    for (const auto& [name, type] : abi.actions) {
        if (name == to_string(request.action)) return abi.encode(type, request.data, name, &skipped);
        known += ' ' + name;
    }
    throw std::invalid_argument{concat("the ABI has no action ", request.action, "; it has:", known)};
}

}  // namespace

Push::Push(DevChain& chain, const PushRequest& request)
    : abi_of{[this, &chain](Name account) -> const abi::Abi& { return abis_.of(chain.chain().state, account); }},
      account_{request.account} {
    const State& state = chain.chain().state;
    const BlockSlot slot = slot_for(chain);
    chain.open(slot, edits_for(request, state));
    const Account& account = state.account(account_);
    const Blob data = data_for(request, abi_of(account_), !account.abi.bytes().empty(), skipped_keys);
    if (data.size() > antelope::max_string_size) throw std::invalid_argument{"the data is over 20 MiB"};
    const Blob action = to_bytes(Action{account_, request.action, request.authorization, data});
    const Blob packed = serialize(transaction_for(chain.head(), slot, {action, 1}));

    // Loading the contract is not to be timed.
    if (account.code) chain.controller().actions().contracts().prepare(account.code->hash, account.code->wasm);
    chain.controller().actions().contracts().wait();
    for (std::uint32_t left = request.runs; left != 0 && !execution.error; --left)
        execution = chain.submit({.transaction = packed},
                                 left == 1 ? OpenBlock::Keep::if_it_succeeds : OpenBlock::Keep::never, rows);
    if (execution.error) rows.clear();
    backtrace = backtrace_of(execution.error, chain.controller().actions().contracts().engine());
}

const ActionTrace* Push::last_delivery() const {
    const std::span<const ActionTrace> actions = execution.view.actions;
    const auto failed =
        std::ranges::find_if(actions, [](const ActionTrace& trace) { return trace.failure.has_value(); });
    if (failed != actions.end()) return &*failed;
    const std::vector<const ActionTrace*> ended = finished(actions);
    return ended.empty() ? nullptr : ended.back();
}

std::string Push::advice() const {
    if (const auto& grant = execution.missing_grant) {
        const auto& [level, contract] = *grant;
        return concat(contract == account_ ? "" : concat("in a push to ", contract, ", "), "--add-code ", level,
                      " lets ", contract, " send actions with that permission");
    }
    if (execution.error && execution.error->code() == ErrorCode::tx_cpu_usage_exceeded)
        return "--cpu-scale 0 bills every transaction the least CPU";
    const Name missing = execution.missing_account.value_or(Name{});
    return missing == Name{} ? ""
                             : concat("there is no account ", missing, ", which --create ", missing, " would create");
}

std::string Push::json() const {
    static constexpr abi::TraceMember started[] = {{"receiver", Field::receiver}, {"account", Field::account},
                                                   {"name", Field::name},         {"data", Field::data},
                                                   {"console", Field::console},   {"cost", Field::expense}};
    static constexpr abi::TraceMember ended[] = {
        {"depth", Field::depth}, {"elapsed_us", Field::microseconds}, {"return_value", Field::result}};
    return json_object([&](JsonWriter& out) {
        abi::TraceWriter writer{out, execution.view, abi_of, abi::Style::oribi};
        out.add("elapsed_us", std::chrono::round<std::chrono::microseconds>(execution.elapsed).count())
            .add("id", execution.view.id);
        abi::write_expense(out.key("cost"), execution.expense.value());
        out.key("actions").objects(finished(execution.view.actions), [&](const ActionTrace* trace) {
            writer.add(*trace, started);
            writer.add(*trace, ended);
        });
        write_rows(out.key("rows"), rows, abi_of);
        const std::optional<Error>& error = execution.error;
        if (!error) return void(out.add("error", nullptr));
        out.key("error").object([&] {
            out.add("name", error->name())
                .add("code", static_cast<std::uint32_t>(error->code()))
                .add("message", error->what())
                .key("action");
            last_delivery() != nullptr ? out.object([&] { writer.add(*last_delivery(), started); })
                                       : out.value(nullptr);
            write_backtrace(out.key("backtrace"), backtrace);
        });
    });
}

}  // namespace oribi::devnode
