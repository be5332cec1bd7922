#include "tools/chain/block_runner.hpp"

#include "tools/chain/execution/deferred.hpp"
#include "tools/chain/execution/prefetch.hpp"

namespace oribi::chain {

BlockRunner::BlockRunner(State& state, HeaderState& head, Contracts& contracts, Validation validation)
    : state_{state}, transactions_{state, contracts}, head_{head}, validation_{validation} {
    if (head_.savanna) finality_digest_ = head_.savanna->record().digest;
}

AppliedBlock BlockRunner::apply(const Block& block, std::span<const TransactionReceipt> transactions,
                                ReceiptLog& log) try {
    check_link(block.header);
    check_header(head_, state_.features, block);
    std::optional<Endorsement> endorsement = Endorsement::of(block, head_, finality_digest_, validation_);
    execute_linked(block.header, transactions, log);
    std::optional<FinalityRecord> finality = seal(block);
    return {state_.features, log.receipts.size(), log.transactions.size(), std::move(finality), std::move(endorsement)};
} catch (const Error& error) {
    throw Divergence{block.header.number(), concat("its header is invalid: ", error.what())};
}

void BlockRunner::check_link(const Header& header) const {
    expect_hash(header.number(), "id of the previous block", header.previous, head_.id());
    require_header(header.slot > head_.header().slot, "it is no later than the previous block");
    require_header(header.proper() ? head_.next_is_proper()
                                   : !head_.next_is_proper() && header.schedule_version == head_.legacy->active.version,
                   "it has the wrong schedule version");
}

void BlockRunner::execute(const Header& header, std::span<const TransactionReceipt> transactions, ReceiptLog& log) {
    check_link(header);
    execute_linked(header, transactions, log);
}

void BlockRunner::execute_linked(const Header& header, std::span<const TransactionReceipt> transactions,
                                 ReceiptLog& log) {
    const auto features = find_extension<std::vector<Digest>>(header.extensions, HeaderExtension::features)
                              .value_or(std::vector<Digest>{});

    open(head_, header, features, log);
    // A small state is in the caches anyway, and in a file a wrong guess could cost a read from the disk.
    constexpr std::size_t cached_bytes = 32 << 20, group = 16;
    const bool guesses = state_.pool.size() > cached_bytes && !state_.pool.slabs.in_file();
    for (std::size_t i = 0; i < transactions.size(); ++i) {
        if (guesses && i % group == 0)
            prefetch(state_, transactions.subspan(i, std::min(group, transactions.size() - i)));
        // These are in the cache of the core that decoded them.
        if (i + 2 < transactions.size()) prefetch_bytes(std::as_bytes(transactions.subspan(i + 2, 1)));
        if (i + 1 < transactions.size()) prefetch_bytes(transactions[i + 1].input.packed);
        apply(transactions[i], log);
    }
}

std::optional<FinalityRecord> BlockRunner::seal(const Block& block) {
    std::optional<FinalityRecord> finality = close(block);
    state_.finish_block(block.header.number(), block.header.slot, block.id);
    return finality;
}

void BlockRunner::rewind(HeaderState head) {
    head_ = std::move(head);
    if (head_.savanna) finality_digest_ = head_.savanna->record().digest;
}

void BlockRunner::attempt(Bytes packed) {
    ReceiptLog log;
    InputTransaction input;
    input.decode(packed, log.arena);
    input.id = sha256(input.packed);

    const Session session{state_};
    HeaderState head = head_;
    const std::vector<Digest> features = state_.preactivated;
    open(head,
         {.slot = head.header().slot + 1,
          .previous = head.id(),
          .schedule_version = head.next_is_proper() ? Header::proper_version : 0},
         features, log);
    transactions_.apply(input, {.cpu = state_.parameters.config.min_transaction_cpu_usage}, Checks::produce, log);
}

void BlockRunner::open(HeaderState& head, const Header& next, std::span<const Digest> features, ReceiptLog& log) {
    for (const Digest& feature : features) activate(feature, next.number());
    require_header(state_.preactivated.empty(), "it leaves out a pre-activated protocol feature");

    // A node that replays keeps the legacy state until now, and so may a snapshot.
    if (next.proper()) head.legacy.reset();
    if (head.legacy) open_legacy(*head.legacy, next);
    if (head.savanna) head.savanna->open(next.slot);
    PendingBlock& block = transactions_.actions().block;
    block.number = next.number();
    block.slot = next.slot;
    block.previous = next.previous;
    block.era = !head.savanna ? Era::legacy : head.legacy ? Era::transition : Era::savanna;
    block.producers = head.producers();
    transactions_.apply_onblock(head.header(), log);
    follow_producers(block.producers.producers);
}

void BlockRunner::open_legacy(LegacyState& legacy, const Header& next) {
    // A schedule that becomes active in this block still keeps the next one waiting.
    const bool was_pending = !legacy.pending.schedule.producers.empty();
    legacy.open(next.slot, next.confirmed);
    announced_.reset();
    if (state_.proposal.block && *state_.proposal.block <= legacy.irreversible && !was_pending) {
        state_.modifying(Singleton::properties);
        announced_ = std::exchange(state_.edit(state_.proposal), {}).schedule;
    }
    const Schedule& pending = announced_ ? *announced_ : legacy.pending.schedule;
    transactions_.actions().block.latest_schedule = pending.producers.empty() ? legacy.active : pending;
}

std::optional<FinalityRecord> BlockRunner::close(const Block& block) {
    const BlockSlot parent_slot = head_.savanna ? head_.header().slot : 0;
    if (std::optional<LegacyState>& legacy = head_.legacy) {
        // The start of Savanna calls off an announcement. A producer also drops a schedule that is pending already,
        // but a node that replays takes its header state from the headers alone, and keeps that one.
        if (state_.finalizers_proposed) announced_.reset();
        legacy->close(block, announced_);
        list_features(legacy->features);
    }

    std::optional<std::uint32_t> claimed;
    if (head_.savanna) {
        const std::optional<std::uint32_t> genesis = head_.savanna->genesis_block();
        head_.savanna->close(block, finality_digest_);
        if (head_.savanna->claimed() != genesis) claimed = head_.savanna->claimed();
    } else if (state_.finalizers_proposed) {
        head_.savanna = SavannaState::first(block, head_.legacy->active);
    } else {
        return std::nullopt;
    }
    list_features(head_.savanna->features);
    FinalityRecord record = head_.savanna->record();
    record.parent_slot = parent_slot;
    record.claimed = claimed;
    finality_digest_ = record.digest;
    // A running node drops the legacy state with the last block of the transition, so its snapshots and hashes lack it.
    if (head_.next_is_proper()) head_.legacy.reset();
    return record;
}

void BlockRunner::list_features(std::optional<std::vector<Digest>>& digests) const {
    if (digests && digests->size() == state_.activations.size()) return;
    digests.emplace();
    for (const Activation& activation : state_.activations) digests->push_back(activation.digest);
    std::ranges::sort(*digests);
}

void BlockRunner::activate(const Digest& feature, std::uint32_t block) {
    const FeatureInfo* info = find_feature(feature);
    require_header(info != nullptr, "it activates the unknown protocol feature ", to_hex(feature));
    require_header(!state_.features.has(info->feature) && state_.features.has(dependencies(info->feature)),
                   "it activates ", info->name, " again or before a feature that it depends on");
    std::erase(state_.edit(state_.preactivated), feature);
    state_.activate(*info, block);
    if (info->feature == Feature::replace_deferred) refund_replaced_transactions(state_);
    if (info->feature == Feature::disable_deferred_trxs_stage_2) drop_deferred_transactions(transactions_.actions());
}

void BlockRunner::follow_producers(std::span<const Producer> producers) {
    const auto as_entry = [](const Producer& producer) { return AccountWeight{{producer.name, active_permission}, 1}; };
    const auto follow = [&](Name name, std::size_t more_than) {
        Permission& permission = state_.permission({producers_account, name});
        Authority& authority = permission.authority;
        const auto threshold = static_cast<std::uint32_t>(more_than + 1);
        if (authority.threshold == threshold && authority.keys.empty() && authority.waits.empty() &&
            std::ranges::equal(authority.accounts, producers, {}, {}, as_entry))
            return;
        state_.modifying(permission);
        state_.edit(authority) = {.threshold = threshold};
        std::ranges::transform(producers, std::back_inserter(authority.accounts), as_entry);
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

void BlockRunner::apply(const TransactionReceipt& receipt, ReceiptLog& log) try {
    if (!receipt.packed) return apply_deferred(receipt, log);
    const Status status = validation_ == Validation::everything
                              ? transactions_.validate(receipt, log)
                              : transactions_.apply(receipt.input, receipt.cost(), Checks::replay, log);
    require(status == receipt.status, ErrorCode::transaction_exception, "its status is ", to_string(status),
            ", but the block says ", to_string(receipt.status));
} catch (const Error& error) {
    throw Divergence{transactions_.actions().block.number, concat("transaction ", to_hex(receipt.input.id),
                                                                  " failed with ", error.name(), ": ", error.what())};
}

}  // namespace oribi::chain
