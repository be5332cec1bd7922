#include "tools/replay/execution/native_actions.hpp"

#include "tools/replay/execution/action_runner.hpp"
#include "tools/replay/state/genesis.hpp"

namespace oribi::replay {
namespace {

constexpr ErrorCode invalid = ErrorCode::action_validate_exception;
constexpr std::int64_t ram_per_code_byte = 10;

bool is_reserved(Name name) { return to_string(name).starts_with("eosio."); }

bool strictly_ascending(const auto& list, auto key) {
    return std::ranges::adjacent_find(list, std::ranges::greater_equal{}, key) == list.end();
}

void check_form(const Authority& authority) {
    std::uint64_t total = 0;
    const auto add = [&](const auto& list) {
        for (const auto& entry : list) total += entry.weight;
    };
    add(authority.keys);
    add(authority.accounts);
    add(authority.waits);
    require(authority.keys.size() + authority.accounts.size() + authority.waits.size() <= 65536, invalid,
            "an authority has too many entries");
    require(authority.threshold != 0 && authority.threshold <= total, invalid,
            "an authority's threshold is 0 or out of reach");
    require(strictly_ascending(authority.keys, &KeyWeight::key) &&
                strictly_ascending(authority.accounts, &AccountWeight::level) &&
                strictly_ascending(authority.waits, &WaitWeight::seconds),
            invalid, "an authority's entries are out of order or repeated");
    require(authority.waits.empty() || authority.waits.front().seconds != 0, invalid, "an authority has a wait of 0");
}

class NativeActions {
public:
    NativeActions(ActionRunner& runner, const Action& action)
        : runner_{runner}, state_{runner.state()}, action_{action} {}

    void operator()(const NewAccount& data) {
        require_auth(data.creator);
        check_form(data.owner);
        check_form(data.active);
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
        if (!data.code.empty())
            admit(data.code, state_.features, state_.parameters.wasm, runner_.checks() == Checks::produce);
        Account& account = state_.account(data.account);
        const Digest hash = data.code.empty() ? Digest{} : sha256(data.code);
        require(hash != (account.code ? account.code->hash : Digest{}), ErrorCode::set_exact_code, "the code of ",
                data.account, " would not change");
        const std::int64_t growth = std::ssize(data.code) - (account.code ? std::ssize(account.code->wasm) : 0);
        state_.set_code(account, hash, data.code, runner_.block.number);
        ++state_.edit(account.code_sequence);
        state_.edit(account.last_code_update) = now();
        if (growth != 0) runner_.charge_ram(data.account, growth * ram_per_code_byte);
        if (!data.code.empty()) runner_.contracts().prepare(hash, data.code);
    }

    void operator()(const SetAbi& data) {
        require_auth(data.account);
        Account& account = state_.account(data.account);
        const std::int64_t growth = std::ssize(data.abi) - std::ssize(account.abi);
        state_.edit(account.abi).assign(data.abi.begin(), data.abi.end());
        ++state_.edit(account.abi_sequence);
        if (growth != 0) runner_.charge_ram(data.account, growth);
    }

private:
    [[nodiscard]] Time now() const { return runner_.block.time(); }

    void require_auth(Name actor) const {
        require(action_.authorized_by(actor), ErrorCode::missing_auth_exception, actor, " did not authorize ",
                action_.name);
    }

    /// What an authority names must exist.
    void check_references(const Authority& authority) const {
        for (const AccountWeight& entry : authority.accounts) {
            const Name permission = entry.level.permission;
            (void)state_.account(entry.level.actor, invalid);
            // A new account may name its own two permissions before it has them.
            if (permission != owner_permission && permission != active_permission && permission != "eosio.code"_n)
                (void)state_.permission(entry.level, invalid);
        }
        for (const KeyWeight& entry : authority.keys) require_activated(entry.key, state_.features);
    }

    ActionRunner& runner_;
    State& state_;
    const Action& action_;
};

}  // namespace

void run_native_action(ActionRunner& runner, const Action& action) {
    NativeActions apply{runner, action};
    switch (action.name) {
    case "newaccount"_n: return apply(from_bytes<NewAccount>(action.data));
    case "setcode"_n: return apply(from_bytes<SetCode>(action.data));
    case "setabi"_n: return apply(from_bytes<SetAbi>(action.data));
    default: return;
    }
}

}  // namespace oribi::replay
