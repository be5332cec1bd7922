#include "tools/replay/block_feed.hpp"

#include "support/cpu.hpp"

namespace oribi::replay {

BlockFeed::BlockFeed(const Engine& engine, ChainState& chain, const BlockLog* log, const ReplayOptions& options)
    : options_{options},
      chain_{chain},
      verifier_{chain, *this},
      contracts_{engine, Contracts::usual_capacity, this},
      blocks_{chain.state, chain.head, contracts_} {
    if (log == nullptr) return;
    reader_.emplace(*log, chain.block() + 1);
    scout_.emplace(*log, chain.state, contracts_);
}

void BlockFeed::on_waiting(const Module& module) {
    using namespace std::chrono_literals;
    for (bool busy = true; module.wait_for(busy ? 0ms : 20ms).state == CompileState::compiling;) {
        if (options_.stop != nullptr && *options_.stop) return module.cancel();
        busy = executing_ != nullptr && scout_->advance(executing_->start, stretch_.horizon);
    }
}

void BlockFeed::apply(std::uint32_t last, const Stretch& stretch, const std::function<bool()>& pause) {
    stretch_ = stretch;
    const bool threaded = options_.threaded.value_or(available_cores() > 1);
    const Engine engine = contracts_.engine();
    const auto decode = [&, first = reader_->position.block](std::size_t place) {
        if (reader_->position.block != first && pause()) return false;
        Batch& batch = ring_[place];
        batch.start = reader_->position;
        reader_->read(batch.input, last);
        if (threaded && engine.strategy() != Strategy::aot) batch.code = load_new_code(engine, batch.input);
        return !batch.input.blocks.empty();
    };
    run_pipeline({.decode = decode,
                  .execute = [&](std::size_t place) { execute(ring_[place]); },
                  .verify = [&](std::size_t place) { verify(ring_[place]); }},
                 threaded);
    executing_ = nullptr;
}

void BlockFeed::execute(Batch& batch) {
    executing_ = &batch;
    for (LoadedCode& code : std::exchange(batch.code, {})) contracts_.add(code.hash, std::move(code.contract));
    batch.applied.clear();
    batch.log.clear();
    batch.log.detailed = stretch_.reported && !options_.traces.empty();
    for (const Block& block : batch.input.blocks)
        batch.applied.push_back(blocks_.apply(block, batch.input.transactions_of(block), batch.log));
}

void BlockFeed::verify(const Batch& batch) {
    verifier_.verify(batch.input.blocks, batch.applied, batch.log);
    if (Progress* progress = options_.progress) {
        progress->blocks_done += batch.applied.size();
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
