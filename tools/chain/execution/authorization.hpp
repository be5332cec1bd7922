#pragma once

#include "tools/chain/state/state.hpp"

namespace oribi::chain {

/// What the lack of keys or of a grant for a declared permission throws.
class UnsatisfiedPermission final : public Error {
public:
    UnsatisfiedPermission(PermissionLevel declared, const Credentials& credentials);

    PermissionLevel level;
    std::optional<Name> contract;  ///< The one whose `eosio.code` was offered, if a contract sent the action.
};

/// Judges the permissions that actions declare. Its checks throw `Error`.
class Authorization {
public:
    explicit Authorization(const State& state) : state_{state} {}

    /// Checks that each declared permission is one that may authorize the action, and notes it for `check_satisfied`.
    void declare(const Action& action);

    /// Notes a permission without any check.
    void note(PermissionLevel level) { declared_.try_emplace(level, 0); }

    /// Takes a declared permission as satisfied.
    void excuse(PermissionLevel level) { declared_.erase(level); }
    /// Does so for all that belong to the accounts that `is_excused` picks. False if none does.
    bool excuse(const std::predicate<Name> auto& is_excused) {
        return std::erase_if(declared_, [&](const auto& entry) { return is_excused(entry.first.actor); }) != 0;
    }

    /// Checks that the credentials satisfy all that was declared, and need each of their keys for it.
    void check_satisfied(const Credentials& credentials) const;

    /// Those of the keys that it takes to satisfy all that was declared.
    [[nodiscard]] std::vector<PublicKey> required_keys(const Credentials& available) const;

    /// The same question for one permission.
    [[nodiscard]] bool satisfied(const Credentials& credentials, PermissionLevel level) const;

private:
    /// Nothing if any permission will do.
    [[nodiscard]] std::optional<Name> least_permission(const LinkKey& key) const;
    [[nodiscard]] std::optional<Name> linked_permission(const LinkKey& key) const;
    void require_at_least(PermissionLevel declared, PermissionLevel least) const;
    /// For the actions on permissions, which cannot be linked. Returns the delay that the action waives.
    [[nodiscard]] Time check_native(const Action& action) const;
    [[nodiscard]] Time check_cancellation(const Action& action) const;

    const State& state_;
    std::map<PermissionLevel, Time> declared_;  ///< With the delay that counts as waited for each.
};

/// Checks that a transaction's accounts and permissions exist, and that it has an authorizer.
void check_references(const State& state, const Transaction& transaction);

}  // namespace oribi::chain
