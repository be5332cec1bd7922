#include "tools/devnode/dev_chain.hpp"

#include "tools/chain/development_key.hpp"
#include "tools/chain/snapshot/snapshot.hpp"
#include "tools/devnode/boot.hpp"

namespace oribi::node {
namespace {

using namespace chain;
using namespace std::chrono_literals;

/// The transaction of the start, the block that activates the features, and the empty ones.
constexpr BlockSlot boot_blocks = 2 + Producer::lead_blocks;

/// It leaves room for the blocks of the transactions that follow.
constexpr BlockSlot last_slot = ~BlockSlot{0} - (1U << 26);

Genesis genesis_for(const ProducerOptions& options) {
    if (!options.data_dir || !exists(BlockStore::log_in(*options.data_dir))) return new_genesis(boot_blocks);
    const BlockLog log{BlockStore::log_in(*options.data_dir)};
    if (!log.oldest().genesis()) log.reject("it is the log of a fork, and needs the snapshot that it started from");
    return *log.oldest().genesis();
}

std::unique_ptr<ChainState> fork_of(const std::filesystem::path& snapshot) {
    std::unique_ptr<ChainState> chain = load_snapshot(snapshot);
    if (chain->head.savanna && !chain->head.next_is_proper())
        throw InputError{snapshot.string() + ": it was made during the change to Savanna, where no fork can start"};
    return chain;
}

BlockStore store_for(const ChainState& chain, const std::optional<Genesis>& genesis) {
    return genesis ? BlockStore{1, to_bytes(*genesis)} : BlockStore{chain.block() + 1, chain.state.chain_id};
}

void add_extension(Header& header, HeaderExtension id, Blob data) {
    header.extensions.push_back({static_cast<std::uint16_t>(id), std::move(data)});
}

/// Puts the schedule into the header, in the form that the features call for.
void announce(Header& header, const Schedule& schedule, FeatureSet features) {
    if (features.has(Feature::wtmsig_block_signatures))
        return add_extension(header, HeaderExtension::schedule, to_bytes(schedule));
    OldSchedule& old = header.new_producers.emplace(OldSchedule{schedule.version});
    for (const antelope::Producer& producer : schedule.producers)
        old.producers.push_back({producer.name, producer.authority.keys.at(0).key});
}

}  // namespace

Producer::Checkpoint::Checkpoint(Producer& producer)
    : producer_{producer},
      session_{producer.chain_->state},
      head_{producer.chain_->head},
      finality_{producer.chain_->finality} {}

Producer::Checkpoint::~Checkpoint() {
    if (!head_) return;
    producer_.runner_.rewind(std::move(*head_));
    producer_.chain_->finality = std::move(finality_);
}

void Producer::Checkpoint::keep() noexcept {
    session_.keep();
    head_.reset();
}

Producer::Producer(const Engine& engine, ProducerOptions options)
    : options_{std::move(options)},
      genesis_{options_.snapshot ? std::nullopt : std::optional{genesis_for(options_)}},
      chain_{genesis_ ? ChainState::at(*genesis_, options_.network) : fork_of(*options_.snapshot)},
      contracts_{engine},
      runner_{chain_->state, chain_->head, contracts_},
      blocks_{store_for(*chain_, genesis_)} {
    const std::uint32_t start = chain_->block();
    if (genesis_) blocks_.append({.header = chain_->head.header()}, {});
    if (options_.data_dir)
        blocks_.open(*options_.data_dir,
                     [&](const Block& block, BlockStore::Receipts receipts) { replay(block, receipts); });
    if (genesis_ && chain_->block() == 1) boot();
    while (chain_->block() < start + (genesis_ ? boot_blocks : lead_blocks))
        make_block_at(chain_->head.header().slot + 1);
}

Producer::~Producer() {
    for (; !marks_.empty(); marks_.pop_back()) marks_.back().second.keep();
}

void Producer::boot() {
    const SignedTransaction transaction = boot_transaction(*chain_, options_.key.value_or(development_key()));
    Execution execution{transaction.decode(decoder_, arena_)};
    Header header = open_block(chain_->head.header().slot + 1, {all_features().front().digest});
    run(execution, transaction, Purpose::keep, true);
    close_block(std::move(header), {&execution.receipt, 1});
}

void Producer::replay(const Block& block, BlockStore::Receipts receipts) {
    log_.clear();
    bound_block();
    runner_.execute(block.header, {}, log_);
    // These ended in time once, whatever the timeout was then.
    runner_.transactions().actions().deadline.reset();
    for (const TransactionReceipt& receipt : receipts) runner_.apply(receipt, log_);
    hasher_.digest(log_.receipts, chain_->state.features);
    if (const std::optional<FinalityRecord> record = runner_.seal(block))
        chain_->finality.append(block.header, *record, hasher_.root(Tree::savanna));
    else
        expect_hash(block.header.number(), "action root", block.header.action_root, hasher_.root(Tree::legacy));
}

// An `onblock` that never ends must not hang the node. One that ends must get its time, or a replay would differ.
void Producer::bound_block() {
    runner_.transactions().actions().deadline = Clock::now() + std::max<Clock::duration>(options_.timeout, 5s);
}

BlockSlot Producer::next_slot() const {
    return chain_->head.header().slot +
           static_cast<BlockSlot>(std::max<std::int64_t>(1, (Clock::now() - head_made_) / 500ms));
}

Header Producer::open_block(BlockSlot slot, std::vector<Digest> features) {
    const HeaderState& head = chain_->head;
    Header header{.slot = slot,
                  .producer = head.scheduled_at(slot).name,
                  .previous = head.id(),
                  .schedule_version = head.savanna ? Header::proper_version : head.legacy->active.version};
    features.insert(features.end(), chain_->state.preactivated.begin(), chain_->state.preactivated.end());
    if (!features.empty()) add_extension(header, HeaderExtension::features, to_bytes(features));
    log_.clear();
    bound_block();
    runner_.execute(header, {}, log_);
    return header;
}

void Producer::close_block(Header header, BlockStore::Receipts receipts) {
    const HeaderState& head = chain_->head;
    const FeatureSet features = chain_->state.features;
    hasher_.digest(log_.receipts, features);
    const Tree tree = header.proper() ? Tree::savanna : Tree::legacy;
    const Digest action_root = hasher_.root(tree);
    header.transaction_root = decoder_.transaction_root(tree, receipts);
    Block block;
    if (header.proper()) {
        // No finalizer votes here, so a fork claims its parent without proof, and signs nothing.
        constexpr bool strong = true, changes_policy = false;
        add_extension(header, HeaderExtension::finality,
                      to_bytes(chain_->block(), strong, changes_policy, changes_policy));
        header.action_root = chain_->finality.roots.back();
    } else {
        header.action_root = action_root;
        if (const std::optional<Schedule>& schedule = runner_.announced()) announce(header, *schedule, features);
        block.signature = sign_with_development_key(
            signing_digest(header, head.legacy->earlier_ids.root(), head.legacy->pending.hash));
    }
    block.id = header.id();
    block.header = std::move(header);
    if (const std::optional<FinalityRecord> record = runner_.seal(block))
        chain_->finality.append(block.header, *record, action_root);
    blocks_.append(block, receipts);
    head_made_ = Clock::now();
}

void Producer::make_block_at(BlockSlot slot) {
    Checkpoint before{*this};
    close_block(open_block(slot), {});
    before.keep();
}

void Producer::advance(std::uint64_t slots) {
    const BlockSlot head = chain_->head.header().slot;
    require(head + slots <= last_slot, ErrorCode::out_of_range_exception, "the time cannot move past 2066");
    for (std::uint64_t left = std::min<std::uint64_t>(slots, lead_blocks); left > 0; --left)
        make_block_at(static_cast<BlockSlot>(head + slots + 1 - left));
}

void Producer::catch_up() {
    if (const BlockSlot slots = next_slot() - chain_->head.header().slot; slots > 1 && next_slot() < last_slot)
        advance(slots);
}

void Producer::run(Execution& execution, const SignedTransaction& transaction, Purpose purpose, bool checks_keys) {
    State& state = chain_->state;
    TransactionReceipt& receipt = execution.receipt;
    std::optional<Credentials> credentials;
    if (checks_keys)
        credentials = {.keys = signing_keys(transaction.signatures, signing_digest(state.chain_id, receipt.input))};

    const RowChanges changes{state};
    if (purpose == Purpose::read_only) {
        runner_.transactions().read(receipt.input, log_);
        require(!changes.wrote_tables, ErrorCode::table_operation_not_permitted,
                "a read-only transaction writes to a table");
        require(!changes.wrote_others, ErrorCode::action_validate_exception,
                "a read-only transaction changes the chain");
        return;
    }
    const Cost cost = runner_.transactions().produce(receipt, credentials, log_);
    require(!state.finalizers_proposed || chain_->head.savanna, ErrorCode::unsupported_feature,
            "a local chain cannot change to Savanna");
    receipt.cpu = static_cast<std::uint32_t>(cost.cpu);
    receipt.net_words = {static_cast<std::uint32_t>(cost.net / net_word)};
    execution.rows = changes.list();
}

Execution Producer::submit(const SignedTransaction& transaction, Purpose purpose) {
    arena_.clear();
    if (marks_.empty()) chain_->state.recent_transactions.sweep(time_of(chain_->head.header().slot));
    Execution execution{transaction.decode(decoder_, arena_), chain_->block() + 1, next_slot()};
    Checkpoint before{*this};
    Header header = open_block(execution.slot);
    execution.features = chain_->state.features;
    const LogMark start = log_.mark();
    const Clock::time_point started = Clock::now();
    ActionRunner& actions = runner_.transactions().actions();
    actions.deadline = started + options_.timeout;
    actions.net = {};
    try {
        run(execution, transaction, purpose, purpose == Purpose::keep && !options_.impersonate);
    } catch (const Error& error) {
        execution.error = error;
        execution.failure = Failure::of(error);
        if (log_.actions.size() > start.actions) actions.trace_failure(execution.failure);
    }
    execution.net = actions.net.bytes;
    execution.elapsed = Clock::now() - started;
    execution.actions = std::span{log_.actions}.subspan(start.actions);
    execution.receipts = std::span{log_.receipts}.subspan(start.receipts);
    if (execution.error || purpose != Purpose::keep) return execution;
    close_block(std::move(header), {&execution.receipt, 1});
    before.keep();
    return execution;
}

std::uint64_t Producer::mark() {
    require(marks_.size() < max_marks, ErrorCode::out_of_range_exception, "there are ", max_marks, " marks already");
    return marks_.emplace_back(++marks_made_, *this).first;
}

bool Producer::revert(std::uint64_t number) {
    if (std::ranges::find(marks_, number, &decltype(marks_)::value_type::first) == marks_.end()) return false;
    while (!marks_.empty() && marks_.back().first >= number) marks_.pop_back();
    marks_.emplace_back(number, *this);
    head_made_ = Clock::now();
    blocks_.drop_after(chain_->block());
    return true;
}

}  // namespace oribi::node
