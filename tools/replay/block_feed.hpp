#pragma once

#include "tools/chain/verifier.hpp"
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

/// Moves the blocks of a log through decoding, execution and verification.
class BlockFeed final : private history::JsonTraces {
public:
    /// Without a log it can only make trials.
    BlockFeed(const Engine& engine, ChainState& chain, const BlockLog* log, const ReplayOptions& options);

    /// Applies at least one block, and goes on to `last` unless `pause`, which another thread may call, says so first.
    /// Either way the chain is then whole and verified. Throws `Divergence` or `InputError`.
    void apply(std::uint32_t last, const Stretch& stretch, const std::function<bool()>& pause);

    void attempt(Bytes transaction) { blocks_.attempt(transaction); }
    void wait_for_compiler() const { contracts_.wait(); }

    [[nodiscard]] std::optional<OutputFile>& traces() noexcept { return file; }
    /// The head and the counts.
    [[nodiscard]] ReplayResult result() const;

private:
    /// Blocks on their way through the pipeline.
    struct Batch {
        LogPosition start;
        BlockBatch input;
        std::vector<LoadedCode> code;
        ReceiptLog log;
        std::vector<AppliedBlock> applied;
    };

    void on_waiting(const Module& module) override;
    void execute(Batch& batch);
    void verify(const Batch& batch);

    const ReplayOptions& options_;
    const ChainState& chain_;
    std::array<Batch, Stages::ring_size> ring_;
    Stretch stretch_;

    // For decoding and verifying.
    std::optional<BlockReader> reader_;
    Verifier verifier_;
    std::uint64_t actions_ = 0;
    std::uint64_t interpreted_ = 0;
    boost::unordered_flat_map<Name, std::uint64_t, KeyHash> by_contract_;

    // For executing.
    Contracts contracts_;
    BlockRunner blocks_;
    std::optional<Scout> scout_;
    const Batch* executing_ = nullptr;
};

}  // namespace oribi::replay
