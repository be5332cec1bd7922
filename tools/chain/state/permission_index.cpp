#include "tools/chain/state/permission_index.hpp"

#include "tools/chain/state/state.hpp"

#include <absl/container/btree_set.h>

namespace oribi::chain {
namespace {

/// Permissions under 64 bits of what they are found by.
using PermissionTree = absl::btree_set<std::pair<std::uint64_t, const Permission*>>;

std::uint64_t bits_of(Name name) { return static_cast<std::uint64_t>(name); }
/// A hash keeps an attacker from filing many keys under the bits of somebody else's.
std::uint64_t bits_of(const PublicKey& key) { return from_bytes<std::uint64_t>(hash_of(key)); }

PermissionIndex::Found all_under(const PermissionTree& tree, std::uint64_t bits) {
    PermissionIndex::Found found;
    for (auto entry = tree.lower_bound({bits, nullptr}); entry != tree.end() && entry->first == bits; ++entry)
        found.push_back(entry->second);
    return found;
}

}  // namespace

struct PermissionIndex::Trees {
    PermissionTree by_owner;
    PermissionTree by_key;
    PermissionTree by_authorizer;

    void for_each_entry(const Permission& permission, const auto& visit) {
        visit(by_owner, bits_of(permission.level.actor));
        for (const KeyWeight& entry : permission.authority.keys) visit(by_key, bits_of(entry.key));
        for (const AccountWeight& entry : permission.authority.accounts)
            visit(by_authorizer, bits_of(entry.level.actor));
    }
};

PermissionIndex::PermissionIndex() : trees_{std::make_unique<Trees>()} {}
PermissionIndex::~PermissionIndex() = default;

void PermissionIndex::add(const Permission& permission) {
    trees_->for_each_entry(permission,
                           [&](PermissionTree& tree, std::uint64_t bits) { tree.insert({bits, &permission}); });
}

void PermissionIndex::remove(const Permission& permission) {
    trees_->for_each_entry(permission,
                           [&](PermissionTree& tree, std::uint64_t bits) { tree.erase({bits, &permission}); });
}

PermissionIndex::Found PermissionIndex::of_account(Name account) const {
    Found found = all_under(trees_->by_owner, bits_of(account));
    std::ranges::sort(found, {}, &Permission::level);
    return found;
}

PermissionIndex::Found PermissionIndex::with_key(const PublicKey& key) const {
    Found found = all_under(trees_->by_key, bits_of(key));
    std::erase_if(found, [&](const Permission* one) {
        return std::ranges::count(one->authority.keys, key, &KeyWeight::key) == 0;
    });
    return found;
}

PermissionIndex::Found PermissionIndex::with_account(Name account) const {
    return all_under(trees_->by_authorizer, bits_of(account));
}

}  // namespace oribi::chain
