#include "tools/devnode/local_chain.hpp"

#include "tools/abi/abi_cache.hpp"
#include "tools/api/table_key.hpp"
#include "tools/api/table_query.hpp"
#include "tools/chain/execution/transaction_runner.hpp"
#include "tools/chain/snapshot/snapshot.hpp"
#include "tools/chain/state/genesis.hpp"
#include "tools/devnode/row_changes.hpp"
#include "tools/devnode/state_file.hpp"

namespace oribi::node {
namespace {

using namespace abi;
using namespace chain;

BlockSlot wall_slot() {
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    return slot_of(std::max<Time>(std::chrono::duration_cast<std::chrono::microseconds>(now).count(), first_slot_time));
}

Json name_json(Name name) { return Json::string(to_string(name)); }

Json microseconds_json(std::chrono::nanoseconds time) { return Json::number((time.count() + 500) / 1000); }

}  // namespace

struct LocalChain::Parts {
    std::unique_ptr<ChainState> whole;
    PushRules rules;
    State& state = whole->state;
    ChainExtras extras;
    std::map<Name, Abi> abis;  ///< From files. They hide those that accounts have stored.
    AbiCache stored_abis;

    void start_from_snapshot() {
        const HeaderState& head = whole->head;
        const Era era = head.next_is_proper() ? Era::savanna : head.savanna ? Era::transition : Era::legacy;
        extras = {whole->block(), head.header().slot, {}, Origin{head.id(), era, head.producers()}};
    }

    void start_anew(Network network) {
        activate_all_features(state);
        extras.slot = rules.time ? slot_of(*rules.time) : wall_slot();
        initialize(state, {.time = time_of(extras.slot)}, network);
    }

    /// A chain from a snapshot stays in the snapshot's time.
    [[nodiscard]] BlockSlot next_slot() const {
        if (!rules.time) return std::max(extras.slot + 1, extras.origin ? 0 : wall_slot());
        if (slot_of(*rules.time) < extras.slot) {
            const Json last = Abi{}.decode("block_timestamp_type", to_bytes(extras.slot));
            throw std::invalid_argument{"the time is before that of the chain's last block, " + last.text};
        }
        return slot_of(*rules.time);
    }

    [[nodiscard]] PendingBlock pending_block() const {
        const Origin origin = extras.origin.value_or(Origin{.producers = {0, {{system_account}}}});
        return {.number = extras.block,
                .slot = extras.slot,
                .era = origin.era,
                .producers = origin.producers,
                .latest_schedule = origin.producers};
    }

    const Abi& abi_of(Name account) {
        const auto found = abis.find(account);
        return found != abis.end() ? found->second : stored_abis.of(account);
    }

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

    /// Lets a permission authorize the contract's actions, and unless strict, lets the contract send actions with it.
    void entrust(PermissionLevel level, Name contract) {
        Account& account = ensure_account(level.actor);
        const bool is_new = state.find_permission(level) == nullptr;
        Permission& permission = ensure_permission(level, &state.permission({level.actor, active_permission}));
        if (is_new && !state.links.contains({level.actor, contract})) {
            state.add_link({level.actor, contract}, any_permission);
            state.edit(account.ram_usage) += link_bytes;
        }
        if (rules.strict) return;
        Authority& authority = state.edit(permission.authority);
        const PermissionLevel code{contract, code_permission};
        const auto place = std::ranges::lower_bound(authority.accounts, code, {}, &AccountWeight::level);
        if (place != authority.accounts.end() && place->level == code) return;
        const std::int64_t before = permission_bytes(authority);
        const auto weight = static_cast<std::uint16_t>(std::min<std::uint32_t>(authority.threshold, UINT16_MAX));
        authority.accounts.insert(place, {code, weight});
        state.edit(account.ram_usage) += permission_bytes(authority) - before;
    }

    Blob encode(Name account, Name action, const Json& data, std::vector<Name>& names,
                std::vector<std::string>& skipped) {
        if (data.kind == Json::Kind::string) {
            Blob bytes(data.text.size() / 2);
            if (!parse_hex(data.text, bytes))
                throw std::invalid_argument{"the data is no JSON array or object, no file and no hex"};
            return bytes;
        }
        const Abi& abi = abi_of(account);
        if (abi.actions.empty() && !abis.contains(account))
            throw std::invalid_argument{concat(account, " has no ABI; name one with --abi, or give the data in hex")};
        std::string known;
        for (const auto& [name, type] : abi.actions) {
            if (name == to_string(action)) return abi.encode(type, data, name, names, &skipped);
            known += ' ' + name;
        }
        throw std::invalid_argument{concat("the ABI has no action ", action, "; it has:", known)};
    }

    /// Falls back on hex.
    Json decode(Name account, Abi::Section section, Name name, Bytes bytes) {
        return abi_of(account).decode(section, name, bytes);
    }

    [[nodiscard]] Json describe(Name receiver, const Action& action, const std::string& console) {
        Json json = Json::object();
        json.add("receiver", name_json(receiver))
            .add("account", name_json(action.account))
            .add("name", name_json(action.name));
        json.add("data", decode(action.account, &Abi::actions, action.name, action.data))
            .add("console", Json::string(console));
        return json;
    }

    [[nodiscard]] Json describe(const ReceiptLog& log) {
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

    /// An account that a contract notifies is only known to be missing once the action fails, so it is tried again. So
    /// is one whose time may have gone on waiting for the compiler.
    std::optional<Error> run(TransactionRunner& runner, const InputTransaction& input, ReceiptLog& log) {
        constexpr int most_attempts = 100;
        const Contracts& contracts = runner.actions().contracts();
        for (int attempt = 1;; ++attempt) {
            const std::size_t loaded = contracts.size();
            log.clear();
            runner.actions().deadline = std::chrono::steady_clock::now() + rules.timeout;
            try {
                Session session{state};
                runner.apply(input, {}, Checks::produce, log);
                session.keep();
                return std::nullopt;
            } catch (const Error& error) {
                const Name receiver = runner.actions().delivery().receiver;
                const bool missing = !rules.strict && receiver != Name{} && state.find_account(receiver) == nullptr;
                const bool waited = error.code() == ErrorCode::deadline_exception && contracts.size() != loaded &&
                                    contracts.engine().strategy() == Strategy::aot;
                if (!(missing || waited) || attempt == most_attempts) return error;
                if (missing) ensure_account(receiver);
            }
        }
    }
};

LocalChain::LocalChain(const ChainSource& source, const PushRules& rules)
    : parts_{new Parts{
          source.snapshot && !source.saved ? load_snapshot(*source.snapshot) : std::make_unique<ChainState>(), rules}} {
    State& state = parts_->state;
    if (source.saved) {
        parts_->extras = load_state(*source.saved, state);
        const std::optional<Origin>& origin = parts_->extras.origin;
        if (source.snapshot && (!origin || origin->block_id != load_snapshot(*source.snapshot)->head.id()))
            throw std::invalid_argument{
                "this chain was not started from that snapshot; use a new folder for one that is"};
    } else if (source.snapshot) {
        parts_->start_from_snapshot();
    } else {
        parts_->start_anew(source.network);
    }
    if (!state.allows_imports(source.network))
        throw std::invalid_argument{"this chain was not started as WAX; use a new folder for one that is"};
    for (const auto& [account, content] : parts_->extras.abis) parts_->abis[account] = Abi::parse(content);
    for (const Account& account : state.accounts()) parts_->stored_abis.set(account.name, account.abi);
}

LocalChain::~LocalChain() = default;

bool LocalChain::has_account(Name account) const { return parts_->state.find_account(account) != nullptr; }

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

void LocalChain::set_abi(Name account, std::string_view content) {
    if (content.size() > max_abi_bytes) throw std::invalid_argument{"the ABI is over 20 MiB"};
    parts_->abis[account] = Abi::parse(content);
    parts_->extras.abis[account] = content;
}

PushResult LocalChain::push(const Engine& engine, Name account, Name action, const Json& data,
                            std::span<const PermissionLevel> authorization) {
    State& state = parts_->state;
    PushResult result{Json::object()};
    std::vector<Name> names;
    const Blob payload = parts_->encode(account, action, data, names, result.skipped_keys);
    if (payload.size() > antelope::max_string_size) throw std::invalid_argument{"the data is over 20 MiB"};

    Session session{state};
    parts_->ensure_account(account);
    for (const Name name : names)
        if (!parts_->rules.strict && name != Name{} && to_string(name).size() <= 12) parts_->ensure_account(name);
    for (const PermissionLevel level : authorization) parts_->entrust(level, account);
    const std::uint32_t block = ++state.edit(parts_->extras.block);
    const BlockSlot slot = state.edit(parts_->extras.slot) = parts_->next_slot();

    Contracts contracts{engine};
    if (const auto& code = state.account(account).code) (void)contracts.get(*code, account);  // Not to be timed.
    TransactionRunner runner{state, contracts};
    runner.actions().block = parts_->pending_block();

    // The block number also keeps two equal actions from being the same transaction.
    const Blob packed_action = to_bytes(Action{account, action, authorization, payload});
    const Blob packed = serialize({.expiration = static_cast<std::uint32_t>(time_of(slot) / one_second + 30),
                                   .ref_block_num = static_cast<std::uint16_t>(block - 1),
                                   .actions = {packed_action, 1}});
    const InputTransaction input{.id = sha256(packed), .packed = packed, .view = parse_transaction(packed)};
    const RowChanges changes{state};
    ReceiptLog log{.detail = Detail::timing};
    std::chrono::nanoseconds elapsed{};
    for (std::uint32_t left = parts_->rules.runs; left != 0 && !result.error; --left) {
        Session one_run{state};
        const auto start = std::chrono::steady_clock::now();
        result.error = parts_->run(runner, input, log);
        elapsed = std::chrono::steady_clock::now() - start;
        if (left == 1) one_run.keep();
    }
    result.report.add("elapsed_us", microseconds_json(elapsed));
    result.report.add("id", Json::string(to_hex(input.id)))
        .add("actions", parts_->describe(log))
        .add("rows", rows_json(changes.list(), [&](Name code) -> const Abi& { return parts_->abi_of(code); }));

    Json failure;
    if (result.error) {
        const antelope::Delivery& last = runner.actions().delivery();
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

Json LocalChain::rows(const Json& request) {
    const TableName name{require_name(request["code"].text), parse_scope(request["scope"].text),
                         require_name(request["table"].text)};
    if (!has_account(name.code)) throw std::invalid_argument{concat("there is no account ", name.code)};
    const Abi& abi = parts_->abi_of(name.code);
    const bool has_abi = parts_->abis.contains(name.code) || !abi.tables.empty();
    if (has_abi && !abi.tables.contains(to_string(name.table)) &&
        parts_->state.tables.find_table(name) == TableHandle::none)
        throw std::invalid_argument{concat("the ABI of ", name.code, " has no table ", name.table)};

    // A node refuses a table or a row that the ABI does not describe, so it is asked for the bytes.
    Json reply = get_table_rows(parts_->state, Abi{.tables = {{to_string(name.table), ""}}}, request);
    for (Json& row : reply.items.front().items) {
        Blob bytes(row.text.size() / 2);
        if (parse_hex(row.text, bytes)) row = abi.decode(&Abi::tables, name.table, bytes);
    }
    return reply;
}

Blob LocalChain::save() const { return save_state(parts_->state, parts_->extras); }

}  // namespace oribi::node
