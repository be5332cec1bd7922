#pragma once

#include "tools/chain/chain_state.hpp"
#include "tools/chain/execution/execution.hpp"

namespace oribi::chain {

/// One thread's way to read a chain. It writes only to caches of its own, so any number of views may be in use at once,
/// as long as the chain's controller is not.
class ChainView {
public:
    ChainView(const ChainState& chain, const Engine& engine)
        : tables{chain.state.tables}, chain_{chain}, contracts_{engine} {}

    [[nodiscard]] const ChainState& chain() const noexcept { return chain_; }
    [[nodiscard]] const State& state() const noexcept { return chain_.state; }
    [[nodiscard]] const HeaderState& head() const noexcept { return *chain_.head; }

    /// Runs a read-only transaction as if in a next block at `slot`. It has no authorization, and is billed nothing.
    /// Throws `Error` only for bytes that are no transaction.
    [[nodiscard]] Execution read(const PackedTransaction& transaction, BlockSlot slot, Bounds bounds);

    TableReader tables;

private:
    const ChainState& chain_;
    Contracts contracts_;
    std::optional<ActionRunner> actions_;  ///< It takes address space, and most views never need it.
    BlockDecoder decoder_;
    ReceiptHasher hasher_;
    ReceiptLog log_{.detail = Detail::timing};
};

}  // namespace oribi::chain
