#include "tools/chain/state/state.hpp"

#include <boost/container/small_vector.hpp>
#include <oribi/antelope/contract.hpp>

namespace oribi::chain {
namespace {

auto* find_object(const auto& map, const auto& key) {
    const auto found = map.find(key);
    return found == map.end() ? nullptr : found->second.get();
}

std::span<const antelope::HostFunctionInfo> own_functions(Network network) {
    return network == Network::wax ? antelope::wax_host_functions() : std::span<const antelope::HostFunctionInfo>{};
}

}  // namespace

bool RecentTransactions::add(const Entry& entry, Journal& journal) {
    if (!ids_.insert(entry.id).second) return false;
    entries_.push_back(entry);
    journal.on_undo([this] {
        ids_.erase(entries_.back().id);
        entries_.pop_back();
    });
    return true;
}

void RecentTransactions::sweep(Time now, std::uint64_t committed) {
    if (entries_.size() < 2 * after_sweep_ + 1024) return;
    const auto end = entries_.end() - static_cast<std::ptrdiff_t>(added() - committed);
    const auto kept_end = std::remove_if(
        entries_.begin(), end, [&](const Entry& entry) { return entry.expired(now) && ids_.erase(entry.id) != 0; });
    swept_ += end - kept_end;
    entries_.erase(kept_end, end);
    after_sweep_ = entries_.size();
}

void State::lacks_account(Name name, ErrorCode code) { throw MissingAccount{code, name}; }

Account& State::create_account(Name name, BlockSlot created) {
    require(find_account(name) == nullptr, ErrorCode::account_name_exists_exception, "Cannot create account named ",
            name, ", as that name is already taken");
    Account& account = accounts_.emplace_back(Account{.name = name, .created = created});
    account_index_.emplace(name, &account);
    journal.on_undo([this] {
        account_index_.erase(accounts_.back().name);
        accounts_.pop_back();
    });
    for (const AccountPart part : {AccountPart::abi, AccountPart::metadata, AccountPart::limits, AccountPart::usage})
        journal.announce(Change::created, account, part);
    return account;
}

Permission& State::create_permission(PermissionLevel level, const Permission* parent, Authority authority, Time now) {
    if (parent != nullptr) ++edit(parent->children);
    Permission& permission = journal.insert(
        permissions_, level,
        std::allocate_shared<Permission>(
            InPool<Permission>{pool}, Permission{level, parent, now, now, std::move(authority), 0, next_ordinal_++}));
    index(permission);
    journal.announce(Change::created, permission);
    return permission;
}

void State::set_authority(const Permission& permission, Authority authority) {
    modifying(permission);
    unindex(permission);
    edit(permission.authority) = std::move(authority);
    index(permission);
}

void State::index_for_queries() {
    tables.order_by_name();
    permission_index_.emplace();
    for (const auto& [level, permission] : permissions_) permission_index_->add(*permission);
}

void State::index(const Permission& permission) {
    if (!permission_index_) return;
    permission_index_->add(permission);
    journal.on_undo([this, &permission] { permission_index_->remove(permission); });
}

void State::unindex(const Permission& permission) {
    if (!permission_index_) return;
    permission_index_->remove(permission);
    journal.on_undo([this, &permission] { permission_index_->add(permission); });
}

void State::remove_permission(const Permission& permission) {
    journal.announce(Change::removing, permission);
    if (permission.parent != nullptr) --edit(permission.parent->children);
    unindex(permission);
    journal.erase(permissions_, permission.level);
}

bool State::has_permission_named(Name name) const {
    return std::ranges::any_of(permissions_, [&](const auto& entry) { return entry.first.permission == name; });
}

void State::add_link(const LinkKey& key, Name permission) {
    const Link& link = journal.insert(links, key, std::make_shared<Link>(Link{key, permission, next_ordinal_++}));
    journal.announce(Change::created, link);
}

void State::remove_link(const LinkKey& key) {
    journal.announce(Change::removing, *links.at(key));
    journal.erase(links, key);
}

const Deferred* State::find_deferred(const Digest& id) const { return find_object(deferred_by_id_, id); }
const Deferred* State::find_deferred(const DeferredKey& key) const { return find_object(deferred_by_sender_, key); }

const Deferred& State::add_deferred(Deferred deferred) {
    const DeferredKey key{deferred.sender, deferred.sender_id};
    require(find_deferred(deferred.id) == nullptr && find_deferred(key) == nullptr, ErrorCode::std_exception,
            "the same transaction is deferred already");
    journal.spend(deferred.packed.size());
    deferred.ordinal = next_ordinal_++;
    const auto stored = std::make_shared<Deferred>(std::move(deferred));
    journal.insert(deferred_by_id_, stored->id, stored);
    journal.insert(deferred_by_sender_, key, stored);
    journal.insert(deferred_by_time_, {stored->due, stored->ordinal}, stored);
    journal.announce(Change::created, *stored);
    return *stored;
}

void State::remove_deferred(const Deferred& deferred) {
    journal.announce(Change::removing, deferred);
    journal.erase(deferred_by_sender_, {deferred.sender, deferred.sender_id});
    journal.erase(deferred_by_time_, {deferred.due, deferred.ordinal});
    journal.erase(deferred_by_id_, deferred.id);
}

void State::owe_ram(Name account, std::uint64_t bytes) {
    if (!ram_owed.contains(account))
        journal.insert(ram_owed, account, std::make_shared<RamOwed>(RamOwed{0, next_ordinal_++}));
    edit(ram_owed.at(account)->bytes) += bytes;
}

void State::set_code(const Account& account, const Digest& hash, Bytes wasm, std::uint32_t block) {
    modifying(account, AccountPart::metadata);
    if (account.code && --edit(account.code->references) == 0) {
        journal.announce(Change::removing, *account.code);
        journal.erase(codes_, account.code->hash);
    }
    std::shared_ptr<Code>& current = edit(account.code) = nullptr;
    if (wasm.empty()) return;
    if (!codes_.contains(hash)) {
        const auto code = std::make_shared<Code>(Code{hash, {wasm.begin(), wasm.end()}, 0, block, next_ordinal_++});
        journal.announce(Change::created, journal.insert(codes_, hash, code));
    }
    current = codes_.at(hash);
    ++edit(account.code->references);
}

void State::activate(const FeatureInfo& feature, std::uint32_t block) {
    modifying(Singleton::protocol);
    edit(features).add(feature.feature);
    edit(activations).push_back({feature.digest, block});
    allow_imports(feature.feature);
    if (feature.feature == Feature::webauthn_key) edit(key_types) = 3;
}

void State::allow_imports(std::optional<Feature> gate) {
    edit(whitelist);
    for (const antelope::HostFunctionInfo& function : antelope::host_functions())
        if (function.gate == gate) whitelist.emplace_back(function.name);
    std::ranges::sort(whitelist);
}

void State::allow_imports(Network network) {
    for (const antelope::HostFunctionInfo& function : own_functions(network))
        edit(whitelist).emplace_back(function.name);
    std::ranges::sort(whitelist);
}

bool State::allows_imports(Network network) const {
    return std::ranges::all_of(own_functions(network), [&](const antelope::HostFunctionInfo& function) {
        return std::ranges::find(whitelist, function.name) != whitelist.end();
    });
}

void State::set_limits(const Account& account, const ResourceLimits& limits) {
    if (!account.pending_limits) {
        with_pending_limits_.push_back(&account);
        journal.on_undo([this] { with_pending_limits_.pop_back(); });
    }
    edit(account.pending_limits) = limits;
}

void State::announce_payers(std::span<const Account* const> payers) const {
    if (journal.observers.empty()) return;
    boost::container::small_vector<const Account*, 4> by_name{payers.begin(), payers.end()};
    std::ranges::sort(by_name, {}, &Account::name);
    for (const Account* payer : by_name) modifying(*payer, AccountPart::usage);
}

void State::bill(std::span<const Account* const> payers, Cost cost, BlockSlot slot) {
    for (const Account* payer : payers) {
        edit(payer->net_usage).add(cost.net, slot, usage_config.account_net_window);
        edit(payer->cpu_usage).add(cost.cpu, slot, usage_config.account_cpu_window);
    }
    edit(usage.pending_net) += cost.net;
    edit(usage.pending_cpu) += cost.cpu;
}

void State::finish_block(std::uint32_t number, BlockSlot slot, const Digest& id) {
    modifying(Singleton::usage);
    modifying(Singleton::usage_config);
    edit(usage);
    edit(usage_config);
    std::ranges::sort(edit(with_pending_limits_), {}, &Account::name);
    for (const Account* account : with_pending_limits_) {
        modifying(*account, AccountPart::limits);
        const ResourceLimits before = std::exchange(edit(account->limits), *account->pending_limits);
        const auto change = [&](std::int64_t ResourceLimits::* limit) {
            return static_cast<std::uint64_t>(std::max<std::int64_t>(account->limits.*limit, 0) -
                                              std::max<std::int64_t>(before.*limit, 0));
        };
        usage.total_net_weight += change(&ResourceLimits::net_weight);
        usage.total_cpu_weight += change(&ResourceLimits::cpu_weight);
        usage.total_ram_bytes += change(&ResourceLimits::ram_bytes);
        edit(account->pending_limits).reset();
    }
    with_pending_limits_.clear();

    const UsageConfig latest = UsageConfig::of(parameters.config);
    usage_config.cpu = latest.cpu;
    usage_config.net = latest.net;
    usage.cpu.add(std::exchange(usage.pending_cpu, 0), number, latest.cpu.window);
    usage.net.add(std::exchange(usage.pending_net, 0), number, latest.net.window);
    usage.virtual_cpu_limit = latest.cpu.adjust(usage.virtual_cpu_limit, usage.cpu);
    usage.virtual_net_limit = latest.net.adjust(usage.virtual_net_limit, usage.net);

    edit(block_ids[number % block_id_slots]) = id;
    if (proposals.finalizers || proposals.producers) edit(proposals) = {};
    if (!journal.recording()) recent_transactions.sweep(time_of(slot), recent_transactions.added());
}

// The journal goes first, since it may write to rows that the tables then free.
void State::undo(BlockUndo block) {
    block.journal.undo();
    tables.undo(block.tables);
}

void State::commit(BlockUndo block, BlockSlot slot) noexcept {
    tables.commit(block.tables);
    recent_transactions.sweep(time_of(slot), block.transactions_added);
}

Session::Session(State& state)
    : state_{state}, journal_mark_{state.journal.begin()}, tables_mark_{state.tables.mark()} {
    for (StateObserver* const observer : state_.journal.observers) observer->on_begin();
}

Session::~Session() {
    for (StateObserver* const observer : state_.journal.observers) observer->on_end(!kept_);
    if (!kept_) {
        state_.journal.undo(journal_mark_);
        state_.tables.undo(tables_mark_);
    }
    state_.journal.end();
    if (!state_.journal.recording()) state_.tables.commit();
}

BlockUndo Session::keep_reversibly() noexcept {
    keep();
    return {state_.journal.take(), state_.tables.take(), state_.recent_transactions.added()};
}

}  // namespace oribi::chain
