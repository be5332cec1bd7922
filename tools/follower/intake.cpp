#include "tools/follower/intake.hpp"

#include "support/cpu.hpp"
#include "support/parallel.hpp"
#include "tools/chain/blocks/signing.hpp"
#include "tools/chain/wall_clock.hpp"

namespace oribi::follower {
namespace {

using namespace chain;

/// About what a block takes besides its bytes and its transactions, most of it for the header state.
constexpr std::size_t block_overhead = 16 << 10;
/// A node allows for clocks that differ by this much.
constexpr Time clock_skew = 15 * one_second;

}  // namespace

Intake::Intake(BlockTree& tree, const State& state, Engine engine, ValidationMode validation, Handlers handlers)
    : tree_{tree},
      chain_id_{state.chain_id},
      limits_{state.parameters.wasm},
      engine_{std::move(engine)},
      validation_{validation},
      handlers_{std::move(handlers)},
      thread_{[this](const std::stop_token& stop) { run(stop); }} {}

void Intake::add(ConnectionId source, Blob message) {
    const std::scoped_lock lock{mutex_};
    waiting_.push_back({source, std::move(message)});
    waiting_bytes_ += waiting_.back().weight();
    changed_.notify_one();
}

bool Intake::has_room() const {
    const std::scoped_lock lock{mutex_};
    return waiting_bytes_ < max_waiting_bytes;
}

bool Intake::is_idle() const {
    const std::scoped_lock lock{mutex_};
    return !is_working_ && waiting_.empty();
}

std::vector<Intake::Message> Intake::take_batch(const std::stop_token& stop) {
    constexpr std::size_t most_blocks = 64, most_bytes = 256 << 10;
    while (tree_.tips().weight > max_ready_bytes && handlers_.is_chain_busy() && !stop.stop_requested())
        std::this_thread::sleep_for(std::chrono::milliseconds{2});
    std::unique_lock lock{mutex_};
    is_working_ = !waiting_.empty();
    if (!is_working_) handlers_.on_idle();
    is_working_ = changed_.wait(lock, stop, [&] { return !waiting_.empty(); });
    std::vector<Message> batch;
    for (std::size_t bytes = 0; !waiting_.empty() && batch.size() < most_blocks && bytes < most_bytes;
         waiting_.pop_front()) {
        const Message& message = batch.emplace_back(std::move(waiting_.front()));
        bytes += message.bytes.size();
        waiting_bytes_ -= message.weight();
    }
    return batch;
}

void Intake::run(const std::stop_token& stop) try {
    const unsigned cores = available_cores();
    while (!stop.stop_requested()) {
        std::vector<SharedBlock> blocks;
        for (Message& message : take_batch(stop))
            if (SharedBlock block = decode(std::move(message), blocks)) blocks.push_back(std::move(block));

        std::vector<std::optional<Fault>> faults(blocks.size());
        for_each_in_parallel(blocks.size(), std::min<std::size_t>(blocks.size(), cores),
                             [&](std::size_t i) { faults[i] = prepare(*blocks[i]); });
        std::vector<BlockBatch*> sound;
        for (std::size_t i = 0; i < blocks.size(); ++i)
            faults[i] ? refuse(blocks[i]->source, to_string(*faults[i])) : sound.push_back(&blocks[i]->batch);
        if (validation_ == ValidationMode::full) recover_keys(chain_id_, sound, cores);
        for (std::size_t i = 0; i < blocks.size(); ++i)
            if (!faults[i]) tree_.add(blocks[i]);
        if (!blocks.empty()) handlers_.on_added();
    }
} catch (const std::exception&) {
    handlers_.on_failure(std::current_exception());
}

// An id does not cover a block's signatures, so a block of the batch with the same id may be a forgery of this one.
SharedBlock Intake::decode(Message message, std::span<const SharedBlock> earlier) try {
    auto received = std::make_shared<ReceivedBlock>(message.source, std::move(message.bytes));
    Block& block = received->batch.blocks.front();
    if (received->number() <= tree_.tips().final->number() || tree_.find(block.id)) return nullptr;
    const auto before = std::ranges::find(earlier, block.header.previous, &ReceivedBlock::id);
    const SharedHeaderState parent =
        before != earlier.end() ? (*before)->header.state : tree_.find(block.header.previous);
    if (!parent) {
        handlers_.on_unlinkable(message.source);
        return nullptr;
    }
    require(time_of(block.header.slot) <= wall_time() + clock_skew, ErrorCode::assert_exception, "block ",
            received->number(), " is from the future, by this machine's clock");
    received->header = check_header(*parent, block, Validation::everything);
    received->weight = block_overhead + received->bytes.size() + block.transaction_count * sizeof(TransactionReceipt);
    received->weight += decoder_.expand(block, received->batch);
    return received;
} catch (const Divergence& divergence) {
    refuse(message.source, divergence.what());
    return nullptr;
} catch (const Error& error) {
    refuse(message.source, error.what());
    return nullptr;
}

std::optional<Fault> Intake::prepare(ReceivedBlock& block) const {
    if (std::optional<Fault> fault =
            verify_signatures(block.block(), std::exchange(block.header.endorsement, {}).value()))
        return fault;
    if (engine_.strategy() != Strategy::aot)
        block.code = load_new_code(engine_, block.batch, block.header.state->features, limits_);
    guess_keys(block.batch, block.keys);
    return std::nullopt;
}

void Intake::refuse(ConnectionId source, const std::string& cause) {
    {
        const std::scoped_lock lock{mutex_};
        std::erase_if(waiting_, [&](const Message& message) {
            if (message.source == source) waiting_bytes_ -= message.weight();
            return message.source == source;
        });
    }
    handlers_.on_bad_block(source, cause);
}

}  // namespace oribi::follower
