#include "tools/chain/execution/meter.hpp"

#include <boost/container/small_vector.hpp>

namespace oribi::chain {
namespace {

constexpr std::uint64_t whole_words(std::uint64_t bytes) { return bytes / net_word * net_word; }

/// An account's part of the chain's CPU or NET over a window of time.
struct Share {
    std::uint64_t allowed;
    Accumulator used;  ///< As of now.
    std::uint32_t window;

    [[nodiscard]] Uint128 scaled_use() const { return Uint128{used.scaled_average} * window; }

    [[nodiscard]] Uint128 use() const { return (scaled_use() + Accumulator::scale - 1) / Accumulator::scale; }

    [[nodiscard]] std::uint64_t available() const {
        return use() < allowed ? allowed - static_cast<std::uint64_t>(use()) : 0;
    }

    /// An account that is over its share cannot even pay nothing.
    [[nodiscard]] bool covers(std::uint64_t amount) const {
        return amount == 0 ? scaled_use() / Accumulator::scale <= allowed : amount <= available();
    }
};

/// Nothing if the account is unlimited.
std::optional<Share> share_of(std::int64_t weight, std::uint64_t total_weight, std::uint64_t virtual_limit,
                              Accumulator used, BlockSlot slot, std::uint32_t window) {
    if (weight < 0 || total_weight == 0) return std::nullopt;
    // A weight counts at once, but the total only from the next block, so a share can be any multiple of the whole.
    const Uint128 allowed = Uint128{virtual_limit} * window * static_cast<std::uint64_t>(weight) / total_weight;
    require(allowed <= std::numeric_limits<std::int64_t>::max(), ErrorCode::transaction_exception,
            "an account's share of the chain is too large to count");
    used.add(0, slot, window);
    return Share{static_cast<std::uint64_t>(allowed), used, window};
}

std::optional<Share> net_share(const State& state, const Account& account, BlockSlot slot) {
    return share_of(account.latest_limits().net_weight, state.usage.total_net_weight, state.usage.virtual_net_limit,
                    account.net_usage, slot, state.usage_config.account_net_window);
}

std::optional<Share> cpu_share(const State& state, const Account& account, BlockSlot slot) {
    return share_of(account.latest_limits().cpu_weight, state.usage.total_cpu_weight, state.usage.virtual_cpu_limit,
                    account.cpu_usage, slot, state.usage_config.account_cpu_window);
}

/// The least of what is left of the block, the chain's limit, and the transaction's own unless that is 0.
std::uint64_t limit_of(std::uint64_t left_in_block, std::uint64_t chains, std::uint64_t own) {
    return std::min({left_in_block, chains, own == 0 ? chains : own});
}

std::optional<Quota> quota_of(const std::optional<Share>& now, const Accumulator& last_billed) {
    if (!now) return std::nullopt;
    const Share then{now->allowed, last_billed, now->window};
    return Quota{now->allowed, static_cast<std::uint64_t>(then.use()), then.available(),
                 static_cast<std::uint64_t>(now->use())};
}

}  // namespace

std::optional<Quota> net_quota(const State& state, const Account& account, BlockSlot now) {
    return quota_of(net_share(state, account, now), account.net_usage);
}

std::optional<Quota> cpu_quota(const State& state, const Account& account, BlockSlot now) {
    return quota_of(cpu_share(state, account, now), account.cpu_usage);
}

Meter::Meter(const State& state, const Transaction& transaction, std::uint64_t cpu, BlockSlot slot)
    : state_{state},
      cpu_{cpu},
      slot_{slot},
      net_limit_{limit_of(state.usage_config.net.maximum - state.usage.pending_net,
                          state.parameters.config.max_transaction_net_usage,
                          transaction.max_net_usage_words * net_word)},
      cpu_limit_{limit_of(state.usage_config.cpu.maximum - state.usage.pending_cpu,
                          state.parameters.config.max_transaction_cpu_usage,
                          transaction.max_cpu_usage_ms * std::uint64_t{1000})} {
    require(cpu <= cpu_limit_, ErrorCode::tx_cpu_usage_exceeded, "it is billed ", cpu, " us of CPU but may use ",
            cpu_limit_);
}

NetUsage Meter::allowance(std::span<const Account* const> payers) const {
    std::uint64_t limit = net_limit_;
    for (const Account* payer : payers) {
        // Only for its failure: the CPU is compared at the end.
        (void)cpu_share(state_, *payer, slot_);
        if (const auto net = net_share(state_, *payer, slot_))
            limit = std::min(limit, net->available() + state_.parameters.config.net_usage_leeway);
    }
    return {.limit = whole_words(limit)};
}

Cost Meter::final_bill(std::span<const Account* const> payers, NetUsage& net, std::uint64_t cpu_used) const {
    boost::container::small_vector<std::pair<std::optional<Share>, std::optional<Share>>, 2> shares;
    for (const Account* payer : payers)
        shares.emplace_back(net_share(state_, *payer, slot_), cpu_share(state_, *payer, slot_));
    // A trace shows whether a failure came before this.
    net.bytes = whole_words(net.bytes + net_word - 1);
    const Cost cost{std::max(cpu_, cpu_used), net.bytes};
    require(cost.cpu >= state_.parameters.config.min_transaction_cpu_usage, ErrorCode::transaction_exception,
            "it is billed less CPU than the minimum");
    for (std::size_t i = 0; i < payers.size(); ++i) {
        const Account* payer = payers[i];
        const auto& [net_part, cpu_part] = shares[i];
        require(!net_part || net_part->covers(cost.net), ErrorCode::tx_net_usage_exceeded, payer->name,
                " cannot pay for ", cost.net, " bytes of NET");
        require(!cpu_part || cpu_part->covers(cost.cpu), ErrorCode::tx_cpu_usage_exceeded, payer->name,
                " cannot pay for ", cost.cpu, " us of CPU");
    }
    return cost;
}

}  // namespace oribi::chain
