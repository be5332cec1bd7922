#pragma once

#include "tools/api/node.hpp"
#include "tools/chain/observer.hpp"

namespace oribi::api {

/// Remembers what became of the latest transactions, for `get_transaction_status`. Any thread may use it.
class TransactionTracker final : public chain::Observer {
public:
    static constexpr std::size_t capacity = 100'000;

    struct Status {
        std::uint32_t expiration = 0;
        std::optional<BlockStamp> block;  ///< The last that held it, which may have been popped since.
        bool is_forked_out = false;
    };

    /// Notes a transaction that the node has accepted, and that is in no block yet.
    void add(const chain::InputTransaction& transaction);

    [[nodiscard]] std::optional<Status> find(const antelope::Digest& id) const;
    /// The oldest block of which nothing has been forgotten, if there has been a block.
    [[nodiscard]] std::optional<BlockStamp> earliest() const;

private:
    void on_verified(const chain::BlockTraces& traces, const std::optional<chain::FinalityRecord>& finality,
                     const antelope::Digest& action_root) override;
    void on_popped(const chain::HeaderState& popped) override;
    void set(const antelope::Digest& id, const Status& status);

    mutable std::mutex mutex_;
    boost::unordered_flat_map<antelope::Digest, Status, chain::KeyHash> statuses_;
    std::deque<antelope::Digest> order_;  ///< The oldest first.
    /// The ids in each block that has any. Those of old blocks go as they are forgotten.
    std::deque<std::pair<std::uint32_t, std::vector<antelope::Digest>>> by_block_;
    std::optional<BlockStamp> earliest_;
};

}  // namespace oribi::api
