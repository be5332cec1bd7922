#pragma once

#include "support/memory_left.hpp"
#include "tools/chain/verifier.hpp"
#include "tools/history/deltas.hpp"
#include "tools/history/state_history.hpp"
#include "tools/history/traces.hpp"
#include "tools/replay/pipeline.hpp"
#include "tools/replay/replay.hpp"
#include "tools/replay/scout.hpp"

namespace oribi::replay {

/// How a run of blocks is treated.
struct Stretch {
    std::uint32_t horizon = 0;  ///< No later block is read, even to find code.
    bool reported = false;
    bool timed = false;
};

/// What is written of the reported blocks.
struct Reports {
    std::optional<history::JsonTraces> traces;
    std::optional<history::StateHistory> history;
};

/// Moves the blocks of a log through decoding, execution and verification.
class BlockFeed final : private chain::Observer {
public:
    /// Without a log it can only make trials.
    BlockFeed(const Engine& engine, chain::ChainState& chain, const chain::BlockLog* log, const ReplayOptions& options,
              Reports& reports);

    /// Applies at least one block, and goes on to `last` unless `pause`, which another thread may call, says so first.
    /// Either way the chain is then whole and verified. Throws `Divergence` or `InputError`.
    void apply(std::uint32_t last, const Stretch& stretch, const std::function<bool()>& pause);

    void attempt(Bytes transaction) { blocks_.attempt(transaction); }
    void wait_for_compiler() const { contracts_.wait(); }

    [[nodiscard]] std::uint32_t confirmed() const noexcept { return verifier_.confirmed; }
    /// The head and the counts.
    [[nodiscard]] ReplayResult result() const;

private:
    /// Blocks on their way through the pipeline.
    struct Batch {
        chain::LogPosition start;
        chain::BlockBatch input;
        std::vector<LoadedCode> code;
        antelope::KnownKeys keys;
        chain::ReceiptLog log;
        std::vector<chain::AppliedBlock> applied;
        history::Buffer deltas;
        std::vector<std::size_t> delta_ends;  ///< One for each block, if they have any.
    };

    void on_traces(const chain::BlockTraces& traces) override;
    void on_verified(const chain::BlockTraces& traces, const std::optional<chain::FinalityRecord>& finality,
                     const antelope::Digest& action_root) override;
    void on_suspect(chain::Divergence& divergence, std::uint32_t block, const chain::ActionReceipt& receipt,
                    const antelope::Digest& action_digest) override;
    void on_waiting(const Module& module) override;
    void start_reporting();
    void execute(Batch& batch);
    void verify(Batch& batch);

    const ReplayOptions& options_;
    unsigned helpers_;
    chain::ChainState& chain_;
    Reports& reports_;
    std::array<Batch, Stages::ring_size> ring_;
    Stretch stretch_;
    chain::Detail detail_ = chain::Detail::receipts;
    bool whole_state_next_ = false;

    // For decoding and verifying.
    std::optional<chain::BlockReader> reader_;
    chain::Verifier verifier_;
    const Batch* verifying_ = nullptr;
    std::uint64_t actions_ = 0;
    std::uint64_t interpreted_ = 0;
    boost::unordered_flat_map<antelope::Name, std::uint64_t, chain::KeyHash> by_contract_;

    // For executing.
    chain::Contracts contracts_;
    chain::BlockRunner blocks_;
    std::optional<Scout> scout_;
    std::optional<history::Deltas> deltas_;
    const Batch* executing_ = nullptr;
    MemoryWatch memory_;
};

}  // namespace oribi::replay
