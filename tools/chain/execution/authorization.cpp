#include "tools/chain/execution/authorization.hpp"

#include "tools/chain/execution/native_actions.hpp"

namespace oribi::chain {
namespace {

constexpr ErrorCode irrelevant = ErrorCode::irrelevant_auth_exception;

bool is_unlinkable(Name action) {
    constexpr std::array names{"updateauth"_n, "deleteauth"_n, "linkauth"_n, "unlinkauth"_n, "canceldelay"_n};
    return std::ranges::find(names, action) != names.end();
}

/// Decides whether credentials satisfy permissions. Contracts can tell which keys it uses, so its order is consensus.
class Evaluator {
public:
    Evaluator(const State& state, const Credentials& credentials)
        : state_{state}, credentials_{credentials}, used_(credentials.keys.size()) {}

    bool satisfies(PermissionLevel level, Time waived_delay = 0) {
        const Config& config = state_.parameters.config;
        const bool waited_longest = credentials_.delay >= config.max_transaction_delay * one_second;
        delay_ = waited_longest ? std::numeric_limits<Time>::max() : std::max(credentials_.delay, waived_delay);
        verdicts_.clear();
        for (const PermissionLevel given : credentials_.permissions) verdicts_[given] = true;
        return holds(level, config.max_authority_depth);
    }

    [[nodiscard]] bool used(std::size_t key) const { return used_[key]; }
    [[nodiscard]] bool used_every_key() const { return std::ranges::find(used_, false) == used_.end(); }

private:
    /// An entry of an authority, by its index in the waits, keys and accounts laid end to end.
    struct Factor {
        std::uint16_t weight;
        std::size_t index;
    };

    bool holds(PermissionLevel level, std::uint32_t depth_left) {
        // A given permission without a name stands for all of its account's.
        for (const PermissionLevel key : {level, PermissionLevel{level.actor, Name{}}})
            if (const auto known = verdicts_.find(key); known != verdicts_.end()) return known->second;
        const Permission* permission = state_.find_permission(level);
        if (permission == nullptr || depth_left == 0) return false;
        bool& verdict = verdicts_[level];  // False meanwhile, which ends a cycle.
        return verdict = holds(permission->authority, depth_left - 1);
    }

    bool holds(const Authority& authority, std::uint32_t depth_left) {
        std::vector<Factor> factors;
        const auto add = [&](const auto& entries) {
            for (const auto& entry : entries) factors.push_back({entry.weight, factors.size()});
        };
        add(authority.waits);
        add(authority.keys);
        add(authority.accounts);
        std::ranges::sort(factors, {}, [](const Factor& factor) { return std::pair{-factor.weight, factor.index}; });

        const std::vector<bool> used_before = used_;
        std::uint64_t total = 0;
        for (const Factor& factor : factors) {
            if (holds(authority, factor.index, depth_left)) total += factor.weight;
            if (total >= authority.threshold) return true;
        }
        used_ = used_before;
        return false;
    }

    bool holds(const Authority& authority, std::size_t index, std::uint32_t depth_left) {
        if (index < authority.waits.size()) return delay_ >= authority.waits[index].seconds * one_second;
        index -= authority.waits.size();
        if (index >= authority.keys.size())
            return holds(authority.accounts[index - authority.keys.size()].level, depth_left);
        const auto key = std::ranges::find(credentials_.keys, authority.keys[index].key);
        if (key == credentials_.keys.end()) return false;
        used_[key - credentials_.keys.begin()] = true;
        return true;
    }

    const State& state_;
    const Credentials& credentials_;
    std::vector<bool> used_;
    std::map<PermissionLevel, bool> verdicts_;
    Time delay_ = 0;
};

PermissionLevel sole_authorizer(const Action& action) {
    require(action.authorization.size() == 1, irrelevant, action.name, " takes exactly one authorizer");
    return action.authorization.front();
}

/// Decodes an action on the permissions of an account, which must be its only authorizer.
template <class Data>
Data by_its_account(const Action& action) {
    auto data = from_bytes<Data>(action.data);
    require(sole_authorizer(action).actor == from_bytes<Name>(action.data), irrelevant, action.name,
            " must be authorized by the account that it changes");
    return data;
}

}  // namespace

UnsatisfiedPermission::UnsatisfiedPermission(PermissionLevel declared, const Credentials& credentials)
    : Error{ErrorCode::unsatisfied_authorization,
            concat("transaction declares authority ", declared, ", but does not have signatures for it")},
      level{declared} {
    for (const PermissionLevel offered : credentials.permissions)
        if (offered.permission == code_permission) contract = Name{offered.actor};
}

void Authorization::declare(const Action& action) {
    const bool native = action.account == system_account && is_unlinkable(action.name);
    const Time waived = native ? check_native(action) : 0;
    for (const PermissionLevel level : action.authorization) {
        if (const auto least = native ? std::nullopt : least_permission({level.actor, action.account, action.name}))
            require_at_least(level, {level.actor, *least});
        Time& delay = declared_.try_emplace(level, waived).first->second;
        delay = std::min(delay, waived);
    }
}

void Authorization::check_satisfied(const Credentials& credentials) const {
    Evaluator evaluator{state_, credentials};
    for (const auto& [level, waived] : declared_)
        if (!evaluator.satisfies(level, waived)) throw UnsatisfiedPermission{level, credentials};
    require(evaluator.used_every_key(), ErrorCode::tx_irrelevant_sig, "the transaction has irrelevant signatures");
}

std::vector<PublicKey> Authorization::required_keys(const Credentials& available) const {
    Evaluator evaluator{state_, available};
    for (const auto& [level, waived] : declared_)
        if (!evaluator.satisfies(level, waived)) throw UnsatisfiedPermission{level, available};
    std::vector<PublicKey> keys;
    for (std::size_t i = 0; i < available.keys.size(); ++i)
        if (evaluator.used(i)) keys.push_back(available.keys[i]);
    return keys;
}

bool Authorization::satisfied(const Credentials& credentials, PermissionLevel level) const {
    Evaluator evaluator{state_, credentials};
    return evaluator.satisfies(level) && evaluator.used_every_key();
}

std::optional<Name> Authorization::linked_permission(const LinkKey& key) const {
    // A link without an action covers the whole contract.
    for (const Name action : {key.action, Name{}})
        if (const auto link = state_.links.find({key.account, key.code, action}); link != state_.links.end())
            return link->second->permission;
    return std::nullopt;
}

std::optional<Name> Authorization::least_permission(const LinkKey& key) const {
    const Name least = linked_permission(key).value_or(active_permission);
    return least == any_permission ? std::nullopt : std::optional{least};
}

void Authorization::require_at_least(PermissionLevel declared, PermissionLevel least) const {
    const Permission* below = &state_.permission(least);
    const Permission* above = &state_.permission(declared);
    while (below != nullptr && below != above) below = below->parent;
    require(below != nullptr, irrelevant, "action declares irrelevant authority ", declared, ", and needs at least ",
            least);
}

Time Authorization::check_native(const Action& action) const {
    std::optional<Name> least;
    if (action.name == "updateauth"_n) {
        const auto data = by_its_account<UpdateAuth>(action);
        require(data.permission != Name{}, ErrorCode::invalid_permission, "a permission needs a name");
        least = state_.find_permission({data.account, data.permission}) != nullptr ? data.permission : data.parent;
    } else if (action.name == "deleteauth"_n) {
        least = by_its_account<PermissionLevel>(action).permission;
    } else if (action.name == "linkauth"_n) {
        const LinkKey key = by_its_account<LinkAuth>(action).key;
        require(!is_unlinkable(key.action) ||
                    (key.code != system_account && state_.features.has(Feature::fix_linkauth_restriction)),
                ErrorCode::action_validate_exception, key.action, " cannot be linked");
        least = least_permission(key);
    } else if (action.name == "unlinkauth"_n) {
        const auto key = by_its_account<LinkKey>(action);
        require(linked_permission(key).has_value(), ErrorCode::transaction_exception, key.action, " is not linked");
        least = least_permission(key);
    } else {
        return check_cancellation(action);
    }
    const PermissionLevel declared = sole_authorizer(action);
    if (least) require_at_least(declared, {declared.actor, *least});
    return 0;
}

Time Authorization::check_cancellation(const Action& action) const {
    const auto data = from_bytes<CancelDelay>(action.data);
    require_at_least(sole_authorizer(action), data.authorizer);
    const Deferred* stored = state_.find_deferred(data.id);
    require(stored != nullptr && stored->sender == Name{}, ErrorCode::tx_not_found,
            "there is no such delayed transaction");
    for (const Action& delayed : parse_transaction(stored->packed).actions)
        if (std::ranges::count(delayed.authorization, data.authorizer) != 0) return stored->due - stored->published;
    fail(ErrorCode::action_validate_exception, data.authorizer, " did not authorize the delayed transaction");
}

void check_references(const State& state, const Transaction& transaction) {
    constexpr ErrorCode code = ErrorCode::transaction_exception;
    const auto require_account = [&](Name name, std::string_view role) {
        if (state.find_account(name) == nullptr) throw MissingAccount{code, name, role};
    };
    for (const Action& action : transaction.context_free_actions) {
        require_account(action.account, "action's code account");
        require(action.authorization.empty(), code, "a context-free action has authorizers");
    }
    bool authorized = false;
    for (const Action& action : transaction.actions) {
        require_account(action.account, "action's code account");
        for (const PermissionLevel level : action.authorization) {
            if (state.find_permission(level) == nullptr && level.actor != Name{})
                require_account(level.actor, "action's authorizing actor");
            (void)state.permission(level, code);
        }
        authorized |= !action.authorization.empty();
    }
    require(authorized, ErrorCode::tx_no_auths, "the transaction has no authorizer");
}

}  // namespace oribi::chain
