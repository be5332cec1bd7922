#pragma once

#include "tools/chain/execution/action_runner.hpp"

namespace oribi::chain {

/// What a client's transaction did, whether or not it was kept. Its views last until the next call of whatever ran it.
struct Execution {
    TransactionReceipt receipt;  ///< With its bill, if it succeeded.
    TransactionView view;
    std::chrono::nanoseconds elapsed{};
    std::uint64_t net = 0;           ///< The bytes of NET that it used, even if it then failed.
    std::optional<Expense> expense;  ///< Likewise, if the engine counts fuel.

    std::optional<Error> error;
    Failure failure;  ///< What a trace keeps of that error.
    /// An account that the failing delivery looked for in vain.
    std::optional<Name> missing_account;
    /// A permission that a contract needed for an action that it sent, and that contract.
    std::optional<std::pair<PermissionLevel, Name>> missing_grant;

    /// Runs a transaction by calling `work`, which starts it on `actions` and may throw `Error`.
    void record(ActionRunner& actions, ReceiptLog& log, ReceiptHasher& hasher, const std::function<void()>& work);
};

}  // namespace oribi::chain
