#include "tools/chain/chain_view.hpp"

#include "tools/chain/execution/transaction_runner.hpp"

namespace oribi::chain {
namespace {

void check_read_only(const State& state, const Transaction& transaction) {
    constexpr ErrorCode code = ErrorCode::transaction_exception;
    require(transaction.delay_sec == 0, code, "transaction cannot be delayed");
    for (const ActionList& actions : {transaction.context_free_actions, transaction.actions}) {
        for (const Action& action : actions) {
            (void)state.account(action.account, code);
            require(action.authorization.empty(), code, "a read-only action cannot have authorizations");
        }
    }
}

}  // namespace

Execution ChainView::read(const PackedTransaction& transaction, BlockSlot slot, Bounds bounds) {
    log_.clear();
    Execution execution{{.packed = transaction}};
    decoder_.expand(execution.receipt, log_.arena);
    const InputTransaction& input = execution.receipt.input;

    if (!actions_) actions_.emplace(state(), tables, contracts_);
    actions_->block = {head().number() + 1, slot, head().id(), head().next_era(), head().producers().producers};
    actions_->bounds = bounds;
    execution.record(*actions_, log_, hasher_, [&] {
        actions_->begin(input, time_of(slot), checks::trial, log_);
        check_read_only(state(), input.view);
        actions_->net.add(net_of(transaction, state().parameters.config));
        actions_->run(input.view.context_free_actions, input.view.actions);
        actions_->net.bytes = (actions_->net.bytes + net_word - 1) / net_word * net_word;
    });
    return execution;
}

}  // namespace oribi::chain
