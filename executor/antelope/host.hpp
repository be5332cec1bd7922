#pragma once

#include "executor/antelope/fail.hpp"
#include "executor/antelope/iterators.hpp"

#include <oribi/antelope/contract.hpp>

namespace oribi::antelope {

class KeyMemo;

/// What host functions work on. It is the context of every run.
struct Host {
    Chain& chain;
    Database& database;
    const Delivery* delivery = nullptr;
    std::array<Iterators, index_kinds> iterators;
    bool touched_tables = false;  ///< Some iterator may have been issued.
    const KeyMemo* known_keys = nullptr;

    [[nodiscard]] Name receiver() const noexcept { return delivery->receiver; }
    [[nodiscard]] const Action& action() const noexcept { return delivery->action; }

    void require_auth(Name actor) const {
        require(action().authorized_by(actor), ErrorCode::missing_auth_exception, "missing authority of ", actor);
    }

    /// Fails if there is no such account.
    [[nodiscard]] AccountInfo account(Name name, ErrorCode code = ErrorCode::std_exception) const {
        const std::optional<AccountInfo> found = chain.account(name);
        require(found.has_value(), code, "the account ", name, " does not exist");
        return *found;
    }
};

}  // namespace oribi::antelope
