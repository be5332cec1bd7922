#include "tools/follower/followed_chain.hpp"

#include "support/cpu.hpp"
#include "support/parallel.hpp"
#include "support/pipeline.hpp"
#include "support/scoped_value.hpp"
#include "tools/chain/open_block.hpp"
#include "tools/chain/wall_clock.hpp"
#include "tools/follower/messages.hpp"

namespace oribi::follower {

using namespace chain;

FollowedChain::FollowedChain(const Engine& engine, const FollowOptions& options)
    : options_{options},
      folder_{options},
      contracts_{engine},
      controller_{[&] {
                      std::unique_ptr<ChainState> first = folder_.take_first_state();
                      first->state.index_for_queries();
                      return first;
                  }(),
                  contracts_, Validation::signed_blocks} {
    if (options.keeps_history()) {
        history::HistoryOptions where = options.history;
        where.folder = options.folder / (where.folder.empty() ? "state-history" : where.folder);
        history_.emplace(where, controller_, [this](std::uint32_t number) { return block(number); });
    }
    publish();
}

std::shared_lock<std::shared_mutex> FollowedChain::lock_to_read() const {
    const std::scoped_lock turn{turn_};
    std::shared_lock lock{readers_};
    require(!is_broken_, ErrorCode::exception, "the node is stopping");
    return lock;
}

std::unique_lock<std::shared_mutex> FollowedChain::lock_to_write() {
    const std::scoped_lock turn{turn_};
    return std::unique_lock{readers_};
}

void FollowedChain::replay_log(const GoesOn& goes_on) {
    struct Batch {
        BlockBatch input;
        std::vector<CheckedHeader> headers;
    };
    std::array<Batch, Stages::ring_size> ring;
    const std::uint32_t last = std::min(folder_.last_block(), options_.last_block.value_or(~0U));
    SharedHeaderState checked = chain().head;
    BlockReader reader{folder_.inherited(), checked->number() + 1};
    std::atomic<bool> is_stopped = false;
    const auto decode = [&](std::size_t place) {
        auto& [input, headers] = ring[place];
        if (is_stopped) return false;
        reader.read(input, last);
        headers.clear();
        for (const Block& block : input.blocks)
            checked = headers.emplace_back(check_header(*checked, block, Validation::signed_blocks)).state;
        for_each_in_parallel(headers.size(), available_cores(), [&batch = ring[place]](std::size_t i) {
            if (const std::optional<Fault> fault =
                    verify_signatures(batch.input.blocks[i], *batch.headers[i].endorsement))
                throw Divergence{*fault};
        });
        return !headers.empty();
    };
    const auto run = [&](std::size_t place) {
        const auto& [input, headers] = ring[place];
        for (std::size_t i = 0; i < headers.size() && !(is_stopped = !goes_on()); ++i) {
            execute(input.blocks[i], input.transactions_of(input.blocks[i]), headers[i].state);
            publish();
        }
        checkpoint_if_due();
    };
    run_pipeline({decode, run, [](std::size_t /*place*/) {}}, true);
    // The blocks of the log have been accepted before, but those of the peers have not.
    if (options_.validation == ValidationMode::full) controller_.validation = Validation::everything;
}

std::optional<std::pair<ConnectionId, Fault>> FollowedChain::follow(BlockTree& tree, const GoesOn& goes_on) {
    const auto [blocks, final] = tree.branch(options_.read_mode == ReadMode::irreversible);
    {
        const std::unique_lock lock = lock_to_write();
        best_known_ = tree.tips().best;
    }
    auto next = std::ranges::mismatch(blocks, branch_).in1;
    pop_to(next - blocks.begin());
    commit_through(final);

    std::optional<std::pair<ConnectionId, Fault>> failure;
    for (; next != blocks.end() && !failure && !is_at_last_block() && goes_on(); ++next) {
        if (const std::optional<Fault> fault = apply(*next, (*next)->number() <= final)) {
            tree.reject((*next)->id(), *fault);
            failure.emplace((*next)->source, *fault);
        }
    }
    if (next == blocks.end()) counts_.newest_slot = best_known_->header().slot;
    tree.advance_root(controller_.committed().id());
    return failure;
}

void FollowedChain::execute(const Block& block, Receipts receipts, SharedHeaderState header) {
    log_.clear();
    log_.detail = controller_.detail;
    controller_.verify(controller_.execute(block, receipts, std::move(header), log_));
    count(receipts);
}

std::optional<Fault> FollowedChain::apply(const SharedBlock& received, bool is_final) {
    const Receipts receipts = received->batch.transactions;
    const std::unique_lock lock = lock_to_write();
    controller_.actions().use(&received->keys);
    contracts_.expect(std::exchange(received->code, {}));
    std::optional<Fault> fault;
    try {
        if (is_final)
            execute(received->block(), receipts, received->header.state);
        else
            fault = controller_.apply(received->block(), receipts, received->header.state);
    } catch (...) {
        is_broken_ = true;
        throw;
    }
    controller_.actions().use(nullptr);
    contracts_.expect({});
    if (fault) return fault;

    if (is_final) {
        folder_.append(received->bytes);
    } else {
        count(receipts);
        const std::scoped_lock branch_lock{branch_mutex_};
        branch_.push_back(received);
    }
    publish();
    return std::nullopt;
}

void FollowedChain::pop_to(std::size_t kept) {
    if (branch_.size() == kept) return;
    const std::uint32_t first = branch_[kept]->number();
    options_.log(LogLevel::debug, concat("taking back blocks ", first, " to ", branch_.back()->number()));
    folder_.forget_checkpoints_from(first);
    const std::unique_lock lock = lock_to_write();
    for (; branch_.size() > kept; ++counts_.popped_blocks) {
        controller_.pop();
        const std::scoped_lock branch_lock{branch_mutex_};
        branch_.pop_back();
    }
    publish();
}

void FollowedChain::commit_through(std::uint32_t block) {
    if (branch_.empty() || branch_.front()->number() > block) return;
    const std::unique_lock lock = lock_to_write();
    while (!branch_.empty() && branch_.front()->number() <= block) {
        folder_.append(branch_.front()->bytes);
        controller_.commit_through(branch_.front()->number());
        const std::scoped_lock branch_lock{branch_mutex_};
        branch_.pop_front();
    }
    publish();
}

void FollowedChain::count(Receipts receipts) {
    ++counts_.blocks;
    counts_.transactions += receipts.size();
    memory_.at(chain().state.pool.size());
}

void FollowedChain::publish() {
    const HeaderState& head = controller_.head();
    if (history_) history_->publish({head.id(), controller_.committed().id()});
    counts_.irreversible = controller_.committed().number();
    counts_.head_slot = head.header().slot;
    counts_.head = head.number();
}

void FollowedChain::checkpoint_if_due() {
    if (!folder_.wants_checkpoint()) return;
    if (history_) history_->sync();
    folder_.start_checkpoint(chain());
}

void FollowedChain::close() {
    pop_to(0);
    if (history_) history_->sync();
    folder_.close(chain());
}

// A block enters the log before it leaves the branch, so this order finds it.
Blob FollowedChain::block(std::uint32_t number) {
    {
        const std::scoped_lock lock{branch_mutex_};
        if (const std::uint32_t place = branch_.empty() ? 0 : number - branch_.front()->number();
            place < branch_.size())
            return {branch_[place]->bytes.begin(), branch_[place]->bytes.end()};
    }
    return folder_.find(number);
}

api::BlockStamp FollowedChain::best_known() const {
    return api::BlockStamp::of(best_known_ ? *best_known_ : controller_.head());
}

void FollowedChain::submit(const PackedTransaction& transaction, api::Purpose purpose, ChainView& view,
                           const std::function<void(const Execution&)>& report) {
    const Config& config = chain().state.parameters.config;
    const Bounds bounds{std::chrono::microseconds{config.max_transaction_cpu_usage}};
    const BlockSlot slot = std::max(controller_.head().header().slot, slot_of(wall_time())) + 1;
    if (purpose == api::Purpose::read_only) return report(view.read(transaction, slot, bounds));
    require(purpose != api::Purpose::keep || options_.read_mode == ReadMode::head, ErrorCode::unsupported_feature,
            "a node that shows only irreversible blocks takes no transactions");

    // Neither the bounds nor the detail that a reply shows may touch a block.
    const ScopedValue bounded{controller_.actions().bounds, bounds};
    const ScopedValue detailed{controller_.detail, Detail::timing};
    const std::unique_ptr<OpenBlock> open = controller_.build(slot, {}, {.onblock_bounds = bounds});
    const Execution execution =
        open->push(transaction, purpose == api::Purpose::keep ? checks::produce : checks::compute,
                   {.cpu = config.min_transaction_cpu_usage}, OpenBlock::Keep::never);
    if (!execution.error && purpose == api::Purpose::keep) {
        transactions_.add(execution.receipt.input);
        relay(transaction_message(transaction));
        ++counts_.relayed_transactions;
    }
    report(execution);
}

}  // namespace oribi::follower
