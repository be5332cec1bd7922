#pragma once

#include "tools/chain/execution/action_runner.hpp"

namespace oribi::chain {

/// What the receipt of a transaction that somebody sent says if it succeeds.
[[nodiscard]] inline Status status_of(const Transaction& transaction) {
    return transaction.delay_sec == 0 ? Status::executed : Status::delayed;
}

/// The NET of a transaction's own bytes. Signatures and context-free data may be pruned later, so they cost less.
[[nodiscard]] std::uint64_t net_of(const PackedTransaction& packed, const Config& config);

/// Applies whole transactions to a state, with their billing. It needs no blocks, only a `PendingBlock`.
class TransactionRunner {
public:
    TransactionRunner(State& state, Contracts& contracts) : state_{state}, actions_{state, contracts} {}

    [[nodiscard]] ActionRunner& actions() noexcept { return actions_; }

    /// Applies a transaction that somebody sent, and returns its bill. That is the receipt's, unless `checks` has
    /// limits: then the NET is counted, and a tariff in the bounds may raise the CPU. A failure throws `Error` and
    /// leaves the work half done, so open a `Session` first unless a failure is fatal.
    Cost apply(const TransactionReceipt& receipt, Checks checks, ReceiptLog& log);

    /// How a stored transaction ended.
    struct Retirement {
        Status status;
        std::uint64_t net = 0;
        std::optional<Error> cause;  ///< The error, if it ended in a soft or a hard failure.
    };

    /// Expires or runs a stored transaction, for the CPU that its block bills. If it fails, its sender gets `onerror`.
    /// Throws `Error` only if no block may hold it, or if it passes the runner's bounds.
    Retirement apply_deferred(const Digest& id, std::uint64_t cpu, ReceiptLog& log);

    /// Applies `onblock`, and returns its error if it fails, in which case it leaves nothing behind.
    std::optional<Error> apply_onblock(const Header& parent, ReceiptLog& log);

private:
    struct Attempt {
        TransactionTrace trace;
        std::optional<Error> error;
    };

    /// Holds the state's journal to the budget of the running transaction.
    class Budgeted;

    /// Runs a transaction that may fail in a valid block, with every check and limit. A failure is undone. With a
    /// `receiver`, that account gets the actions in place of their own.
    Attempt attempt(const InputTransaction& input, std::optional<Name> receiver, Time published, std::uint64_t cpu,
                    ReceiptLog& log);
    /// A transaction that the chain makes itself.
    [[nodiscard]] InputTransaction implicit(const Action& action, Arena& arena) const;
    /// The `onerror` transaction that tells a sender of a failure.
    [[nodiscard]] InputTransaction error_report(const Deferred& failed, Arena& arena) const;
    void check_form(const Transaction& transaction, Checks checks) const;
    void check_authority(const Transaction& transaction, std::vector<PublicKey> keys, Checks checks) const;
    void check_expiration_and_reference(const Transaction& transaction) const;
    /// Finds who pays for CPU and NET, and notes the use of each permission if `used`.
    void visit_authorizers(const Transaction& transaction, bool used);

    State& state_;
    ActionRunner actions_;
    std::vector<const Account*> payers_;
};

}  // namespace oribi::chain
