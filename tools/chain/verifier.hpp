#pragma once

#include "support/output_file.hpp"
#include "tools/replay/block_runner.hpp"
#include "tools/replay/chain_state.hpp"

namespace oribi::replay {

/// Hashes the receipts of applied blocks and compares the result with the headers. Of the chain it touches only the
/// finality tree, so it can run behind the replay on another thread.
class Verifier {
public:
    explicit Verifier(ChainState& chain);

    /// Throws `Divergence`. If the log is detailed, it first writes each block's traces to `traces`.
    void verify(std::span<const Block> blocks, std::span<const AppliedBlock> applied, const ReceiptLog& log);

    /// The last block whose actions some header has confirmed.
    std::uint32_t confirmed;
    std::optional<OutputFile> traces;

private:
    /// A block's receipts, kept past their batch since a Savanna header shows a difference only later.
    struct Unconfirmed {
        std::uint32_t block = 0;
        std::vector<ActionReceipt> receipts;  ///< Their views are stale, except for their sizes.
        std::vector<AuthSequence> auth_sequences;
        std::vector<Digest> digests;

        void keep(std::uint32_t number, std::span<const ActionReceipt> all, std::span<const Digest> their_digests);
        void describe(std::string& json) const;
    };

    void check_legacy(const Header& header, std::span<const ActionReceipt> receipts);
    void check_savanna(const Header& header, const FinalityRecord& record);

    FinalityTree& finality_;
    ReceiptHasher hasher_;
    std::array<Unconfirmed, 8> unconfirmed_;  ///< A ring, by block number.
    std::string json_;
};

}  // namespace oribi::replay
