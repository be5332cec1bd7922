#pragma once

#include "tools/chain/state/authority.hpp"
#include "tools/chain/state/huge_pages.hpp"
#include "tools/chain/state/key_hash.hpp"
#include "tools/chain/state/network.hpp"
#include "tools/chain/state/tables.hpp"
#include "tools/chain/state/usage.hpp"

#include <boost/sort/pdqsort/pdqsort.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include <deque>

namespace oribi::chain {

/// Rises with each object that is created. Snapshots list objects in this order.
using Ordinal = std::uint64_t;

struct Code {
    Digest hash{};
    Blob wasm;
    std::uint64_t references = 0;
    std::uint32_t first_block = 0;
    Ordinal ordinal = 0;
};

struct Account {
    // What every delivery needs comes first.
    Name name{};
    std::uint64_t recv_sequence = 0;
    std::uint64_t auth_sequence = 0;
    std::uint64_t code_sequence = 0;
    std::uint64_t abi_sequence = 0;
    std::shared_ptr<Code> code;
    bool privileged = false;

    BlockSlot created = 0;
    std::uint64_t ram_usage = 0;
    Accumulator net_usage;
    Accumulator cpu_usage;
    ResourceLimits limits;
    std::optional<ResourceLimits> pending_limits;  ///< Set in this block.
    Time last_code_update = 0;
    Blob abi;

    [[nodiscard]] const ResourceLimits& latest_limits() const noexcept {
        return pending_limits ? *pending_limits : limits;
    }
};

struct Permission {
    PermissionLevel level{};
    Permission* parent = nullptr;
    Time last_updated = 0;
    Time last_used = 0;
    Authority authority;
    std::uint32_t children = 0;
    Ordinal ordinal = 0;

    [[nodiscard]] Name parent_name() const noexcept { return parent != nullptr ? parent->level.permission : Name{}; }
};

struct LinkKey {
    Name account{};
    Name code{};
    Name action{};

    friend auto operator<=>(const LinkKey&, const LinkKey&) = default;
};

/// The least permission that may authorize an action.
struct Link {
    LinkKey key;
    Name permission{};
    Ordinal ordinal = 0;
};

/// A sender and its id for the transaction.
using DeferredKey = std::pair<Name, Uint128>;

struct Deferred {
    Digest id{};
    Name sender{};  ///< None for a delayed input transaction.
    Uint128 sender_id = 0;
    Name payer{};
    Time due = 0;
    Time expires = 0;
    Time published = 0;
    Blob packed;
    Ordinal ordinal = 0;
};

struct RamOwed {
    std::uint64_t bytes = 0;
    Ordinal ordinal = 0;
};

/// A schedule that waits for its block to become irreversible. Savanna keeps its own in the headers.
struct ProposedSchedule {
    std::optional<std::uint32_t> block;
    Schedule schedule;
};

template <class Key, class T>
using ObjectMap = std::map<Key, std::shared_ptr<T>>;

/// Pointers to the entries of a map of objects.
template <class Map>
[[nodiscard]] std::vector<const typename Map::value_type*> in_creation_order(const Map& map) {
    // The ordinals are copied, since a look at an object for each comparison would miss the cache.
    std::vector<std::pair<Ordinal, const typename Map::value_type*>> sorted;
    sorted.reserve(map.size());
    for (const auto& entry : map) sorted.emplace_back(entry.second->ordinal, &entry);
    boost::sort::pdqsort_branchless(sorted.begin(), sorted.end(),
                                    [](const auto& a, const auto& b) { return a.first < b.first; });
    std::vector<const typename Map::value_type*> entries;
    entries.reserve(sorted.size());
    for (const auto& pair : sorted) entries.push_back(pair.second);
    return entries;
}

struct Activation {
    Digest digest{};
    std::uint32_t block = 0;
};

/// The ids of the input transactions that have not expired, in order of arrival.
class RecentTransactions {
public:
    struct Entry {
        std::uint32_t expiration = 0;
        Digest id{};

        [[nodiscard]] bool expired(Time now) const noexcept { return expiration * one_second < now; }
    };

    /// False if the id is known.
    bool add(const Entry& entry, Journal& journal);
    /// Frees expired entries once there may be many, so some remain in `entries`. No session may be open.
    void sweep(Time now);
    [[nodiscard]] std::span<const Entry> entries() const noexcept { return entries_; }

private:
    std::vector<Entry> entries_;
    boost::unordered_flat_set<Digest, KeyHash> ids_;
    std::size_t after_sweep_ = 0;
};

/// Everything that actions can change. Its methods can be undone, and are announced. To change a field, tell
/// `modifying` of its object and pass it through `edit`.
class State {
public:
    static constexpr std::size_t block_id_slots = 65536;

    /// With a folder, accounts, permissions, tables and rows are in a file there.
    explicit State(std::filesystem::path folder = {}) : pool{std::move(folder)} {}
    State(const State&) = delete;
    State& operator=(const State&) = delete;

    template <class T>
    T& edit(T& field) {
        return journal.edit(field);
    }

    template <class... Subject>
    void modifying(const Subject&... subject) const {
        journal.announce(Change::modifying, subject...);
    }

    [[nodiscard]] Account* find_account(Name name) const {
        const auto found = account_index_.find(name);
        return found == account_index_.end() ? nullptr : found->second;
    }
    /// Fails if there is none.
    [[nodiscard]] Account& account(Name name, ErrorCode code = ErrorCode::std_exception) const {
        Account* found = find_account(name);
        require(found != nullptr, code, "the account ", name, " does not exist");
        return *found;
    }
    Account& create_account(Name name, BlockSlot created);
    /// In order of creation.
    [[nodiscard]] const auto& accounts() const noexcept { return accounts_; }
    [[nodiscard]] Account& account_at(std::size_t position) { return accounts_.at(position); }

    [[nodiscard]] Permission* find_permission(PermissionLevel level) const {
        const auto found = permissions_.find(level);
        return found == permissions_.end() ? nullptr : found->second.get();
    }
    /// Fails if there is none.
    [[nodiscard]] Permission& permission(PermissionLevel level,
                                         ErrorCode code = ErrorCode::permission_query_exception) const {
        Permission* found = find_permission(level);
        require(found != nullptr,
                level.actor == Name{} || level.permission == Name{} ? ErrorCode::invalid_permission : code,
                "the permission ", level, " does not exist");
        return *found;
    }
    Permission& create_permission(PermissionLevel level, Permission* parent, Authority authority, Time now);
    /// Makes room for the two that every account has.
    void reserve_permissions() { permissions_.reserve(2 * accounts_.size()); }
    void remove_permission(const Permission& permission);
    [[nodiscard]] bool has_permission_named(Name name) const;
    /// In no order.
    [[nodiscard]] const auto& permissions() const noexcept { return permissions_; }

    void add_link(const LinkKey& key, Name permission);
    void remove_link(const LinkKey& key);

    [[nodiscard]] const Deferred* find_deferred(const Digest& id) const;
    [[nodiscard]] const Deferred* find_deferred(const DeferredKey& key) const;
    const Deferred& add_deferred(Deferred deferred);
    void remove_deferred(const Deferred& deferred);
    [[nodiscard]] const ObjectMap<Digest, Deferred>& deferred() const noexcept { return deferred_by_id_; }

    void owe_ram(Name account, std::uint64_t bytes);

    /// Accounts with the same code share it. Empty code clears.
    void set_code(Account& account, const Digest& hash, Bytes wasm, std::uint32_t block);
    [[nodiscard]] const ObjectMap<Digest, Code>& codes() const noexcept { return codes_; }

    void activate(const FeatureInfo& feature, std::uint32_t block);
    /// Adds the host functions that a feature brings, or those that need none.
    void allow_imports(std::optional<Feature> gate);
    /// Adds the host functions that only this network has.
    void allow_imports(Network network);
    /// Whether it allows all of those.
    [[nodiscard]] bool allows_imports(Network network) const;
    /// The checks of `setcode`. Throws `Error`.
    void admit(Bytes wasm, bool producing) const;

    /// The limits count towards the chain's totals from the end of the block.
    void set_limits(Account& account, const ResourceLimits& limits);
    /// A node writes to the usage of a transaction's payers before it runs it, and when it bills a hard failure.
    void announce_payers(std::span<Account* const> payers) const;
    /// Adds the cost to each account, and once to the block.
    void bill(std::span<Account* const> payers, Cost cost, BlockSlot slot);
    /// Commits the pending limits, moves the virtual limits and records the id for TaPoS.
    void finish_block(std::uint32_t number, BlockSlot slot, const Digest& id);

    Pool pool;
    Journal journal;
    Tables tables{journal, pool};
    Digest chain_id{};
    Parameters parameters;
    FeatureSet features;
    std::vector<Activation> activations;
    std::vector<Digest> preactivated;
    std::vector<std::string> whitelist;  ///< The imports that `setcode` allows, in order.
    std::uint32_t key_types = 2;         ///< It follows from the features, but a snapshot states it.
    ProposedSchedule proposal;
    bool finalizers_proposed = false;  ///< In this block.
    ObjectMap<LinkKey, Link> links;
    ObjectMap<Name, RamOwed> ram_owed;  ///< For deferred transactions that were replaced without a refund.
    std::uint64_t global_sequence = 0;
    RecentTransactions recent_transactions;
    std::vector<Digest> block_ids = std::vector<Digest>(block_id_slots);
    ChainUsage usage;
    UsageConfig usage_config = UsageConfig::of({});

private:
    template <class Key, class T>
    using LargeMap = boost::unordered_flat_map<Key, T, KeyHash, std::equal_to<>, HugePages<std::pair<const Key, T>>>;

    Ordinal next_ordinal_ = 0;
    std::deque<Account, InPool<Account>> accounts_{pool};
    LargeMap<Name, Account*> account_index_;
    LargeMap<PermissionLevel, std::shared_ptr<Permission>> permissions_;
    ObjectMap<Digest, Code> codes_;
    ObjectMap<Digest, Deferred> deferred_by_id_;
    ObjectMap<DeferredKey, Deferred> deferred_by_sender_;
    std::vector<Account*> with_pending_limits_;
};

/// Undoes all changes to the state during its life, unless they are kept. Sessions nest.
class Session {
public:
    explicit Session(State& state) noexcept
        : state_{state}, journal_mark_{state.journal.begin()}, tables_mark_{state.tables.mark()} {}
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session();

    void keep() noexcept { kept_ = true; }

private:
    State& state_;
    Journal::Mark journal_mark_;
    Tables::Mark tables_mark_;
    bool kept_ = false;
};

}  // namespace oribi::chain
