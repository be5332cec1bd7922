#pragma once

#include "support/memory_left.hpp"
#include "support/pipeline.hpp"
#include "tools/chain/controller.hpp"
#include "tools/chain/execution/look_ahead.hpp"
#include "tools/history/deltas.hpp"
#include "tools/history/state_history.hpp"
#include "tools/history/traces.hpp"
#include "tools/replay/code_prefetcher.hpp"
#include "tools/replay/replay.hpp"

namespace oribi::replay {

/// How a range of blocks is treated.
struct Phase {
    std::uint32_t horizon = 0;  ///< No later block is read, even to find code.
    bool reported = false;
    bool timed = false;
};

/// What is written of the reported blocks.
struct Reports {
    std::optional<history::JsonTraces> traces;
    std::optional<history::StateHistory> history;
};

/// Moves the blocks of a log through a controller in three stages: decoding with the checks of headers and signatures,
/// execution, and the checks of roots.
class BlockFeed final : private chain::Observer {
public:
    /// Without a log it can only make trials.
    BlockFeed(const Engine& engine, std::unique_ptr<chain::ChainState> chain, const chain::BlockLog* log,
              const ReplayOptions& options, Reports& reports);

    /// Applies at least one block, and goes on to `last` unless `pause`, which another thread may call, says so first.
    /// Either way the chain is then whole and verified. Throws `Divergence` or `InputError`.
    void apply(std::uint32_t last, const Phase& phase, const std::function<bool()>& pause);

    /// Runs a transaction as the producer of the next block would, and undoes it. Returns its error, if it has one.
    [[nodiscard]] std::optional<antelope::Error> attempt(Bytes transaction);
    void wait_for_compiler() const { contracts_.wait(); }
    void optimise_contracts() const { contracts_.optimise(); }

    [[nodiscard]] std::uint32_t confirmed() const noexcept { return controller_.confirmed(); }
    /// The head and the counts.
    [[nodiscard]] ReplayResult result() const;
    [[nodiscard]] std::unique_ptr<chain::ChainState> release_chain() noexcept;

private:
    /// Blocks on their way through the pipeline.
    struct Batch {
        chain::LogPosition start;
        chain::BlockBatch input;
        std::vector<chain::CheckedHeader> headers;
        std::optional<chain::Fault> forgery;  ///< What is wrong with the signatures of the last block.
        std::vector<chain::NewCode> code;
        antelope::KnownKeys keys;
        chain::ReceiptLog log;
        std::vector<chain::ExecutedBlock> executed;
        history::Buffer deltas;
        std::vector<std::size_t> delta_ends;  ///< One for each block, if they have any.
    };

    void on_traces(const chain::BlockTraces& traces) override;
    void on_verified(const chain::BlockTraces& traces, const std::optional<chain::FinalityRecord>& finality,
                     const antelope::Digest& action_root) override;
    void on_suspect(chain::Divergence& divergence, std::uint32_t block, const chain::ActionReceipt& receipt,
                    const antelope::Digest& action_digest) override;
    void on_waiting(const Module& module);
    void start_reporting();
    void check_headers(Batch& batch);
    void check_signatures(Batch& batch) const;
    void execute(Batch& batch);
    [[noreturn]] void execute_forgery(Batch& batch, std::size_t place);
    void verify(Batch& batch);

    const ReplayOptions& options_;
    unsigned helpers_;
    Reports& reports_;
    chain::Contracts contracts_;
    chain::Controller controller_;
    chain::Subscription<chain::Observer> subscription_;
    std::array<Batch, Stages::ring_size> ring_;
    Phase phase_;
    chain::Detail detail_ = chain::Detail::receipts;
    bool whole_state_next_ = false;

    // For decoding.
    std::optional<chain::BlockReader> reader_;
    chain::SharedHeaderState checked_;        ///< The state after the last header that was checked.
    std::optional<chain::Fault> next_fault_;  ///< What is wrong with the header after that one.

    // For executing.
    std::optional<CodePrefetcher> prefetcher_;
    std::optional<history::Deltas> deltas_;
    const Batch* executing_ = nullptr;
    MemoryWatch memory_;

    // For verifying.
    const Batch* verifying_ = nullptr;
    std::uint64_t actions_ = 0;
    std::uint64_t interpreted_ = 0;
    boost::unordered_flat_map<antelope::Name, std::uint64_t, chain::KeyHash> by_contract_;
};

}  // namespace oribi::replay
