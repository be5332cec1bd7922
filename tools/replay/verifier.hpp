#pragma once

#include "tools/replay/block_runner.hpp"
#include "tools/replay/consensus/finality_tree.hpp"
#include "tools/replay/output_file.hpp"

namespace oribi::replay {

/// Hashes the receipts of applied blocks and compares the result with the headers. It does not touch the state, so it
/// can run behind the replay on another thread.
class Verifier {
public:
    /// Throws `Divergence`. If the log is detailed, it first writes each block's traces to `traces`.
    void verify(std::span<const Block> blocks, std::span<const AppliedBlock> applied, const ReceiptLog& log);

    /// The last block whose actions some header has confirmed.
    std::uint32_t confirmed = 1;
    FinalityTree finality;
    std::optional<OutputFile> traces;

private:
    void check_roots(const Header& header, const std::optional<FinalityRecord>& record);

    ReceiptHasher hasher_;
    std::string json_;
};

}  // namespace oribi::replay
