#include "tools/devnode/dev_chain.hpp"

#include "support/scoped_value.hpp"
#include "tools/abi/chain_json.hpp"
#include "tools/chain/development_key.hpp"
#include "tools/devnode/boot.hpp"
#include "tools/devnode/restore.hpp"

namespace oribi::devnode {
namespace {

using namespace chain;
using namespace std::chrono_literals;
using Keep = OpenBlock::Keep;

/// It leaves room for the blocks of the transactions that follow.
constexpr BlockSlot last_slot = ~BlockSlot{0} - (1U << 26);
/// After a longer pause, the blocks before these are left out.
constexpr std::uint32_t most_idle_blocks = 240;
/// The effort that one request may spend on making blocks.
constexpr std::chrono::seconds request_patience{20};
constexpr std::chrono::microseconds block_effort{100};
/// A node puts no limit on `onblock`, but one that never ends must not hang the chain.
constexpr std::uint64_t onblock_fuel = Tariff{}.fuel_for(1'000'000);

BlockSlot minus(BlockSlot slot, BlockSlot count) { return slot - std::min(slot, count); }

void require_in_range(std::uint64_t slot) {
    require(slot <= last_slot, ErrorCode::out_of_range_exception, "the time cannot move past 2066");
}

}  // namespace

DevChain::DevChain(const Engine& engine, ChainOptions options, Use use)
    : options_{std::move(options)},
      use_{use},
      folder_{options_, use},
      contracts_{engine},
      controller_{folder_.take_first_state(), contracts_, Validation::own_blocks} {
    // A running server writes the open block before the log, so this order misses nothing.
    const std::unique_ptr<BlockBatch> records =
        folder_.log() != nullptr ? BlockStore::read_open_block(*options_.folder) : std::make_unique<BlockBatch>();
    if (options_.keeps_history)
        history_.emplace(history::HistoryOptions{.folder = history_folder_.emplace().path()}, controller_,
                         [this](std::uint32_t block) { return store_->find(block); });
    if (folder_.log() != nullptr)
        restore_blocks(controller_, *folder_.log(), std::max<std::chrono::nanoseconds>(options_.timeout, 5s));
    controller_.detail = Detail::timing;
    const bool was_open = restore_open_block(*records);
    folder_.check_options(chain().state);
    if (use == Use::read) return;

    if (!engine.is_metered()) throw std::logic_error{"a development chain needs a metered engine"};
    controller_.actions().bounds = {.time = options_.timeout, .tariff = options_.tariff};
    controller_.actions().impersonated = folder_.read_impersonated();

    start_clock();
    const bool boots = folder_.genesis() && head().number() == 1 && !was_open;
    const std::uint32_t kept = folder_.log() != nullptr ? folder_.log()->last() + 1 - folder_.log()->first() : 0;
    const std::uint32_t lead = use == Use::serve && kept <= lead_blocks + boot_blocks ? lead_blocks : 0;
    // The first blocks end at the present, unless the chain is there already.
    const BlockSlot head_slot = head().header().slot;
    const BlockSlot earliest = use == Use::push && options_.time ? head_slot : head_slot + 1;
    BlockSlot slot = was_open ? open_->block().header.slot
                              : std::max(earliest, minus(clock_.slot(), lead + (boots ? boot_blocks : 0)));
    if (use == Use::serve || folder_.log() != nullptr) store_.emplace(folder_.open_store(chain(), slot));
    if (store_ && !was_open) store_->drop_after(head().number());
    seal();
    if (was_open) ++slot;

    if (boots) boot(slot);
    for (slot = boots ? head().header().slot + 1 : slot;
         lead != 0 && head().number() < store_->first() + lead + (boots ? boot_blocks : 0);)
        make_block(slot++);
    publish_history();
}

DevChain::~DevChain() {
    try {
        if (use_ == Use::serve && open_ && !open_->receipts().empty()) seal();
    } catch (const std::exception& error) {
        options_.log(LogLevel::warning,
                     concat("the last block is left to be sealed at the next start: ", error.what()));
    }
}

DevChain::Effort DevChain::effort() {
    return Effort{Tariff{}.cpu_for(controller_.actions().fuel_ever_used())} + block_effort * blocks_opened_;
}

// A fork stays in its own time, and no chain goes back. A server may be started again with the same options.
void DevChain::start_clock() {
    const Time head_time = time_of(head().header().slot);
    const bool goes_on = use_ == Use::serve && folder_.log() != nullptr;
    if (options_.time && *options_.time < head_time && !goes_on)
        throw std::invalid_argument{"the time is before that of the chain's last block, " +
                                    abi::slot_json(head().header().slot).text};
    if (options_.is_frozen) clock_.stop();
    if (options_.time || is_fork() || clock_.now() < head_time)
        clock_.set(std::max(options_.time.value_or(head_time), head_time));
}

void DevChain::boot(BlockSlot slot) {
    const ChainOptions& settings = folder_.settings();
    if (!settings.no_features) scheduled_ = {all_features().front().digest};
    open(slot);
    if (!settings.no_features || settings.key) {
        const api::SignedTransaction transaction = boot_transaction(chain(), slot, !settings.no_features, settings.key);
        const Checks checks = folder_.genesis()->key == development_key() ? checks::produce : checks::impersonate;
        // The machine may be busy, and --timeout short.
        const ScopedValue none{controller_.actions().bounds, std::nullopt};
        std::vector<RowChange> rows;
        if (const std::optional<Error> error = push(transaction.packed(), checks, Keep::if_it_succeeds, rows).error)
            throw std::invalid_argument{concat("the chain cannot start with this genesis and key: ", error->what())};
    }
    seal();
    make_block(use_ == Use::push && options_.time ? std::min(slot + 1, slot_of(*options_.time)) : slot + 1);
}

bool DevChain::restore_open_block(const BlockBatch& records) try {
    if (records.blocks.empty()) return false;
    const Block& first = records.blocks.front();
    if (first.header.previous != head().id()) {
        if (first.header.number() > head().number() && use_ != Use::read) {
            const std::filesystem::path file = BlockStore::open_block_in(*options_.folder),
                                        aside = std::filesystem::path{file} += ".damaged";
            rename(file, aside);
            options_.log(LogLevel::warning,
                         concat("the transactions of block ", first.header.number(),
                                " are lost with the blocks before it, and are now in ", aside.string()));
        }
        return false;
    }
    scheduled_ = activated_features(first.header);
    std::erase_if(scheduled_,
                  [&](const Digest& feature) { return std::ranges::count(chain().state.preactivated, feature) != 0; });
    open_changes_ = LocalChanges::of(first);
    start_block(first.header.slot, {});
    for (const Block& record : records.blocks) {
        if (record.header.previous != first.header.previous) break;
        for (const TransactionReceipt& receipt : records.transactions_of(record)) {
            const bool ran = receipt.packed ? !open_->push(*receipt.packed, checks::replay, receipt.cost()).error
                                            : open_->push_deferred(receipt.input.id, receipt.cpu);
            require(ran, ErrorCode::transaction_exception, "a transaction that was accepted now fails");
        }
    }
    stored_receipts_ = open_->receipts().size();
    return true;
} catch (const Error& error) {
    throw InputError{concat(BlockStore::open_block_in(*options_.folder).string(), ": ", error.what())};
}

BlockSlot DevChain::next_slot() const {
    return open_ ? open_->block().header.slot : std::max(head().header().slot, clock_.slot()) + 1;
}

void DevChain::start_block(BlockSlot slot, Bounds onblock) {
    open_ = controller_.build(slot, scheduled_, open_changes_.intervention(controller_.actions().block, onblock));
    stored_receipts_ = 0;
    ++blocks_opened_;
}

void DevChain::open(BlockSlot slot, std::vector<Edit> edits) {
    const std::uint64_t little = Tariff{}.fuel_for(chain().state.parameters.config.max_transaction_cpu_usage);
    open_changes_ = {.edits = std::move(edits)};
    start_block(slot, {.fuel = onblock_overran_ ? std::min(little, onblock_fuel) : onblock_fuel});
    const std::optional<Error>& error = open_->onblock_error();
    open_changes_.skips_onblock = error && Bounds::caused(*error);
    if (open_changes_.skips_onblock && !onblock_overran_)
        options_.log(LogLevel::warning,
                     concat("onblock is given up in block ", head().number() + 1, ": ", error->what()));
    onblock_overran_ = open_changes_.skips_onblock;
    run_deferred();
}

void DevChain::run_deferred() {
    constexpr std::size_t most = 100;
    const State& state = chain().state;
    const Time now = time_of(open_->block().header.slot);
    const Config& config = state.parameters.config;
    std::vector<Digest> due;
    for (const auto& [key, stored] : state.deferred_by_time()) {
        if (stored->due > now || due.size() == most) break;
        if (stored->expires < now || !overrunning_deferred_.contains(stored->id)) due.push_back(stored->id);
    }
    const std::uint64_t fuel = options_.tariff.fuel_for(config.max_transaction_cpu_usage);
    const ScopedValue by_fuel{controller_.actions().bounds,
                              Bounds{.fuel = fuel == Tariff::no_limit ? onblock_fuel : fuel}};
    const Effort deadline = effort() + 5s;
    for (const Digest& id : due) {
        if (state.usage.pending_cpu + config.min_transaction_cpu_usage > state.usage_config.cpu.maximum) return;
        // An earlier one may have cancelled it.
        if (state.find_deferred(id) == nullptr) continue;
        const bool expires =
            state.find_deferred(id)->expires < now || state.features.has(Feature::disable_deferred_trxs_stage_1);
        const std::optional<std::uint32_t> cpu = expires ? 0 : price_deferred(id);
        if (state.usage.pending_cpu + cpu.value_or(0) > state.usage_config.cpu.maximum) return;
        if (cpu && open_->push_deferred(id, *cpu))
            overrunning_deferred_.erase(id);
        else
            overrunning_deferred_.insert(id);
        if (effort() > deadline) return;
    }
}

// A node that validates knows the bill before the transaction runs, and whether it fails may depend on that bill. So
// the chain finds the bill by a run that it undoes.
std::optional<std::uint32_t> DevChain::price_deferred(const Digest& id) {
    const Config& config = chain().state.parameters.config;
    const std::uint64_t before = controller_.actions().fuel_ever_used();
    if (!open_->push_deferred(id, config.min_transaction_cpu_usage, Keep::never)) return std::nullopt;
    const std::uint64_t cpu = options_.tariff.cpu_for(controller_.actions().fuel_ever_used() - before);
    return static_cast<std::uint32_t>(
        std::clamp<std::uint64_t>(cpu, config.min_transaction_cpu_usage, config.max_transaction_cpu_usage));
}

void DevChain::seal() {
    if (!open_) return;
    try {
        open_->seal(sign_with_development_key, open_changes_.extensions(), [&](const Block& block, Receipts receipts) {
            if (store_) store_->append(block, receipts);
        });
    } catch (const std::system_error&) {
        // What was acknowledged is on the disk, and stays in the open block.
        open_.reset();
        if (options_.folder && stored_receipts_ != 0) {
            const ScopedValue none{controller_.actions().bounds, std::nullopt};
            restore_open_block(*BlockStore::read_open_block(*options_.folder));
        }
        throw;
    }
    open_.reset();
    scheduled_.clear();
    controller_.commit_through(marks_.empty() ? head().number() : marks_.front().block);
    if (const BlockSlot slot = head().header().slot; clock_.slot() < slot) clock_.set(time_of(slot));
    publish_history();
}

// No rival can come, so every block before the head is as good as irreversible.
void DevChain::publish_history() {
    if (history_) history_->publish({head().id(), head().header().previous});
}

void DevChain::seal_if_due() {
    if (open_ && !open_->receipts().empty() && open_->block().header.slot <= clock_.slot()) seal();
}

void DevChain::make_block(BlockSlot slot) {
    open(slot);
    seal();
}

void DevChain::make_blocks_to(BlockSlot slot, std::uint32_t recent, Effort patience) {
    const Effort deadline = effort() + patience;
    while (head().header().slot < slot) {
        BlockSlot next = effort() < deadline ? minus(slot + 1, recent) : slot;
        for (const auto& [key, stored] : chain().state.deferred_by_time()) {
            if (overrunning_deferred_.contains(stored->id)) continue;
            if (effort() < deadline && stored->due < time_of(next)) next = slot_of(stored->due + one_second / 2 - 1);
            break;
        }
        make_block(std::max(next, head().header().slot + 1));
    }
}

void DevChain::catch_up() {
    if (open_ && open_->block().header.slot <= clock_.slot()) seal();
    if (open_) return;
    // The machine's clock may have been put back.
    if (clock_.slot() < head().header().slot) clock_.set(time_of(head().header().slot));
    make_blocks_to(std::min(clock_.slot(), last_slot), most_idle_blocks, 100ms);
}

void DevChain::advance_to(BlockSlot slot) {
    require_in_range(slot);
    seal();
    make_blocks_to(slot, lead_blocks, request_patience);
    if (store_) store_->sync();
}

void DevChain::make_blocks(std::uint32_t count) {
    const Effort deadline = effort() + request_patience;
    require_in_range(std::uint64_t{head().header().slot} + count);
    seal();
    std::uint32_t made = 0;
    for (; made < count && effort() < deadline; ++made) make_block(head().header().slot + 1);
    if (store_) store_->sync();
    require(made == count, ErrorCode::deadline_exception, "only ", made, " blocks were made with the ",
            request_patience.count(), " seconds of CPU that a request has");
}

Execution DevChain::push(const PackedTransaction& transaction, Checks checks, Keep keep, std::vector<RowChange>& rows) {
    RowChanges changes{controller_};
    const Cost cost{.cpu = chain().state.parameters.config.min_transaction_cpu_usage};
    return open_->push(transaction, checks, cost, keep, [&](const Execution& execution) {
        rows = changes.list();
        if (keep == Keep::never || use_ != Use::serve) return;
        const Receipts unstored = open_->receipts().subspan(stored_receipts_);
        std::vector<TransactionReceipt> receipts{unstored.begin(), unstored.end()};
        receipts.push_back(execution.receipt);
        store_->add_to_open_block({.header = open_->block().header, .extensions = open_changes_.extensions()},
                                  receipts);
        stored_receipts_ += receipts.size();
        transactions_.add(execution.receipt.input);
    });
}

Execution DevChain::submit(const PackedTransaction& transaction, Keep keep, std::vector<RowChange>& rows,
                           const std::function<void()>& on_start) {
    const State& state = chain().state;
    const Config& config = state.parameters.config;
    // The bytes of a transaction are about its NET, but its actions may send deferred ones that take more.
    const std::size_t net = transaction.transaction.size() + transaction.context_free_data.size() +
                            transaction.signatures.size() + config.net_usage_leeway;
    const bool is_full = state.usage.pending_cpu + config.min_transaction_cpu_usage > state.usage_config.cpu.maximum ||
                         state.usage.pending_net + net > state.usage_config.net.maximum;
    if (use_ == Use::serve && open_ && is_full && !open_->receipts().empty()) seal();
    const Checks checks = options_.impersonates ? checks::impersonate
                          : keep == Keep::never ? checks::compute
                                                : checks::produce;
    for (bool may_retry = use_ == Use::serve;; may_retry = false) {
        if (!open_) open(next_slot());
        if (on_start) on_start();
        Execution execution = push(transaction, checks, keep, rows);
        // As on a node, a transaction that has used up the rest of a block is tried again in the next.
        const std::uint64_t rest = state.usage_config.cpu.maximum - state.usage.pending_cpu;
        const bool lacked_room = execution.error && execution.error->code() == ErrorCode::tx_cpu_usage_exceeded &&
                                 execution.expense.value().cpu >= rest && !open_->receipts().empty();
        if (!may_retry || !lacked_room) return execution;
        seal();
    }
}

void DevChain::edit(std::vector<Edit> edits) {
    seal();
    open(next_slot(), std::move(edits));
    seal();
    if (store_) store_->sync();
}

void DevChain::impersonate(Name account, bool wanted) {
    std::set<Name> accounts = impersonated();
    wanted ? void(accounts.insert(account)) : void(accounts.erase(account));
    set_impersonated(std::move(accounts));
}

void DevChain::set_impersonated(std::set<Name> accounts) {
    if (accounts == impersonated()) return;
    folder_.write_impersonated(accounts);
    controller_.actions().impersonated = std::move(accounts);
}

void DevChain::save() {
    seal();
    if (!options_.folder) return;
    if (!store_) return folder_.save_state(chain());
    store_->sync();
    try {
        folder_.save_state(chain());
    } catch (const std::system_error& error) {
        options_.log(LogLevel::warning,
                     concat("the block is in the log, but the state was not saved beside it: ", error.what()));
    }
}

void DevChain::schedule_features(std::vector<Digest> features) {
    seal();
    require(std::set(features.begin(), features.end()).size() == features.size(),
            ErrorCode::invalid_protocol_features_to_activate, "a feature is listed twice");
    for (const Digest& digest : features) {
        const FeatureInfo* const info = find_feature(digest);
        if (info == nullptr)
            fail(ErrorCode::protocol_feature_exception, "the protocol feature ", to_hex(digest), " is unknown");
        require(!chain().state.features.has(info->feature), ErrorCode::protocol_feature_exception, info->name,
                " has already been activated");
        require(info->feature == Feature::preactivate_feature, ErrorCode::protocol_feature_exception, info->name,
                " requires preactivation");
    }
    scheduled_ = std::move(features);
}

std::uint64_t DevChain::mark() {
    require(marks_.size() < max_marks, ErrorCode::out_of_range_exception, "there are ", max_marks, " marks already");
    seal();
    return marks_.emplace_back(Mark{++marks_made_, head().number(), impersonated()}).number;
}

bool DevChain::revert(std::uint64_t number) {
    const auto found = std::ranges::find(marks_, number, &Mark::number);
    if (found == marks_.end()) return false;
    set_impersonated(found->impersonated);
    store_->drop_after(found->block);
    open_.reset();
    scheduled_.clear();
    overrunning_deferred_.clear();
    onblock_overran_ = false;
    while (head().number() > found->block) controller_.pop();
    marks_.erase(found + 1, marks_.end());
    clock_.set(time_of(head().header().slot));
    publish_history();
    return true;
}

}  // namespace oribi::devnode
