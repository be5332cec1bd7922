#pragma once

// CPU and NET accounting. No contract can read it, but it can fail `onblock` and deferred transactions, and is part of
// a snapshot. The structs are laid out as there.

#include "tools/chain/types.hpp"

namespace oribi::chain {

/// A moving average.
struct Accumulator {
    static constexpr std::uint64_t scale = 1'000'000;

    std::uint32_t ordinal = 0;
    std::uint64_t scaled_average = 0;
    std::uint64_t consumed = 0;

    [[nodiscard]] std::uint64_t average() const noexcept { return (scaled_average + scale - 1) / scale; }

    void add(std::uint64_t amount, std::uint32_t now, std::uint32_t window) noexcept {
        if (now != ordinal) {
            const std::uint32_t passed = now - ordinal;
            scaled_average = passed < window ? scaled_average * (window - passed) / window : 0;
            ordinal = now;
            consumed = average();
        }
        consumed += amount;
        scaled_average += (amount * scale + window - 1) / window;
    }
};

/// How a block's virtual limit follows the load.
struct Elasticity {
    struct Ratio {
        std::uint64_t numerator;
        std::uint64_t denominator;
    };

    std::uint64_t target = 0;
    std::uint64_t maximum = 0;
    std::uint32_t window = 120;
    std::uint32_t max_multiplier = 1000;
    Ratio contraction{99, 100};
    Ratio expansion{1000, 999};

    [[nodiscard]] static constexpr Elasticity of(std::uint64_t maximum, std::uint32_t target_hundredths) noexcept {
        return {maximum * target_hundredths / 10'000, maximum};
    }

    [[nodiscard]] std::uint64_t adjust(std::uint64_t limit, const Accumulator& load) const noexcept {
        const Ratio ratio = load.average() > target ? contraction : expansion;
        return std::min(std::max(limit * ratio.numerator / ratio.denominator, maximum), maximum * max_multiplier);
    }
};

struct UsageConfig {
    Elasticity cpu;
    Elasticity net;
    std::uint32_t account_cpu_window = 24 * 60 * 60 * 2;
    std::uint32_t account_net_window = 24 * 60 * 60 * 2;

    [[nodiscard]] static constexpr UsageConfig of(const Config& config) noexcept {
        return {Elasticity::of(config.max_block_cpu_usage, config.target_block_cpu_usage_pct),
                Elasticity::of(config.max_block_net_usage, config.target_block_net_usage_pct)};
    }
};

struct ChainUsage {
    Accumulator net;
    Accumulator cpu;
    std::uint64_t pending_net = 0;
    std::uint64_t pending_cpu = 0;
    std::uint64_t total_net_weight = 0;
    std::uint64_t total_cpu_weight = 0;
    std::uint64_t total_ram_bytes = 0;
    std::uint64_t virtual_net_limit = Config{}.max_block_net_usage;
    std::uint64_t virtual_cpu_limit = Config{}.max_block_cpu_usage;
};

/// NET is billed in whole words of this many bytes.
inline constexpr std::uint64_t net_word = 8;

/// What a transaction is billed.
struct Cost {
    std::uint64_t cpu = 0;  ///< Microseconds.
    std::uint64_t net = 0;  ///< Bytes.
};

}  // namespace oribi::chain
