#pragma once

#include "tools/chain/chain_state.hpp"
#include "tools/chain/consensus/header_rules.hpp"
#include "tools/chain/execution/block_runner.hpp"
#include "tools/chain/verifier.hpp"

namespace oribi::chain {

class OpenBlock;

/// Owns a chain, and is the only thing that changes it. It has four verbs: `apply` a block, `build` one, `pop` the
/// head, and `commit_through` a block. One thread calls them, and while it calls none, any number may read through a
/// `ChainView`. docs/chain.md has the design.
class Controller {
public:
    Controller(std::unique_ptr<ChainState> chain, Contracts& contracts, Validation validation);

    /// With the transactions of the block that is being built, if one is.
    [[nodiscard]] const ChainState& chain() const noexcept { return *chain_; }
    [[nodiscard]] const HeaderState& head() const noexcept { return *chain_->head; }
    /// The header state of the latest block that `pop` cannot take back.
    [[nodiscard]] const HeaderState& committed() const noexcept {
        return reversible_.empty() ? head() : *reversible_.front().parent;
    }
    /// The last block whose actions some header has confirmed.
    [[nodiscard]] std::uint32_t confirmed() const noexcept { return verifier_.confirmed; }

    Subscription<Observer> watch(Observer& observer) { return {observers_, observer}; }
    Subscription<StateObserver> watch(StateObserver& observer) { return {chain_->state.journal.observers, observer}; }

    /// Checks a block, applies it on the head, and keeps the means to `pop` it. A faulty block changes nothing.
    [[nodiscard]] std::optional<Fault> apply(const Block& block, Receipts receipts,
                                             const Intervention& intervention = {});
    /// Applies a block whose header has been checked, and its signatures too if they are to be.
    [[nodiscard]] std::optional<Fault> apply(const Block& block, Receipts receipts, SharedHeaderState header,
                                             const Intervention& intervention = {});

    /// Opens a block on the head, which activates `features` besides those that were pre-activated. No other verb but
    /// `commit_through` may be called while it is open. Throws `Divergence` if it cannot have those features.
    [[nodiscard]] std::unique_ptr<OpenBlock> build(BlockSlot slot, std::vector<Digest> features = {},
                                                   const Intervention& intervention = {});

    /// Takes back the head, which must be later than `committed`.
    void pop();
    /// Gives up the means to take back the blocks up to this one.
    void commit_through(std::uint32_t block) noexcept;

    // An irreversible block needs no undo, and so is applied in two halves that overlap with those of its neighbours.
    // Both throw `Divergence`, after which the chain is of no use.

    /// Commits the head, and runs a block whose header has been checked. The log and the block must last until
    /// `verify`.
    [[nodiscard]] ExecutedBlock execute(const Block& block, Receipts receipts, SharedHeaderState header,
                                        ReceiptLog& log);
    /// Checks the roots of the oldest executed block that has not had this call. Another thread may make it.
    void verify(const ExecutedBlock& executed) { verifier_.verify(executed); }

    /// For what a driver may tune: the bounds of a transaction, and the keys that were recovered ahead.
    [[nodiscard]] ActionRunner& actions() noexcept { return runner_.transactions().actions(); }
    /// Ends the controller's use of the chain.
    [[nodiscard]] std::unique_ptr<ChainState> release() noexcept { return std::move(chain_); }

    Validation validation;
    Detail detail = Detail::receipts;  ///< How much `apply` and `build` keep of what transactions do.

private:
    friend OpenBlock;

    /// What takes back a block.
    struct Reversible {
        SharedHeaderState parent;
        FinalityTree parent_finality;
        BlockUndo undo;
    };

    [[nodiscard]] ExecutedBlock run(const Block& block, Receipts receipts, SharedHeaderState header,
                                    const Intervention& intervention, ReceiptLog& log);
    /// Verifies a block that ran within `session`, and makes it the head.
    void accept(const ExecutedBlock& executed, Session& session);

    std::unique_ptr<ChainState> chain_;
    std::vector<Observer*> observers_;
    BlockRunner runner_;
    Verifier verifier_;
    ReceiptLog log_;
    std::deque<Reversible> reversible_;  ///< The oldest first.
};

}  // namespace oribi::chain
