#include "tools/chain/execution/receipt_log.hpp"

#include "executor/antelope/coded_error.hpp"

namespace oribi::chain {

Failure Failure::of(const Error& error) {
    if (const auto* coded = dynamic_cast<const antelope::CodedError*>(&error)) return {coded->contract_code};
    if (!is_chain_error(error.code())) return {};
    if (error.code() == ErrorCode::restricted_error_code_exception) return {antelope::first_reserved_code + 1};
    return {antelope::first_reserved_code};
}

std::vector<const ActionTrace*> finished(std::span<const ActionTrace> actions) {
    std::vector<const ActionTrace*> order;
    for (const ActionTrace& action : actions)
        if (action.receipt) order.push_back(&action);
    std::ranges::sort(order, {}, &ActionTrace::receipt);
    return order;
}

void ReceiptLog::undo(TransactionTrace& trace, FeatureSet features) {
    if (traced()) {
        trace.undone.assign(receipts.begin() + static_cast<std::ptrdiff_t>(trace.start.receipts), receipts.end());
        ReceiptHasher hasher;
        hasher.digest(trace.undone, features);
        trace.undone_digests.assign(hasher.action_digests().begin(), hasher.action_digests().end());
    }
    trace.end.receipts = trace.start.receipts;
    receipts.resize(trace.start.receipts);
}

}  // namespace oribi::chain
