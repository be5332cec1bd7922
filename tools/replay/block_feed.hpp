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

using namespace chain;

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
class BlockFeed final : private Observer {
public:
    /// Without a log it can only make trials.
    BlockFeed(const Engine& engine, ChainState& chain, const BlockLog* log, const ReplayOptions& options,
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
        LogPosition start;
        BlockBatch input;
        std::vector<LoadedCode> code;
        KnownKeys keys;
        ReceiptLog log;
        std::vector<AppliedBlock> applied;
        history::Buffer deltas;
        std::vector<std::size_t> delta_ends;  ///< One for each block, if they have any.
    };

    void on_traces(const BlockTraces& traces) override;
    void on_verified(const BlockTraces& traces, const std::optional<FinalityRecord>& finality,
                     const Digest& action_root) override;
    void on_suspect(Divergence& divergence, std::uint32_t block, const ActionReceipt& receipt,
                    const Digest& action_digest) override;
    void on_waiting(const Module& module) override;
    void start_reporting();
    void execute(Batch& batch);
    void verify(Batch& batch);

    const ReplayOptions& options_;
    unsigned helpers_;
    ChainState& chain_;
    Reports& reports_;
    std::array<Batch, Stages::ring_size> ring_;
    Stretch stretch_;
    Detail detail_ = Detail::receipts;
    bool whole_state_next_ = false;

    // For decoding and verifying.
    std::optional<BlockReader> reader_;
    Verifier verifier_;
    const Batch* verifying_ = nullptr;
    std::uint64_t actions_ = 0;
    std::uint64_t interpreted_ = 0;
    boost::unordered_flat_map<Name, std::uint64_t, KeyHash> by_contract_;

    // For executing.
    Contracts contracts_;
    BlockRunner blocks_;
    std::optional<Scout> scout_;
    std::optional<history::Deltas> deltas_;
    const Batch* executing_ = nullptr;
    MemoryWatch memory_;
};

}  // namespace oribi::replay
