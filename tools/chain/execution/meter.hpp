#pragma once

#include "tools/chain/state/state.hpp"

namespace oribi::chain {

/// The NET that a transaction uses as it runs.
struct NetUsage {
    std::uint64_t bytes = 0;
    std::uint64_t limit = ~std::uint64_t{0};

    void add(std::uint64_t more) {
        bytes += more;
        require(bytes <= limit, ErrorCode::tx_net_usage_exceeded, "it uses ", bytes, " bytes of NET but may use ",
                limit);
    }
};

/// An account's part of the chain's CPU or NET.
struct Quota {
    std::uint64_t allowed = 0;
    std::uint64_t used = 0;       ///< As of its last bill.
    std::uint64_t available = 0;  ///< As of its last bill.
    std::uint64_t used_now = 0;
};

/// Nothing if the account is unlimited. They throw `Error`.
[[nodiscard]] std::optional<Quota> net_quota(const State& state, const Account& account, BlockSlot now);
[[nodiscard]] std::optional<Quota> cpu_quota(const State& state, const Account& account, BlockSlot now);

/// Holds a transaction to the limits on CPU and NET. A node that replays does this for `onblock` and for deferred
/// transactions, which may fail in a valid block. No clock has a say in its CPU. It throws `Error`.
class Meter {
public:
    /// It is billed at least `cpu`. Fails if that is more than the block, the chain or the transaction itself allows.
    Meter(const State& state, const Transaction& transaction, std::uint64_t cpu, BlockSlot slot);

    [[nodiscard]] std::uint64_t cpu_limit() const noexcept { return cpu_limit_; }

    /// What it may use while it runs. That has some leeway, since it may yet buy its payers more.
    [[nodiscard]] NetUsage allowance(std::span<const Account* const> payers) const;

    /// Rounds `net` up to whole words. Returns the bill, if the payers can afford it with the stake that they have by
    /// now. `cpu_used` must be within `cpu_limit`.
    [[nodiscard]] Cost final_bill(std::span<const Account* const> payers, NetUsage& net,
                                  std::uint64_t cpu_used = 0) const;

private:
    const State& state_;
    std::uint64_t cpu_;
    BlockSlot slot_;
    std::uint64_t net_limit_;
    std::uint64_t cpu_limit_;
};

}  // namespace oribi::chain
