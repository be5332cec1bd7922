#pragma once

#include "tools/chain/execution/action_runner.hpp"

namespace oribi::chain {

/// Applies whole transactions to a state, with their billing. It needs no blocks, only a `PendingBlock`.
class TransactionRunner {
public:
    TransactionRunner(State& state, Contracts& contracts) : TransactionRunner{state, contracts, state.tables} {}
    /// Contracts reach the state's tables through `database`, which may watch what they do.
    TransactionRunner(State& state, Contracts& contracts, Database& database)
        : state_{state}, actions_{state, contracts, database} {}

    [[nodiscard]] ActionRunner& actions() noexcept { return actions_; }

    /// Takes the declared authorizations as signed. A failure throws `Error` and leaves the work half done, so open a
    /// `Session` first unless a failure is fatal.
    Status apply(const InputTransaction& transaction, Cost cost, Checks checks, ReceiptLog& log);

    /// Applies a client's transaction with all of a producer's checks, and returns its bill, whose CPU is the least
    /// that the chain allows. Without credentials, the declared authorizations count as signed. It fails as `apply`
    /// does.
    Cost produce(const TransactionReceipt& sent, const std::optional<Credentials>& credentials, ReceiptLog& log);

    /// Applies a block's transaction with all of a validator's checks, for the CPU that the block bills. It fails as
    /// `apply` does.
    Status validate(const TransactionReceipt& receipt, ReceiptLog& log);

    /// Runs the actions of a transaction that has no authorization, and bills nothing.
    void read(const InputTransaction& input, ReceiptLog& log);

    /// How a stored transaction ended.
    struct Retirement {
        Status status;
        std::uint64_t net = 0;
        std::optional<Error> cause;  ///< Of a soft or a hard failure.
    };

    /// Expires or runs a stored transaction, for the CPU that its block bills. If it fails, its sender gets `onerror`.
    /// Throws `Error` only if no block may hold it.
    Retirement apply_deferred(const Digest& id, std::uint64_t cpu, ReceiptLog& log);

    /// Applies `onblock`, which leaves nothing behind if it fails.
    void apply_onblock(const Header& parent, ReceiptLog& log);

private:
    struct Attempt {
        TransactionTrace trace;
        std::optional<Error> error;
    };

    /// What `produce` and `validate` share. The trace that it returns is not in the log.
    TransactionTrace run_checked(const TransactionReceipt& sent, const std::optional<Credentials>& credentials,
                                 std::uint64_t cpu, Checks checks, ReceiptLog& log);
    /// Runs the actions, or stores a delayed transaction and returns the RAM for that.
    std::optional<RamDelta> run_or_store(const InputTransaction& input);
    /// Runs a transaction that may fail in a valid block, with every check and limit. A failure is undone. With a
    /// `receiver`, that account gets the actions in place of their own.
    Attempt attempt(const InputTransaction& input, std::optional<Name> receiver, Time published, std::uint64_t cpu,
                    ReceiptLog& log);
    /// A transaction that the chain makes itself.
    [[nodiscard]] InputTransaction implicit(const Action& action, Arena& arena) const;
    /// The `onerror` transaction that tells a sender of a failure.
    [[nodiscard]] InputTransaction error_report(const Deferred& failed, Arena& arena) const;
    void check_input(const Transaction& transaction, Checks checks) const;
    void check_expiration_and_reference(const Transaction& transaction) const;
    /// Finds who pays for CPU and NET, and notes the use of each permission if `used`.
    void visit_authorizers(const Transaction& transaction, bool used);

    State& state_;
    ActionRunner actions_;
    std::vector<Account*> payers_;
};

}  // namespace oribi::chain
