#include "tools/chain/open_block.hpp"

namespace oribi::chain {
namespace {

/// Puts the schedule into the header, in the form that the features call for.
void announce(Header& header, const Schedule& schedule, FeatureSet features) {
    if (features.has(Feature::wtmsig_block_signatures))
        return add_extension(header.extensions, HeaderExtension::schedule, to_bytes(schedule));
    OldSchedule& old = header.new_producers.emplace(OldSchedule{schedule.version});
    for (const Producer& producer : schedule.producers)
        old.producers.push_back({producer.name, producer.authority.keys.at(0).key});
}

}  // namespace

OpenBlock::OpenBlock(Controller& controller, BlockSlot slot, std::vector<Digest> features,
                     const Intervention& intervention)
    : controller_{controller}, log_{controller.log_} {
    const HeaderState& parent = controller.head();
    State& state = controller.chain_->state;
    Header& header = block_.header = {.slot = slot,
                                      .producer = parent.scheduled_at(slot).name,
                                      .previous = parent.id(),
                                      .schedule_version = parent.next_schedule_version()};
    features.insert(features.end(), state.preactivated.begin(), state.preactivated.end());
    if (!features.empty()) add_extension(header.extensions, HeaderExtension::features, to_bytes(features));
    (void)with_features_of(header, parent.features);
    // A producer confirms the blocks that others have made since its last, or none would become irreversible.
    if (!header.proper()) {
        const auto last = parent.legacy->last_produced.find(header.producer);
        const std::uint32_t since = last == parent.legacy->last_produced.end() ? 0 : parent.number() - last->second;
        header.confirmed = static_cast<std::uint16_t>(std::min<std::uint32_t>(since, UINT16_MAX));
    }

    next_ = std::make_shared<HeaderState>(parent.opened_for(header));
    log_.clear();
    log_.detail = controller.detail;
    session_.emplace(state);
    onblock_error_ = controller.runner_.open(parent, *next_, header, intervention, log_);
}

void OpenBlock::start_transaction() {
    if (to_drop_) {
        log_.receipts.resize(to_drop_->mark.receipts);
        log_.actions.resize(to_drop_->mark.actions);
        log_.transactions.resize(to_drop_->traces);
        log_.arena.rewind(to_drop_->arena);
    }
    to_drop_ = {log_.mark(), log_.transactions.size(), log_.arena.mark()};
}

Execution OpenBlock::push(const PackedTransaction& transaction, Checks checks, Cost cost, Keep keep,
                          const std::function<void(const Execution&)>& on_success) {
    start_transaction();
    Arena& arena = log_.arena;
    Execution execution{{.cpu = static_cast<std::uint32_t>(cost.cpu),
                         .net_words = {static_cast<std::uint32_t>(cost.net / net_word)},
                         .packed = PackedTransaction{transaction.signature_count, arena.copy(transaction.signatures),
                                                     transaction.compression, arena.copy(transaction.context_free_data),
                                                     arena.copy(transaction.transaction)}}};
    TransactionReceipt& receipt = execution.receipt;
    decoder_.expand(receipt, arena);
    receipt.status = status_of(receipt.input.view);

    TransactionRunner& runner = controller_.runner_.transactions();
    Session session{controller_.chain_->state};
    execution.record(runner.actions(), log_, hasher_, [&] {
        const Cost billed = runner.apply(receipt, checks, log_);
        receipt.cpu = static_cast<std::uint32_t>(billed.cpu);
        receipt.net_words = {static_cast<std::uint32_t>(billed.net / net_word)};
    });
    if (execution.error) return execution;
    if (on_success) on_success(execution);
    if (keep == Keep::never) return execution;
    receipts_.push_back(receipt);
    session.keep();
    to_drop_.reset();
    return execution;
}

bool OpenBlock::push_deferred(const Digest& id, std::uint32_t cpu, Keep keep) try {
    start_transaction();
    Session session{controller_.chain_->state};
    const TransactionRunner::Retirement end = controller_.runner_.transactions().apply_deferred(id, cpu, log_);
    if (keep == Keep::never) return true;
    receipts_.push_back({.status = end.status,
                         .cpu = cpu,
                         .net_words = {static_cast<std::uint32_t>(end.net / net_word)},
                         .input = {.id = id}});
    session.keep();
    to_drop_.reset();
    return true;
} catch (const Error&) {
    return false;
}

std::optional<FinalityExtension> OpenBlock::finality_extension() const {
    const HeaderState& parent = controller_.head();
    const auto [finalizers, proposers] = parent.policies_from(controller_.chain_->state.proposals, block_.header.slot);
    if (!parent.savanna && !finalizers) return std::nullopt;

    FinalityExtension extension{parent.savanna ? parent.savanna->claimed() : block_.header.number()};
    if (block_.header.proper()) extension = {parent.number(), true};
    if (finalizers) {
        const std::size_t before = parent.savanna ? parent.savanna->newest_finalizers().finalizers.size() : 0;
        extension.finalizers = {finalizers->generation, finalizers->threshold,
                                ListEdit<Finalizer>::replacing(before, finalizers->finalizers)};
    }
    if (proposers) {
        const std::size_t before = parent.savanna->newest_proposers().schedule.producers.size();
        extension.proposers = {proposers->schedule.version, proposers->proposed_at,
                               ListEdit<Producer>::replacing(before, proposers->schedule.producers)};
    }
    return extension;
}

void OpenBlock::complete_header() {
    const HeaderState& parent = controller_.head();
    const ChainState& chain = *controller_.chain_;
    Header& header = block_.header;
    header.transaction_root = decoder_.transaction_root(header.proper() ? Tree::savanna : Tree::legacy, receipts_);
    if (header.proper()) {
        const bool claims_first = parent.savanna->genesis_block() == parent.number();
        header.action_root =
            chain.finality.claimed_root(header, claims_first ? std::nullopt : std::optional{parent.number()});
    } else {
        hasher_.digest(log_.receipts, chain.state.features);
        header.action_root = hasher_.root(Tree::legacy);
        if (const std::optional<Schedule> schedule = controller_.runner_.schedule_to_announce())
            announce(header, *schedule, parent.features);
    }
    if (const auto extension = finality_extension())
        add_extension(header.extensions, HeaderExtension::finality, to_bytes(*extension));
    block_.id = header.id();
}

void OpenBlock::seal(Signer sign, std::vector<Extension> extensions,
                     const std::function<void(const Block&, Receipts)>& store) {
    start_transaction();
    complete_header();
    const HeaderState& parent = controller_.head();
    block_.signature = sign(parent.digest_to_sign(block_));
    block_.extensions = std::move(extensions);
    next_->close(block_, FinalityExtension::of(block_.header));
    controller_.runner_.close(parent, *next_, Validation::signed_blocks);
    store(block_, receipts_);
    controller_.accept({&block_, receipts_, next_, &log_, 0, log_.receipts.size(), 0, log_.transactions.size()},
                       *session_);
    session_.reset();
}

}  // namespace oribi::chain
