#pragma once

#include "tools/chain/state/authority.hpp"
#include "tools/chain/state/huge_pages.hpp"
#include "tools/chain/state/key_hash.hpp"
#include "tools/chain/state/network.hpp"
#include "tools/chain/state/permission_index.hpp"
#include "tools/chain/state/shared_blob.hpp"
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
    SharedBlob abi;

    [[nodiscard]] const ResourceLimits& latest_limits() const noexcept {
        return pending_limits ? *pending_limits : limits;
    }
};

struct Permission {
    PermissionLevel level{};
    const Permission* parent = nullptr;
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
    /// How many entries there have ever been, without those that were undone.
    [[nodiscard]] std::uint64_t added() const noexcept { return swept_ + entries_.size(); }
    /// Frees expired entries once there may be many, so some remain in `entries`. It leaves those that came after the
    /// first `committed`, since they may yet be undone.
    void sweep(Time now, std::uint64_t committed);
    [[nodiscard]] std::span<const Entry> entries() const noexcept { return entries_; }

private:
    std::vector<Entry> entries_;
    boost::unordered_flat_set<Digest, KeyHash> ids_;
    std::uint64_t swept_ = 0;
    std::size_t after_sweep_ = 0;
};

/// What takes back one block.
struct BlockUndo {
    Journal::Record journal;
    Tables::Record tables;
    std::uint64_t transactions_added = 0;  ///< As `RecentTransactions` counts them, with the block's.
};

/// What looking up an account that must exist throws.
class MissingAccount final : public Error {
public:
    MissingAccount(ErrorCode code, Name name, std::string_view role = "account")
        : Error{code, concat(role, " '", name, "' does not exist")}, account{name} {}

    Name account;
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
    T& edit(const T& field) {
        // Whoever may write to the state may write to its parts, however they were looked up.
        return journal.edit(const_cast<T&>(field));
    }

    template <class... Subject>
    void modifying(const Subject&... subject) const {
        journal.announce(Change::modifying, subject...);
    }

    [[nodiscard]] const Account* find_account(Name name) const {
        const auto found = account_index_.find(name);
        return found == account_index_.end() ? nullptr : found->second;
    }
    /// Throws `MissingAccount` if there is none.
    [[nodiscard]] const Account& account(Name name, ErrorCode code = ErrorCode::std_exception) const {
        const Account* found = find_account(name);
        if (found == nullptr) [[unlikely]]
            lacks_account(name, code);
        return *found;
    }
    [[nodiscard]] Account& account(Name name, ErrorCode code = ErrorCode::std_exception) {
        return const_cast<Account&>(std::as_const(*this).account(name, code));
    }
    Account& create_account(Name name, BlockSlot created);
    /// In order of creation.
    [[nodiscard]] const auto& accounts() const noexcept { return accounts_; }
    [[nodiscard]] Account& account_at(std::size_t position) { return accounts_.at(position); }

    [[nodiscard]] const Permission* find_permission(PermissionLevel level) const {
        const auto found = permissions_.find(level);
        return found == permissions_.end() ? nullptr : found->second.get();
    }
    /// Fails if there is none.
    [[nodiscard]] const Permission& permission(PermissionLevel level,
                                               ErrorCode code = ErrorCode::permission_query_exception) const {
        const Permission* found = find_permission(level);
        require(found != nullptr,
                level.actor == Name{} || level.permission == Name{} ? ErrorCode::invalid_permission : code,
                "the permission ", level, " does not exist");
        return *found;
    }
    Permission& create_permission(PermissionLevel level, const Permission* parent, Authority authority, Time now);
    void set_authority(const Permission& permission, Authority authority);
    /// Makes room for the two that every account has.
    void reserve_permissions() { permissions_.reserve(2 * accounts_.size()); }
    void remove_permission(const Permission& permission);
    [[nodiscard]] bool has_permission_named(Name name) const;
    /// In no order.
    [[nodiscard]] const auto& permissions() const noexcept { return permissions_; }

    /// Starts to keep the indexes that queries need: `permission_index`, and the tables in order of name. Nothing may
    /// be left to undo.
    void index_for_queries();
    [[nodiscard]] const PermissionIndex& permission_index() const { return permission_index_.value(); }

    void add_link(const LinkKey& key, Name permission);
    void remove_link(const LinkKey& key);

    [[nodiscard]] const Deferred* find_deferred(const Digest& id) const;
    [[nodiscard]] const Deferred* find_deferred(const DeferredKey& key) const;
    const Deferred& add_deferred(Deferred deferred);
    void remove_deferred(const Deferred& deferred);
    [[nodiscard]] const ObjectMap<Digest, Deferred>& deferred() const noexcept { return deferred_by_id_; }
    /// In the order in which they fall due.
    [[nodiscard]] const auto& deferred_by_time() const noexcept { return deferred_by_time_; }

    void owe_ram(Name account, std::uint64_t bytes);

    /// Accounts with the same code share it. Empty code clears.
    void set_code(const Account& account, const Digest& hash, Bytes wasm, std::uint32_t block);
    [[nodiscard]] const ObjectMap<Digest, Code>& codes() const noexcept { return codes_; }

    void activate(const FeatureInfo& feature, std::uint32_t block);
    /// Adds the host functions that a feature brings, or those that need none.
    void allow_imports(std::optional<Feature> gate);
    /// Adds the host functions that only this network has.
    void allow_imports(Network network);
    /// Whether it allows all of those.
    [[nodiscard]] bool allows_imports(Network network) const;

    /// The limits count towards the chain's totals from the end of the block.
    void set_limits(const Account& account, const ResourceLimits& limits);
    /// A node writes to the usage of a transaction's payers before it runs it, and when it bills a hard failure.
    void announce_payers(std::span<const Account* const> payers) const;
    /// Adds the cost to each account, and once to the block.
    void bill(std::span<const Account* const> payers, Cost cost, BlockSlot slot);
    /// Commits the pending limits, moves the virtual limits and records the id for TaPoS.
    void finish_block(std::uint32_t number, BlockSlot slot, const Digest& id);

    /// Takes back the latest block that has not been. No session may be open.
    void undo(BlockUndo block);
    /// Gives up the means to take back the oldest such block, which has this slot.
    void commit(BlockUndo block, BlockSlot slot) noexcept;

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
    Proposals proposals;  ///< Those of this block.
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

    [[noreturn]] static void lacks_account(Name name, ErrorCode code);
    /// These two do nothing without an index.
    void index(const Permission& permission);
    void unindex(const Permission& permission);

    Ordinal next_ordinal_ = 0;
    std::deque<Account, InPool<Account>> accounts_{pool};
    LargeMap<Name, Account*> account_index_;
    LargeMap<PermissionLevel, std::shared_ptr<Permission>> permissions_;
    ObjectMap<Digest, Code> codes_;
    ObjectMap<Digest, Deferred> deferred_by_id_;
    ObjectMap<DeferredKey, Deferred> deferred_by_sender_;
    ObjectMap<std::pair<Time, Ordinal>, Deferred> deferred_by_time_;
    std::vector<const Account*> with_pending_limits_;
    std::optional<PermissionIndex> permission_index_;
};

/// Undoes all changes to the state during its life, unless they are kept. Sessions nest.
class Session {
public:
    explicit Session(State& state);
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session();

    void keep() noexcept { kept_ = true; }
    /// Keeps the changes of an outermost session, which span a block, and returns the means to take them back later.
    [[nodiscard]] BlockUndo keep_reversibly() noexcept;

private:
    State& state_;
    Journal::Mark journal_mark_;
    Tables::Mark tables_mark_;
    bool kept_ = false;
};

}  // namespace oribi::chain
