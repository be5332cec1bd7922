#include "tools/chain/execution/execution.hpp"

#include "tools/chain/execution/authorization.hpp"

namespace oribi::chain {

void Execution::record(ActionRunner& actions, ReceiptLog& log, ReceiptHasher& hasher,
                       const std::function<void()>& work) {
    const LogMark start = log.mark();
    const auto started = std::chrono::steady_clock::now();
    try {
        work();
    } catch (const Error& thrown) {
        error = thrown;
        failure = Failure::of(thrown);
        actions.trace_failure(failure);
        const auto* const missing = dynamic_cast<const MissingAccount*>(&thrown);
        missing_account = missing != nullptr ? missing->account : actions.missed_account();
        if (const auto* lack = dynamic_cast<const UnsatisfiedPermission*>(&thrown); lack != nullptr && lack->contract)
            missing_grant.emplace(lack->level, *lack->contract);
    }
    elapsed = std::chrono::steady_clock::now() - started;
    net = actions.net.bytes;
    const auto receipts = std::span{log.receipts}.subspan(start.receipts);
    if (log.traced()) hasher.digest(receipts, actions.features());
    view = {receipt.input.id, actions.block.number,   actions.block.slot, std::span{log.actions}.subspan(start.actions),
            receipts,         hasher.action_digests()};
    if (const std::optional<std::uint64_t> fuel = actions.fuel_used()) {
        expense = {*fuel, std::max<std::uint64_t>(receipt.cpu, actions.cpu_used()), net};
        for (const ActionTrace& trace : view.actions) expense->ram += trace.expense.ram;
    }
}

}  // namespace oribi::chain
