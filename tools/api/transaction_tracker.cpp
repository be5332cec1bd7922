#include "tools/api/transaction_tracker.hpp"

namespace oribi::api {

using namespace chain;

void TransactionTracker::add(const InputTransaction& transaction) {
    const std::scoped_lock lock{mutex_};
    set(transaction.id, {transaction.view.expiration});
}

void TransactionTracker::set(const Digest& id, const Status& status) {
    if (statuses_.insert_or_assign(id, status).second) order_.push_back(id);
    if (order_.size() <= capacity) return;
    const auto oldest = statuses_.find(order_.front());
    if (const std::optional<BlockStamp>& block = oldest->second.block; block && !oldest->second.is_forked_out) {
        earliest_ = block;
        while (!by_block_.empty() && by_block_.front().first < block->number()) by_block_.pop_front();
    }
    statuses_.erase(oldest);
    order_.pop_front();
}

std::optional<TransactionTracker::Status> TransactionTracker::find(const Digest& id) const {
    const std::scoped_lock lock{mutex_};
    const auto found = statuses_.find(id);
    return found == statuses_.end() ? std::nullopt : std::optional{found->second};
}

std::optional<BlockStamp> TransactionTracker::earliest() const {
    const std::scoped_lock lock{mutex_};
    return earliest_;
}

void TransactionTracker::on_verified(const BlockTraces& traces, const std::optional<FinalityRecord>& /*finality*/,
                                     const Digest& /*action_root*/) {
    const std::scoped_lock lock{mutex_};
    const BlockStamp block{traces.block.id, traces.block.header.slot};
    if (!earliest_) earliest_ = block;
    std::vector<Digest> ids;
    for (const TransactionReceipt& receipt : traces.entries)
        if (receipt.packed) set(ids.emplace_back(receipt.input.id), {receipt.input.view.expiration, block});
    if (!ids.empty()) by_block_.emplace_back(block.number(), std::move(ids));
}

void TransactionTracker::on_popped(const HeaderState& popped) {
    const std::scoped_lock lock{mutex_};
    if (earliest_ && earliest_->id == popped.id()) earliest_.reset();
    if (by_block_.empty() || by_block_.back().first != popped.number()) return;
    for (const Digest& id : by_block_.back().second)
        if (const auto found = statuses_.find(id); found != statuses_.end()) found->second.is_forked_out = true;
    by_block_.pop_back();
}

}  // namespace oribi::api
