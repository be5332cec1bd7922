#include "tools/chain/execution/native_actions.hpp"

#include "tools/chain/execution/deferred.hpp"
#include "tools/chain/state/genesis.hpp"

namespace oribi::chain {
namespace {

constexpr ErrorCode invalid = ErrorCode::action_validate_exception;

bool is_reserved(Name name) { return to_string(name).starts_with("eosio."); }

bool strictly_ascending(const auto& list, auto key) {
    return std::ranges::adjacent_find(list, std::ranges::greater_equal{}, key) == list.end();
}

/// `which` names the authority in the words that test suites look for.
void check_authority_form(const Authority& authority, std::string_view which) {
    std::uint64_t total = 0;
    const auto add = [&](const auto& list) {
        for (const auto& entry : list) total += entry.weight;
    };
    add(authority.keys);
    add(authority.accounts);
    add(authority.waits);
    require(authority.keys.size() + authority.accounts.size() + authority.waits.size() <= 65536, invalid, "Invalid ",
            which, ": it has too many entries");
    require(authority.threshold != 0 && authority.threshold <= total, invalid, "Invalid ", which,
            ": its threshold is 0 or out of reach");
    require(strictly_ascending(authority.keys, &KeyWeight::key) &&
                strictly_ascending(authority.accounts, &AccountWeight::level) &&
                strictly_ascending(authority.waits, &WaitWeight::seconds),
            invalid, "Invalid ", which, ": its entries are out of order or repeated");
    require(authority.waits.empty() || authority.waits.front().seconds != 0, invalid, "Invalid ", which,
            ": it has a wait of 0");
}

class NativeActions {
public:
    NativeActions(ActionRunner& runner, const Action& action)
        : runner_{runner}, state_{runner.writable(invalid)}, action_{action} {}

    void operator()(const NewAccount& data) {
        require_auth(data.creator);
        check_authority_form(data.owner, "owner authority");
        check_authority_form(data.active, "active authority");
        require(data.name != Name{} && to_string(data.name).size() <= 12, invalid,
                "an account name has 1 to 12 characters");
        require(state_.account(data.creator).privileged || !is_reserved(data.name), invalid,
                "only a privileged account can create ", data.name);
        state_.create_account(data.name, runner_.block.slot);
        check_references(data.owner);
        check_references(data.active);
        Permission& owner = state_.create_permission({data.name, owner_permission}, nullptr, data.owner, now());
        state_.create_permission({data.name, active_permission}, &owner, data.active, now());
        runner_.charge_ram(data.name, account_bytes + permission_bytes(data.owner) + permission_bytes(data.active));
    }

    void operator()(const SetCode& data) {
        require_auth(data.account);
        require(data.vm_type == 0, ErrorCode::invalid_contract_vm_type, "the VM type must be 0");
        require(data.vm_version == 0, ErrorCode::invalid_contract_vm_version, "the VM version must be 0");
        const Digest hash =
            data.code.empty() ? Digest{} : runner_.contracts().admit(data.code, state_, runner_.checks().producing);
        Account& account = state_.account(data.account);
        require(hash != (account.code ? account.code->hash : Digest{}), ErrorCode::set_exact_code,
                "contract is already ", data.code.empty() ? "cleared" : "running this version of code", " on ",
                data.account);
        if (const std::int64_t growth = change_code(state_, account, hash, data.code, runner_.block); growth != 0)
            runner_.charge_ram(data.account, growth);
    }

    void operator()(const SetAbi& data) {
        require_auth(data.account);
        if (const std::int64_t growth = change_abi(state_, state_.account(data.account), data.abi); growth != 0)
            runner_.charge_ram(data.account, growth);
    }

    void operator()(const UpdateAuth& data) {
        require_auth(data.account);
        require(data.permission != Name{} && !is_reserved(data.permission), invalid, "a permission cannot be named ",
                data.permission);
        require(data.permission != data.parent, invalid, "a permission cannot be its own parent");
        (void)state_.account(data.account);
        check_authority_form(data.authority, "authority");
        require((data.permission == owner_permission) == (data.parent == Name{}) &&
                    (data.permission != active_permission || data.parent == owner_permission),
                invalid, "only owner has no parent, and the parent of active is owner");
        require(data.authority.waits.empty() ||
                    data.authority.waits.back().seconds <= state_.parameters.config.max_transaction_delay,
                invalid, "an authority waits longer than a transaction can");
        check_references(data.authority);

        const Permission* parent = data.parent == Name{} ? nullptr : &state_.permission({data.account, data.parent});
        std::int64_t growth = permission_bytes(data.authority);
        if (const Permission* existing = state_.find_permission({data.account, data.permission})) {
            require(existing->parent == parent, invalid, "a permission cannot change its parent");
            growth -= permission_bytes(existing->authority);
            state_.set_authority(*existing, data.authority);
            state_.edit(existing->last_updated) = now();
        } else {
            state_.create_permission({data.account, data.permission}, parent, data.authority, now());
        }
        runner_.charge_ram(data.account, growth);
    }

    void delete_permission(PermissionLevel level) {
        require_auth(level.actor);
        require(level.permission != owner_permission && level.permission != active_permission, invalid, level,
                " cannot be deleted");
        const auto& links = state_.links;
        for (auto link = links.lower_bound({level.actor}); link != links.end() && link->first.account == level.actor;
             ++link)
            require(link->second->permission != level.permission, invalid, level, " is still linked to an action");
        const Permission& permission = state_.permission(level);
        require(permission.children == 0, invalid, level, " still has children");
        runner_.charge_ram(level.actor, -permission_bytes(permission.authority));
        state_.remove_permission(permission);
    }

    void operator()(const LinkAuth& data) {
        const Name account = data.key.account;
        require(data.permission != Name{}, invalid, "a link needs a permission");
        require_auth(account);
        (void)state_.account(account, ErrorCode::account_query_exception);
        (void)state_.account(data.key.code, ErrorCode::account_query_exception);
        // At first it was enough that some account had a permission of that name.
        require(data.permission == any_permission || state_.find_permission({account, data.permission}) != nullptr ||
                    (!state_.features.has(Feature::only_link_to_existing_permission) &&
                     state_.has_permission_named(data.permission)),
                ErrorCode::permission_query_exception, account, " has no permission ", data.permission);
        if (const auto link = state_.links.find(data.key); link != state_.links.end()) {
            require(link->second->permission != data.permission, invalid, "the link's new requirement is same as old");
            state_.modifying(*link->second);
            state_.edit(link->second->permission) = data.permission;
        } else {
            state_.add_link(data.key, data.permission);
            runner_.charge_ram(account, link_bytes);
        }
    }

    void unlink(const LinkKey& key) {
        require_auth(key.account);
        require(state_.links.contains(key), invalid, "there is no such link");
        runner_.charge_ram(key.account, -link_bytes);
        state_.remove_link(key);
    }

    void operator()(const CancelDelay& data) {
        require_auth(data.authorizer.actor);
        if (!state_.features.has(Feature::disable_deferred_trxs_stage_1)) cancel(runner_, key_of_delayed(data.id));
    }

private:
    [[nodiscard]] Time now() const { return runner_.block.time(); }

    void require_auth(Name actor) const {
        require(action_.authorized_by(actor), ErrorCode::missing_auth_exception, "missing authority of ", actor);
    }

    /// What an authority names must exist.
    void check_references(const Authority& authority) const {
        for (const AccountWeight& entry : authority.accounts) {
            const Name permission = entry.level.permission;
            (void)state_.account(entry.level.actor, invalid);
            // A new account may name its own two permissions before it has them.
            if (permission != owner_permission && permission != active_permission && permission != code_permission)
                (void)state_.permission(entry.level, invalid);
        }
        for (const KeyWeight& entry : authority.keys) require_activated(entry.key, state_.features);
    }

    ActionRunner& runner_;
    State& state_;
    const Action& action_;
};

}  // namespace

std::int64_t change_code(State& state, const Account& account, const Digest& hash, Bytes code,
                         const PendingBlock& block) {
    const std::int64_t growth = std::ssize(code) - (account.code ? std::ssize(account.code->wasm) : 0);
    state.set_code(account, hash, code, block.number);
    ++state.edit(account.code_sequence);
    state.edit(account.last_code_update) = block.time();
    return growth * ram_per_code_byte;
}

std::int64_t change_abi(State& state, const Account& account, Bytes abi) {
    const std::int64_t growth = std::ssize(abi) - std::ssize(account.abi.bytes());
    state.modifying(account, AccountPart::abi);
    state.modifying(account, AccountPart::metadata);
    state.edit(account.abi) = SharedBlob{abi};
    ++state.edit(account.abi_sequence);
    return growth;
}

void run_native_action(ActionRunner& runner, const Action& action) {
    // Making one fails in a read-only transaction, which may still send other actions to eosio.
    const auto native = [&] { return NativeActions{runner, action}; };
    switch (action.name) {
    case "newaccount"_n: return native()(from_bytes<NewAccount>(action.data));
    case "setcode"_n: return native()(from_bytes<SetCode>(action.data));
    case "setabi"_n: return native()(from_bytes<SetAbi>(action.data));
    case "updateauth"_n: return native()(from_bytes<UpdateAuth>(action.data));
    case "deleteauth"_n: return native().delete_permission(from_bytes<PermissionLevel>(action.data));
    case "linkauth"_n: return native()(from_bytes<LinkAuth>(action.data));
    case "unlinkauth"_n: return native().unlink(from_bytes<LinkKey>(action.data));
    case "canceldelay"_n: return native()(from_bytes<CancelDelay>(action.data));
    default: return;
    }
}

}  // namespace oribi::chain
