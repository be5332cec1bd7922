// The side of `ActionRunner` that host functions call.

#include "tools/chain/execution/action_runner.hpp"
#include "tools/chain/execution/authorization.hpp"

namespace oribi::chain {
namespace {

/// What a read-only transaction fails with if it calls a privileged function that writes.
constexpr ErrorCode privileged_write = ErrorCode::wasm_execution_error;

/// About what a delivery takes for its trace, its receipt and their JSON.
constexpr std::size_t delivery_bytes = 2048;

}  // namespace

bool ActionRunner::has_account(Name account) const {
    if (state_.find_account(account) != nullptr) return true;
    missed_account_ = account;
    return false;
}

void ActionRunner::set_return_value(Bytes value) {
    // Only the largest value of a delivery takes memory.
    budget.spend(value.size() - std::min(value.size(), return_value_.size()));
    return_value_.assign(value.begin(), value.end());
}

std::optional<Bytes> ActionRunner::context_free_data(std::uint32_t index) const {
    Reader in{transaction_->context_free_data};
    if (in.rest().empty() || index >= unpack_count(in)) return std::nullopt;
    for (; index != 0; --index) (void)unpacked<Bytes>(in);
    return unpacked<Bytes>(in);
}

std::optional<AccountInfo> ActionRunner::account(Name name) const {
    const Account* found = state_.find_account(name);
    if (found == nullptr) return std::nullopt;
    return AccountInfo{time_of(found->created), found->privileged, found->code ? found->code->hash : Digest{},
                       found->code_sequence, found->latest_limits()};
}

std::optional<Time> ActionRunner::permission_last_used(PermissionLevel level) const {
    const Permission* found = state_.find_permission(level);
    return found != nullptr ? std::optional{found->last_used} : std::nullopt;
}

bool ActionRunner::satisfies(const Credentials& credentials, PermissionLevel level) const {
    return Authorization{state_}.satisfied(credentials, level);
}

bool ActionRunner::authorizes(const Credentials& credentials, const ActionList& actions) const try {
    Authorization authorization{state_};
    for (const Action& action : actions) authorization.declare(action);
    authorization.check_satisfied(credentials);
    return true;
} catch (const Error& error) {
    // Codes are grouped by ten thousands. Only the group about authorization is an answer.
    const auto group = [](ErrorCode code) { return static_cast<std::uint32_t>(code) / 10'000; };
    if (group(error.code()) != group(ErrorCode::unsatisfied_authorization)) throw;
    return false;
}

void ActionRunner::notify(Name recipient) {
    if (std::ranges::find(recipients_, recipient, &Recipient::receiver) != recipients_.end()) return;
    budget.spend(delivery_bytes + delivery_.action.data.size());
    recipients_.push_back({recipient, delivery_.receiver, schedule(delivery_.action, recipient, false)});
}

void ActionRunner::send_inline(const Action& action, bool context_free) {
    budget.spend(delivery_bytes + action.data.size() + action.authorization.size_bytes());
    const Bytes packed = log_->arena.store(action);
    if (!context_free && checks_authority()) {
        // Where an action to oneself needs no authority, producers still allow only that of the action being run.
        const bool inherits = action.account == delivery_.receiver && action.account == delivery_.action.account &&
                              !state_.features.has(Feature::restrict_action_to_self);
        check_sent_actions({packed, 1}, block.time() - published_,
                           inherits ? delivery_.action.authorization : std::span<const PermissionLevel>{});
    }
    const auto stored = from_bytes<Action>(packed);
    inline_actions_.push_back(
        {stored, delivery_.receiver, context_free, schedule(stored, stored.account, context_free)});
}

void ActionRunner::check_sent_actions(const ActionList& actions, Time delay,
                                      std::span<const PermissionLevel> excused) const {
    bool exempt = !state_.features.has(Feature::restrict_action_to_self);
    for (const Action& action : actions) exempt &= action.account == delivery_.receiver;
    if (exempt && !checks_.producing) return;
    try {
        Authorization authorization{state_};
        for (const Action& action : actions) authorization.declare(action);
        for (const PermissionLevel level : excused) authorization.excuse(level);
        authorization.check_satisfied({.permissions = {{delivery_.receiver, code_permission}}, .delay = delay});
    } catch (const Error& error) {
        require(!exempt, ErrorCode::subjective_block_production_exception, error.what());
        throw;
    }
}

void ActionRunner::change_ram(const Account& account, std::int64_t bytes) {
    if (writable_ == nullptr) TableReader::refuse();
    require(bytes >= 0 || account.ram_usage >= static_cast<std::uint64_t>(-bytes), ErrorCode::transaction_exception,
            account.name, " is refunded more RAM than it uses");
    if (bytes != 0) state_.modifying(account, AccountPart::usage);
    writable_->edit(account.ram_usage) += static_cast<std::uint64_t>(bytes);
    if (bytes > 0 && (quotas_to_check_.empty() || quotas_to_check_.back() != &account))
        quotas_to_check_.push_back(&account);
}

void ActionRunner::charge_ram(Name payer, std::int64_t bytes) {
    if (writable_ == nullptr) TableReader::refuse();
    change_ram(state_.account(payer), bytes);
    auto delta = std::ranges::lower_bound(ram_deltas_, payer, {}, [](const RamDelta& entry) { return entry.account; });
    if (delta == ram_deltas_.end() || delta->account != payer) delta = ram_deltas_.insert(delta, {payer, 0});
    delta->bytes += bytes;
}

void ActionRunner::set_privileged(Name name, bool privileged) {
    State& state = writable(privileged_write);
    const Account& account = state.account(name);
    state.modifying(account, AccountPart::metadata);
    state.edit(account.privileged) = privileged;
}

void ActionRunner::set_parameters(const Parameters& parameters) {
    State& state = writable(privileged_write);
    state.modifying(Singleton::properties);
    state.edit(state.parameters) = parameters;
}

void ActionRunner::set_resource_limits(Name name, const ResourceLimits& limits) {
    State& state = writable(privileged_write);
    const Account& account = state.account(name);
    // As unsigned numbers, unlimited is the largest.
    if (static_cast<std::uint64_t>(limits.ram_bytes) < static_cast<std::uint64_t>(account.latest_limits().ram_bytes))
        quotas_to_check_.push_back(&account);
    state.set_limits(account, limits);
}

void ActionRunner::preactivate(Feature feature) {
    State& state = writable(privileged_write);
    FeatureSet coming = state_.features;
    for (const Digest& digest : state_.preactivated) coming.add(find_feature(digest)->feature);
    const FeatureInfo& info = *std::ranges::find(all_features(), feature, &FeatureInfo::feature);
    require(!coming.has(feature), ErrorCode::protocol_feature_exception, info.name,
            " is active or pre-activated already");
    require(coming.has(dependencies(feature)), ErrorCode::protocol_feature_exception, info.name,
            " depends on a feature that is not active");
    state.edit(state.preactivated).push_back(info.digest);
}

std::int64_t ActionRunner::propose_producers(std::vector<Producer> producers) {
    State& state = writable(privileged_write);
    const std::size_t limit = block.era == Era::savanna ? 65536 : 125;
    require(producers.size() <= limit, ErrorCode::wasm_execution_error, "a schedule has at most ", limit, " producers");
    // Under Savanna the header carries the proposal, and its version is not known yet.
    if (block.era == Era::savanna) {
        if (producers.empty()) return -1;
        proposals_.producers = std::move(producers);
        return std::numeric_limits<std::uint32_t>::max();
    }

    const ProposedSchedule& earlier = state_.proposal;
    if (earlier.block && (earlier.block != block.number || earlier.schedule.producers == producers)) return -1;
    if (producers == block.latest_schedule->producers || block.era == Era::transition || state_.proposals.finalizers)
        return -1;
    const std::uint32_t version = block.latest_schedule->version + 1;
    state_.modifying(Singleton::properties);
    state.edit(state.proposal) = {block.number, {version, std::move(producers)}};
    return version;
}

// The header carries the policy.
void ActionRunner::propose_finalizers(std::uint64_t threshold, std::vector<Finalizer> finalizers) {
    (void)writable(privileged_write);
    proposals_.finalizers = {0, threshold, std::move(finalizers)};
}

}  // namespace oribi::chain
