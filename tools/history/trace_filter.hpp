#pragma once

#include <oribi/antelope/transaction.hpp>

#include <algorithm>

namespace oribi::history {

/// Which deliveries the JSON traces keep. An empty list keeps all.
struct TraceFilter {
    std::vector<antelope::Name> accounts;  ///< As the receiver, the contract or an authorizer.
    std::vector<antelope::Name> actions;

    [[nodiscard]] bool empty() const noexcept { return accounts.empty() && actions.empty(); }

    [[nodiscard]] bool keeps(antelope::Name receiver, const antelope::Action& action) const {
        const auto takes_part = [&](antelope::Name account) {
            return account == receiver || account == action.account || action.authorized_by(account);
        };
        return (accounts.empty() || std::ranges::any_of(accounts, takes_part)) &&
               (actions.empty() || std::ranges::count(actions, action.name) != 0);
    }
};

}  // namespace oribi::history
