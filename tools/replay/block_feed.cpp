#include "tools/replay/block_feed.hpp"

#include <future>

namespace oribi::replay {
namespace {

using namespace chain;

/// In a run of small blocks the signatures are nearly all the work, so several threads share them. Each endorsement
/// that holds is dropped. One that does not is left for the verifier, which reports faults in the order of the blocks.
void verify_endorsements(std::span<const Block> blocks, std::span<AppliedBlock> applied, unsigned threads) {
    constexpr std::size_t worth_a_thread = 16;
    threads = std::min<std::size_t>(threads, applied.size() / worth_a_thread);
    if (threads < 2 || !applied[0].endorsement) return;
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
        try {
            for (std::size_t i = next++; i < applied.size(); i = next++) {
                applied[i].endorsement->verify(blocks[i]);
                applied[i].endorsement.reset();
            }
        } catch (const Divergence&) {
            next = applied.size();
        }
    };
    std::vector<std::future<void>> others(threads - 1);
    for (std::future<void>& other : others) other = std::async(std::launch::async, work);
    work();
    for (std::future<void>& other : others) other.get();
}

}  // namespace

BlockFeed::BlockFeed(const Engine& engine, ChainState& chain, const BlockLog* log, const ReplayOptions& options,
                     Reports& reports)
    : options_{options},
      helpers_{options.helpers()},
      chain_{chain},
      reports_{reports},
      verifier_{chain, *this},
      contracts_{engine, Contracts::usual_capacity, this},
      blocks_{chain.state, chain.head, contracts_, options.validation} {
    if (log == nullptr) return;
    reader_.emplace(*log, chain.block() + 1);
    scout_.emplace(*log, chain.state, contracts_);
}

void BlockFeed::on_traces(const BlockTraces& traces) {
    if (reports_.traces) reports_.traces->write(traces);
}

void BlockFeed::on_verified(const BlockTraces& traces, const std::optional<FinalityRecord>& finality,
                            const Digest& action_root) {
    if (!stretch_.reported || !reports_.history) return;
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
        busy = executing_ != nullptr && scout_->advance(executing_->start, stretch_.horizon);
    }
}

void BlockFeed::apply(std::uint32_t last, const Stretch& stretch, const std::function<bool()>& pause) {
    if (stretch.reported && !stretch_.reported) start_reporting();
    stretch_ = stretch;
    // The whole state is read in place, so nothing may run past its block.
    whole_state_next_ = deltas_ && reports_.history->lacks_whole_state();
    if (whole_state_next_) last = chain_.block() + 1;
    const bool threaded = helpers_ != 0;
    const Engine engine = contracts_.engine();
    auto decode = [&, first = reader_->position.block, most_blocks = std::uint64_t{1}](std::size_t place) mutable {
        if (reader_->position.block != first && pause()) return false;
        Batch& batch = ring_[place];
        batch.start = reader_->position;
        reader_->read(batch.input,
                      static_cast<std::uint32_t>(std::min<std::uint64_t>(last, batch.start.block + most_blocks - 1)));
        if (threaded && engine.strategy() != Strategy::aot) batch.code = load_new_code(engine, batch.input);
        if (threaded) guess_keys(batch.input, batch.keys);
        // Keys take long, and the executor must not wait for many at once.
        constexpr std::size_t many_keys = 16;
        most_blocks = batch.input.blocks.size() * (batch.keys.size() < many_keys ? 4 : 1);
        return !batch.input.blocks.empty();
    };
    chain_.state.pool.slabs.expect(Slabs::Access::scattered);
    run_pipeline({.decode = decode,
                  .execute = [&](std::size_t place) { execute(ring_[place]); },
                  .verify = [&](std::size_t place) { verify(ring_[place]); }},
                 threaded);
    executing_ = nullptr;
    if (whole_state_next_)
        reports_.history->add_whole_state(chain_.head.id(), [&](const auto& emit) { deltas_->take_whole_state(emit); });
}

void BlockFeed::start_reporting() {
    const auto writes = [&](history::Log log) { return reports_.history && reports_.history->writes(log); };
    if (writes(history::Log::deltas)) deltas_.emplace(chain_.state);
    if (writes(history::Log::traces)) detail_ = options_.history.debug_mode ? Detail::console : Detail::traces;
    if (!reports_.traces) return;
    detail_ = Detail::console;
    reports_.traces->start(chain_.state);
}

void BlockFeed::execute(Batch& batch) {
    executing_ = &batch;
    blocks_.transactions().actions().use(&batch.keys);
    for (LoadedCode& code : std::exchange(batch.code, {})) contracts_.add(code.hash, std::move(code.contract));
    batch.applied.clear();
    batch.log.clear();
    batch.log.detail = detail_;
    batch.deltas.truncate(0);
    batch.delta_ends.clear();
    memory_.at(chain_.state.pool.size());
    for (const Block& block : batch.input.blocks) {
        batch.applied.push_back(blocks_.apply(block, batch.input.transactions_of(block), batch.log));
        if (!deltas_ || whole_state_next_) continue;
        deltas_->take_changes(batch.deltas);
        batch.delta_ends.push_back(batch.deltas.size());
    }
}

void BlockFeed::verify(Batch& batch) {
    verifying_ = &batch;
    verify_endorsements(batch.input.blocks, batch.applied, helpers_);
    verifier_.verify(batch.input, batch.applied, batch.log);
    if (Progress* progress = options_.progress) {
        progress->blocks_done += batch.applied.size();
        if (!batch.applied.empty()) progress->block = batch.input.blocks[batch.applied.size() - 1].header.number();
        progress->actions += batch.log.receipts.size();
    }
    if (stretch_.reported) interpreted_ += batch.log.interpreted;
    if (!stretch_.timed) return;
    actions_ += batch.log.receipts.size();
    if (options_.count_by_contract)
        for (const ActionReceipt& receipt : batch.log.receipts) ++by_contract_[receipt.receiver];
}

ReplayResult BlockFeed::result() const {
    ReplayResult result{.head = chain_.block(),
                        .head_id = chain_.head.id(),
                        .confirmed = verifier_.confirmed,
                        .actions = actions_,
                        .interpreted_actions = interpreted_};
    // A notified account that has no code is no contract.
    for (const auto& [name, count] : by_contract_)
        if (name == system_account || chain_.state.account(name).code_sequence != 0)
            result.actions_by_contract.emplace(name, count);
    return result;
}

}  // namespace oribi::replay
