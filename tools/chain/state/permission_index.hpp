#pragma once

#include "tools/chain/types.hpp"

namespace oribi::chain {

struct Permission;

/// Finds permissions by their account and by who is in their authority, in time that grows with the logarithm of their
/// number. Only a node that answers queries has one.
class PermissionIndex {
public:
    using Found = std::vector<const Permission*>;

    PermissionIndex();
    ~PermissionIndex();

    /// A permission must be removed before its authority changes, and added again afterwards.
    void add(const Permission& permission);
    void remove(const Permission& permission);

    /// In order of name.
    [[nodiscard]] Found of_account(Name account) const;
    /// Those whose authority has this key, in no order.
    [[nodiscard]] Found with_key(const PublicKey& key) const;
    /// Those whose authority names some permission of this account, in no order.
    [[nodiscard]] Found with_account(Name account) const;

private:
    struct Trees;
    std::unique_ptr<Trees> trees_;
};

}  // namespace oribi::chain
