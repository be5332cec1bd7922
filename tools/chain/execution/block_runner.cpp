#include "tools/chain/execution/block_runner.hpp"

#include "tools/chain/execution/deferred.hpp"
#include "tools/chain/execution/prefetch.hpp"

namespace oribi::chain {
namespace {

template <class T>
bool same_policy(const std::optional<T>& a, const std::optional<T>& b) {
    return a.has_value() == b.has_value() && (!a || to_bytes(*a) == to_bytes(*b));
}

}  // namespace

std::optional<Error> BlockRunner::open(const HeaderState& parent, const HeaderState& next, const Header& header,
                                       const Intervention& intervention, ReceiptLog& log) {
    for (const Digest& feature : activated_features(header)) activate(feature, header.number());
    if (!state_.preactivated.empty())
        BlockCheck{header.number()}.broken(Rule::preactivated_features, "", state_.preactivated.front());

    ActionRunner& actions = transactions_.actions();
    actions.block = {header.number(), header.slot, header.previous, parent.next_era(), next.producers().producers};
    announced_.reset();
    if (const LegacyState* legacy = next.running_legacy()) open_legacy(*parent.legacy, *legacy);

    std::optional<Error> error;
    const std::optional<Bounds> bounds = std::exchange(actions.bounds, intervention.onblock_bounds);
    if (!intervention.skips_onblock) error = transactions_.apply_onblock(parent.header(), log);
    actions.bounds = bounds;
    follow_producers(actions.block.producers);
    if (intervention.edit) intervention.edit(state_);
    return error;
}

void BlockRunner::open_legacy(const LegacyState& parent, const LegacyState& next) {
    // A schedule that becomes active in this block still keeps the next one waiting.
    const bool was_pending = !parent.pending.schedule.producers.empty();
    if (state_.proposal.block && *state_.proposal.block <= next.irreversible && !was_pending) {
        state_.modifying(Singleton::properties);
        announced_ = std::exchange(state_.edit(state_.proposal), {}).schedule;
    }
    const Schedule& pending = announced_ ? *announced_ : next.pending.schedule;
    transactions_.actions().block.latest_schedule = pending.producers.empty() ? &next.active : &pending;
}

void BlockRunner::apply(Receipts receipts, Checks checks, ReceiptLog& log) {
    // A small state is in the caches anyway, and in a file a wrong guess could cost a read from the disk.
    constexpr std::size_t cached_bytes = 32 << 20, group = 16;
    const bool guesses = state_.pool.size() > cached_bytes && !state_.pool.slabs.in_file();
    for (std::size_t i = 0; i < receipts.size(); ++i) {
        if (guesses && i % group == 0) prefetch(state_, receipts.subspan(i, std::min(group, receipts.size() - i)));
        // These are in the cache of the core that decoded them.
        if (i + 2 < receipts.size()) prefetch_bytes(std::as_bytes(receipts.subspan(i + 2, 1)));
        if (i + 1 < receipts.size()) prefetch_bytes(receipts[i + 1].input.packed);
        apply(receipts[i], checks, log);
    }
}

// The start of Savanna calls off an announcement. A producer also drops a schedule that is pending already, but a node
// that replays takes its header state from the headers alone, and keeps that one.
std::optional<Schedule> BlockRunner::schedule_to_announce() const {
    return state_.proposals.finalizers ? std::nullopt : announced_;
}

void BlockRunner::close(const HeaderState& parent, const HeaderState& next, Validation validation) {
    const Header& header = next.header();
    const BlockCheck check{header.number()};
    if (!header.proper()) check(announced_schedule(header) == schedule_to_announce(), Rule::announced_schedule);
    // Forks that nobody signed may leave Savanna's policies as they are.
    if (!header.proper() || validation >= Validation::signed_blocks) {
        const NewPolicies expected = parent.policies_from(state_.proposals, header.slot);
        check(same_policy(next.new_policies.finalizers, expected.finalizers), Rule::proposed_finalizers);
        check(same_policy(next.new_policies.proposers, expected.proposers), Rule::proposed_producers);
    }
    state_.finish_block(header.number(), header.slot, next.id());
}

void BlockRunner::activate(const Digest& feature, std::uint32_t block) {
    const FeatureInfo* info = find_feature(feature);
    std::erase(state_.edit(state_.preactivated), feature);
    state_.activate(*info, block);
    if (info->feature == Feature::replace_deferred) refund_replaced_transactions(state_);
    if (info->feature == Feature::disable_deferred_trxs_stage_2) drop_deferred_transactions(transactions_.actions());
}

void BlockRunner::follow_producers(std::span<const Producer> producers) {
    const auto as_entry = [](const Producer& producer) { return AccountWeight{{producer.name, active_permission}, 1}; };
    const auto follow = [&](Name name, std::size_t more_than) {
        const Permission& permission = state_.permission({producers_account, name});
        const Authority& old = permission.authority;
        Authority authority{.threshold = static_cast<std::uint32_t>(more_than + 1)};
        if (old.threshold == authority.threshold && old.keys.empty() && old.waits.empty() &&
            std::ranges::equal(old.accounts, producers, {}, {}, as_entry))
            return;
        std::ranges::transform(producers, std::back_inserter(authority.accounts), as_entry);
        state_.set_authority(permission, std::move(authority));
    };
    follow(active_permission, producers.size() * 2 / 3);
    follow(major_permission, producers.size() / 2);
    follow(minor_permission, producers.size() / 3);
}

void BlockRunner::apply_deferred(const TransactionReceipt& receipt, ReceiptLog& log) {
    const auto [status, net, cause] = transactions_.apply_deferred(receipt.input.id, receipt.cpu, log);
    if (cause && receipt.status == Status::executed) throw Error{*cause};
    require(status == receipt.status && net == receipt.cost().net, ErrorCode::transaction_exception, "it is ",
            to_string(status), " with ", net, " bytes of NET, but the block says ", to_string(receipt.status), " with ",
            receipt.cost().net);
}

void BlockRunner::apply(const TransactionReceipt& receipt, Checks checks, ReceiptLog& log) try {
    if (!receipt.packed) return apply_deferred(receipt, log);
    const std::size_t first_action = log.actions.size();
    const Cost cost = transactions_.apply(receipt, checks, log);
    require(cost.net == receipt.cost().net, ErrorCode::transaction_exception, "it uses ", cost.net,
            " bytes of NET, but the block says ", receipt.cost().net);
    if (const Status status = status_of(receipt.input.view); status != receipt.status)
        fail(ErrorCode::transaction_exception, "its status is ", to_string(status), ", but the block says ",
             to_string(receipt.status));
    // A replay with fewer checks does not run context-free actions, and its traces must be the same.
    if (!checks.authority) return;
    for (ActionTrace& action : std::span{log.actions}.subspan(first_action))
        if (action.context_free) action.console = {};
} catch (const Error& error) {
    BlockCheck{transactions_.actions().block.number}.broken(
        Rule::transaction_succeeds, concat(error.name(), ": ", error.what()), "", receipt.input.id);
}

}  // namespace oribi::chain
