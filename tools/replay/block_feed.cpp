#include "tools/replay/block_feed.hpp"

#include "support/parallel.hpp"
#include "tools/chain/blocks/signing.hpp"
#include "tools/chain/open_block.hpp"

namespace oribi::replay {

using namespace chain;

BlockFeed::BlockFeed(const Engine& engine, std::unique_ptr<ChainState> chain, const BlockLog* log,
                     const ReplayOptions& options, Reports& reports)
    : options_{options},
      helpers_{options.helpers()},
      reports_{reports},
      contracts_{engine, Contracts::usual_capacity, [this](const Module& module) { on_waiting(module); }},
      controller_{std::move(chain), contracts_, options.validation},
      subscription_{controller_.watch(*this)},
      checked_{controller_.chain().head} {
    if (log == nullptr) return;
    reader_.emplace(*log, checked_->number() + 1);
    prefetcher_.emplace(*log, controller_.chain().state, contracts_);
}

std::unique_ptr<ChainState> BlockFeed::release_chain() noexcept {
    deltas_.reset();
    return controller_.release();
}

std::optional<Error> BlockFeed::attempt(Bytes transaction) try {
    const Cost cost{.cpu = controller_.chain().state.parameters.config.min_transaction_cpu_usage};
    return controller_.build(controller_.head().header().slot + 1)
        ->push({.transaction = transaction}, checks::trial, cost)
        .error;
} catch (const Error& error) {
    return error;
}

void BlockFeed::on_traces(const BlockTraces& traces) {
    if (reports_.traces) reports_.traces->write(traces);
}

void BlockFeed::on_verified(const BlockTraces& traces, const std::optional<FinalityRecord>& finality,
                            const Digest& action_root) {
    if (const auto& forgery = verifying_->forgery; forgery && forgery->block == traces.block.header.number())
        throw Divergence{*forgery};
    if (!phase_.reported || !reports_.history) return;
    Bytes deltas;
    if (const std::vector<std::size_t>& ends = verifying_->delta_ends; !ends.empty()) {
        const std::size_t place = &traces.block - verifying_->input.blocks.data();
        deltas = verifying_->deltas.bytes().first(ends[place]).subspan(place == 0 ? 0 : ends[place - 1]);
    }
    reports_.history->add(traces, deltas, finality, action_root);
}

void BlockFeed::on_suspect(Divergence& divergence, std::uint32_t block, const ActionReceipt& receipt,
                           const Digest& action_digest) {
    divergence.receipts += history::describe_receipt(block, receipt, action_digest);
}

void BlockFeed::on_waiting(const Module& module) {
    using namespace std::chrono_literals;
    for (bool busy = true; module.wait_for(busy ? 0ms : 20ms).state == CompileState::compiling;) {
        if (options_.stop != nullptr && *options_.stop) return module.cancel();
        busy = executing_ != nullptr && prefetcher_->advance(executing_->start, phase_.horizon);
    }
}

void BlockFeed::apply(std::uint32_t last, const Phase& phase, const std::function<bool()>& pause) {
    if (phase.reported && !phase_.reported) start_reporting();
    phase_ = phase;
    const State& state = controller_.chain().state;
    // The whole state is read in place, so nothing may run past its block.
    whole_state_next_ = deltas_ && reports_.history->lacks_whole_state();
    if (whole_state_next_) last = controller_.head().number() + 1;
    const bool threaded = helpers_ != 0;
    const Engine engine = contracts_.engine();
    auto decode = [&, first = reader_->position.block, limits = state.parameters.wasm,
                   most_blocks = std::uint64_t{1}](std::size_t place) mutable {
        if (next_fault_) throw Divergence{*next_fault_};
        if (reader_->position.block != first && pause()) return false;
        Batch& batch = ring_[place];
        batch.start = reader_->position;
        reader_->read(batch.input,
                      static_cast<std::uint32_t>(std::min<std::uint64_t>(last, batch.start.block + most_blocks - 1)));
        check_headers(batch);
        check_signatures(batch);
        if (options_.validation == Validation::everything)
            recover_keys(state.chain_id, std::array{&batch.input}, helpers_);
        if (threaded && engine.strategy() != Strategy::aot)
            batch.code = load_new_code(engine, batch.input, checked_->features, limits);
        if (threaded) guess_keys(batch.input, batch.keys);
        // Keys take long, and the executor must not wait for many at once.
        constexpr std::size_t many_keys = 16;
        most_blocks = batch.input.blocks.size() * (batch.keys.size() < many_keys ? 4 : 1);
        return !batch.input.blocks.empty();
    };
    state.pool.slabs.expect(Slabs::Access::scattered);
    run_pipeline({.decode = decode,
                  .execute = [&](std::size_t place) { execute(ring_[place]); },
                  .verify = [&](std::size_t place) { verify(ring_[place]); }},
                 threaded);
    executing_ = nullptr;
    contracts_.expect({});
    if (whole_state_next_)
        reports_.history->add_whole_state(controller_.head().id(),
                                          [&](const auto& emit) { deltas_->take_whole_state(emit); });
}

// A faulty header ends the batch before it, and is reported when it would be the first of one.
void BlockFeed::check_headers(Batch& batch) {
    batch.headers.clear();
    try {
        for (const Block& block : batch.input.blocks)
            checked_ = batch.headers.emplace_back(check_header(*checked_, block, options_.validation)).state;
    } catch (const Divergence& divergence) {
        if (batch.headers.empty()) throw;
        next_fault_ = divergence.fault;
        batch.input.blocks.resize(batch.headers.size());
    }
}

// In a run of small blocks the signatures are nearly all the work, so several threads share them.
void BlockFeed::check_signatures(Batch& batch) const {
    constexpr std::size_t worth_a_thread = 16;
    std::vector<Block>& blocks = batch.input.blocks;
    batch.forgery.reset();
    if (options_.validation < Validation::signed_blocks) return;
    std::mutex mutex;
    for_each_in_parallel(blocks.size(), std::min<std::size_t>(helpers_, blocks.size() / worth_a_thread),
                         [&](std::size_t i) {
                             std::optional<Fault> fault = verify_signatures(blocks[i], *batch.headers[i].endorsement);
                             if (!fault) return;
                             const std::scoped_lock lock{mutex};
                             if (!batch.forgery || fault->block < batch.forgery->block)
                                 batch.forgery = std::move(fault);
                         });
    if (batch.forgery) blocks.resize(batch.forgery->block + 1 - batch.start.block);
}

void BlockFeed::start_reporting() {
    const auto writes = [&](history::Log log) { return reports_.history && reports_.history->writes(log); };
    if (writes(history::Log::deltas)) deltas_.emplace(controller_);
    if (writes(history::Log::traces)) detail_ = options_.history.debug_mode ? Detail::console : Detail::traces;
    if (!reports_.traces) return;
    detail_ = Detail::console;
    reports_.traces->start(controller_.chain().state);
}

void BlockFeed::execute(Batch& batch) {
    executing_ = &batch;
    controller_.actions().use(&batch.keys);
    contracts_.expect(std::exchange(batch.code, {}));
    batch.executed.clear();
    batch.log.clear();
    batch.log.detail = detail_;
    batch.deltas.truncate(0);
    batch.delta_ends.clear();
    memory_.at(controller_.chain().state.pool.size());
    for (std::size_t i = 0; i < batch.input.blocks.size(); ++i) {
        const Block& block = batch.input.blocks[i];
        if (batch.forgery && batch.forgery->block == block.header.number()) execute_forgery(batch, i);
        batch.executed.push_back(
            controller_.execute(block, batch.input.transactions_of(block), batch.headers[i].state, batch.log));
        if (!deltas_ || whole_state_next_) continue;
        deltas_->take_changes(batch.deltas);
        batch.delta_ends.push_back(batch.deltas.size());
    }
}

// A changed header has a wrong signature too, but a root that differs says more. So the block still runs, within bounds
// since anybody may have made it, and `on_verified` reports the signature if its roots are right.
void BlockFeed::execute_forgery(Batch& batch, std::size_t place) {
    const Block& block = batch.input.blocks[place];
    controller_.actions().bounds = {std::chrono::milliseconds{150}};
    try {
        batch.executed.push_back(
            controller_.execute(block, batch.input.transactions_of(block), batch.headers[place].state, batch.log));
    } catch (const Divergence& divergence) {
        options_.log(LogLevel::debug, divergence.what());
    }
    throw Divergence{*batch.forgery};
}

void BlockFeed::verify(Batch& batch) {
    verifying_ = &batch;
    for (const ExecutedBlock& block : batch.executed) controller_.verify(block);
    if (Progress* progress = options_.progress) {
        progress->blocks_done += batch.executed.size();
        if (!batch.executed.empty()) progress->block = batch.input.blocks[batch.executed.size() - 1].header.number();
        progress->actions += batch.log.receipts.size();
    }
    if (phase_.reported) interpreted_ += batch.log.interpreted;
    if (!phase_.timed) return;
    actions_ += batch.log.receipts.size();
    if (options_.count_by_contract)
        for (const ActionReceipt& receipt : batch.log.receipts) ++by_contract_[receipt.receiver];
}

ReplayResult BlockFeed::result() const {
    ReplayResult result{.head = controller_.head().number(),
                        .head_id = controller_.head().id(),
                        .confirmed = controller_.confirmed(),
                        .actions = actions_,
                        .interpreted_actions = interpreted_};
    // A notified account that has no code is no contract.
    for (const auto& [name, count] : by_contract_)
        if (name == system_account || controller_.chain().state.account(name).code_sequence != 0)
            result.actions_by_contract.emplace(name, count);
    return result;
}

}  // namespace oribi::replay
