#include "tools/node/local_chain.hpp"

#include "tools/abi/abi.hpp"
#include "tools/abi/builtin_types.hpp"
#include "tools/chain/execution/transaction_runner.hpp"
#include "tools/chain/state/genesis.hpp"
#include "tools/node/state_file.hpp"

namespace oribi::node {
namespace {

using namespace abi;
using namespace chain;
using Rows = std::map<std::pair<TableName, std::uint64_t>, std::pair<Name, Blob>>;

Time wall_time() {
    return std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::system_clock::now().time_since_epoch())
        .count();
}

Json name_json(Name name) { return Json::string(to_string(name)); }

Json microseconds_json(std::chrono::nanoseconds time) { return Json::number((time.count() + 500) / 1000); }

}  // namespace

struct LocalChain::Parts {
    State state;
    ChainExtras extras;
    std::map<Name, Abi> abis;

    Account& ensure_account(Name name) {
        if (Account* account = state.find_account(name)) return *account;
        Account& account = state.create_account(name, extras.slot);
        account.ram_usage = account_bytes;
        ensure_permission({name, active_permission}, &ensure_permission({name, owner_permission}, nullptr));
        return account;
    }

    Permission& ensure_permission(PermissionLevel level, Permission* parent) {
        if (Permission* permission = state.find_permission(level)) return *permission;
        const Authority nobody{.threshold = 1};
        state.edit(state.account(level.actor).ram_usage) += permission_bytes(nobody);
        return state.create_permission(level, parent, nobody, time_of(extras.slot));
    }

    /// Lets a permission authorize the contract's actions, and lets the contract send actions with it.
    void entrust(PermissionLevel level, Name contract) {
        Account& account = ensure_account(level.actor);
        const bool is_new = state.find_permission(level) == nullptr;
        Permission& permission = ensure_permission(level, &state.permission({level.actor, active_permission}));
        if (is_new && !state.links.contains({level.actor, contract})) {
            state.add_link({level.actor, contract}, any_permission);
            state.edit(account.ram_usage) += link_bytes;
        }
        Authority& authority = state.edit(permission.authority);
        const PermissionLevel code{contract, code_permission};
        const auto place = std::ranges::lower_bound(authority.accounts, code, {}, &AccountWeight::level);
        if (place != authority.accounts.end() && place->level == code) return;
        const std::int64_t before = permission_bytes(authority);
        authority.accounts.insert(place, {code, 1});
        state.edit(account.ram_usage) += permission_bytes(authority) - before;
    }

    Blob encode(Name account, Name action, const Json& data, std::vector<Name>& names) const {
        if (data.kind == Json::Kind::string) {
            Blob bytes(data.text.size() / 2);
            if (!parse_hex(data.text, bytes))
                throw std::invalid_argument{"the data is no JSON array or object, no file and no hex"};
            return bytes;
        }
        const auto abi = abis.find(account);
        if (abi == abis.end())
            throw std::invalid_argument{concat(account, " has no ABI; name one with --abi, or give the data in hex")};
        std::string known;
        for (const auto& [name, type] : abi->second.actions) {
            if (name == to_string(action)) return abi->second.encode(type, data, name, names);
            known += ' ' + name;
        }
        throw std::invalid_argument{concat("the ABI has no action ", action, "; it has:", known)};
    }

    /// Falls back on hex.
    Json decode(Name account, Abi::Section section, Name name, Bytes bytes) const {
        const auto abi = abis.find(account);
        return abi != abis.end() ? abi->second.decode(section, name, bytes) : Json::string(to_hex(bytes));
    }

    [[nodiscard]] Rows all_rows() const {
        Rows rows;
        state.tables.for_each_table([&](TableHandle table, const TableInfo& info) {
            state.tables.for_each_row(table, Index::primary, [&](const Row& row) {
                rows[{info.name, row.primary}] = {row.payer, Blob{row.value.begin(), row.value.end()}};
            });
        });
        return rows;
    }

    [[nodiscard]] Json changed_rows(const Rows& before) const {
        const Rows after = all_rows();
        Rows changed;
        std::ranges::set_symmetric_difference(after, before, std::inserter(changed, changed.end()));
        Json list = Json::array();
        for (const auto& entry : changed) {
            const Rows::key_type& key = entry.first;
            const TableName& name = key.first;
            const auto value = [&](const Rows& rows) {
                return rows.contains(key) ? decode(name.code, &Abi::tables, name.table, rows.at(key).second) : Json{};
            };
            Json& row = list.items.emplace_back(Json::object());
            row.add("code", name_json(name.code))
                .add("scope", name_json(name.scope))
                .add("table", name_json(name.table));
            row.add("primary_key", Json::string(std::to_string(key.second)));
            row.add("payer", name_json((after.contains(key) ? after : before).at(key).first));
            row.add("before", value(before)).add("after", value(after));
        }
        return list;
    }

    [[nodiscard]] Json describe(Name receiver, const Action& action, const std::string& console) const {
        Json json = Json::object();
        json.add("receiver", name_json(receiver))
            .add("account", name_json(action.account))
            .add("name", name_json(action.name));
        json.add("data", decode(action.account, &Abi::actions, action.name, action.data))
            .add("console", Json::string(console));
        return json;
    }

    [[nodiscard]] Json describe(const ReceiptLog& log) const {
        Json list = Json::array();
        for (const ActionTrace* trace : finished(log.actions)) {
            const ActionReceipt& receipt = log.receipts[*trace->receipt];
            const std::string console{reinterpret_cast<const char*>(trace->console.data()), trace->console.size()};
            Json& json = list.items.emplace_back(describe(receipt.receiver, receipt.action, console));
            json.add("depth", Json::number(trace->depth)).add("elapsed_us", microseconds_json(trace->elapsed));
            const Bytes returned = receipt.return_value;
            json.add("return_value",
                     returned.empty() ? Json{}
                                      : decode(receipt.receiver, &Abi::action_results, receipt.action.name, returned));
        }
        return list;
    }

    /// An account that a contract notifies is only known to be missing once the action fails, so it is tried again.
    std::optional<Error> run(TransactionRunner& runner, const InputTransaction& input, ReceiptLog& log) {
        constexpr int most_attempts = 100;
        for (int attempt = 1;; ++attempt) {
            try {
                Session session{state};
                runner.apply(input, {}, Checks::produce, log);
                session.keep();
                return std::nullopt;
            } catch (const Error& error) {
                const Name receiver = runner.actions().delivery().receiver;
                if (receiver == Name{} || state.find_account(receiver) != nullptr || attempt == most_attempts)
                    return error;
                ensure_account(receiver);
                log.clear();
            }
        }
    }
};

LocalChain::LocalChain(std::optional<Bytes> saved, Network network) : parts_{std::make_unique<Parts>()} {
    State& state = parts_->state;
    for (const FeatureInfo& feature : all_features()) state.activate(feature, 1);
    if (saved) {
        parts_->extras = load_state(*saved, state);
        if (!state.allows_imports(network))
            throw std::invalid_argument{"this chain was not started as WAX; use a new folder for one that is"};
    } else {
        parts_->extras.slot = slot_of(std::max(wall_time(), first_slot_time));
        initialize(state, {.time = time_of(parts_->extras.slot)}, network);
    }
    for (const auto& [account, json] : parts_->extras.abis) parts_->abis[account] = Abi::parse(json);
}

LocalChain::~LocalChain() = default;

void LocalChain::set_code(Name name, Bytes wasm) {
    State& state = parts_->state;
    try {
        state.admit(wasm, true);
    } catch (const Error& error) {
        throw std::invalid_argument{error.what()};
    }
    Account& account = parts_->ensure_account(name);
    const Digest hash = sha256(wasm);
    if (account.code && account.code->hash == hash) return;
    account.ram_usage += (std::ssize(wasm) - (account.code ? std::ssize(account.code->wasm) : 0)) * ram_per_code_byte;
    ++account.code_sequence;
    state.set_code(account, hash, wasm, parts_->extras.block);
    parts_->entrust({name, active_permission}, name);
}

void LocalChain::set_abi(Name account, std::string_view json) {
    if (json.size() > max_abi_bytes) throw std::invalid_argument{"the ABI is over 20 MiB"};
    parts_->abis[account] = Abi::parse(json);
    parts_->extras.abis[account] = json;
}

PushResult LocalChain::push(const Engine& engine, Name account, Name action, const Json& data,
                            std::span<const PermissionLevel> authorization) {
    State& state = parts_->state;
    std::vector<Name> names{account};
    const Blob payload = parts_->encode(account, action, data, names);
    if (payload.size() > max_string_size) throw std::invalid_argument{"the data is over 20 MiB"};

    Session session{state};
    for (const Name name : names)
        if (name != Name{} && to_string(name).size() <= 12) parts_->ensure_account(name);
    for (const PermissionLevel level : authorization) parts_->entrust(level, account);
    const std::uint32_t block = ++state.edit(parts_->extras.block);
    const BlockSlot slot = state.edit(parts_->extras.slot) =
        std::max(parts_->extras.slot + 1, slot_of(std::max(wall_time(), first_slot_time)));

    Contracts contracts{engine};
    if (const auto& code = state.account(account).code) (void)contracts.get(*code, account);  // Not to be timed.
    TransactionRunner runner{state, contracts};
    runner.actions().block = {.number = block, .slot = slot, .era = Era::savanna, .producers = {0, {{system_account}}}};

    // The block number also keeps two equal actions from being the same transaction.
    const Blob packed_action = to_bytes(Action{account, action, authorization, payload});
    const Blob packed = serialize({.expiration = static_cast<std::uint32_t>(time_of(slot) / one_second + 30),
                                   .ref_block_num = static_cast<std::uint16_t>(block - 1),
                                   .actions = {packed_action, 1}});
    const InputTransaction input{.id = sha256(packed), .packed = packed, .view = parse_transaction(packed)};
    const Rows before = parts_->all_rows();
    ReceiptLog log{.detail = Detail::timing};
    const auto start = std::chrono::steady_clock::now();
    PushResult result{Json::object(), parts_->run(runner, input, log)};
    result.report.add("elapsed_us", microseconds_json(std::chrono::steady_clock::now() - start));
    result.report.add("id", Json::string(to_hex(input.id)))
        .add("actions", parts_->describe(log))
        .add("rows", parts_->changed_rows(before));

    Json failure;
    if (result.error) {
        const Delivery& last = runner.actions().delivery();
        failure = Json::object();
        failure.add("name", Json::string(std::string{result.error->name()}))
            .add("code", Json::number(static_cast<std::uint32_t>(result.error->code())));
        failure.add("message", Json::string(result.error->what()));
        failure.add("action",
                    last.console != nullptr ? parts_->describe(last.receiver, last.action, *last.console) : Json{});
    } else {
        session.keep();
    }
    result.report.add("error", std::move(failure));
    return result;
}

Json LocalChain::rows(Name account, Name scope, Name table) {
    Tables& tables = parts_->state.tables;
    if (parts_->state.find_account(account) == nullptr)
        throw std::invalid_argument{concat("there is no account ", account)};
    Json list = Json::array();
    if (const TableHandle found = tables.find_table({account, scope, table}); found != TableHandle::none) {
        tables.for_each_row(found, Index::primary, [&](const Row& row) {
            list.items.push_back(parts_->decode(account, &Abi::tables, table, row.value));
        });
    } else if (parts_->abis.contains(account) && !parts_->abis.at(account).tables.contains(to_string(table))) {
        throw std::invalid_argument{concat("the ABI of ", account, " has no table ", table)};
    }
    return list;
}

Blob LocalChain::save() const { return save_state(parts_->state, parts_->extras); }

}  // namespace oribi::node
