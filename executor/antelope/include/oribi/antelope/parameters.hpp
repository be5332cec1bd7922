#pragma once

#include <oribi/rules.hpp>

namespace oribi::antelope {

/// The configuration that a chain is born with, in its serialised order and with its defaults.
struct Config {
    std::uint64_t max_block_net_usage = 1024 * 1024;
    std::uint32_t target_block_net_usage_pct = 1000;
    std::uint32_t max_transaction_net_usage = 512 * 1024;
    std::uint32_t base_per_transaction_net_usage = 12;
    std::uint32_t net_usage_leeway = 500;
    std::uint32_t context_free_discount_net_usage_num = 20;
    std::uint32_t context_free_discount_net_usage_den = 100;
    std::uint32_t max_block_cpu_usage = 200'000;
    std::uint32_t target_block_cpu_usage_pct = 1000;
    std::uint32_t max_transaction_cpu_usage = 150'000;
    std::uint32_t min_transaction_cpu_usage = 100;
    std::uint32_t max_transaction_lifetime = 3600;
    std::uint32_t deferred_trx_expiration_window = 600;
    std::uint32_t max_transaction_delay = 45 * 24 * 3600;
    std::uint32_t max_inline_action_size = 512 * 1024;
    std::uint16_t max_inline_action_depth = 4;
    std::uint16_t max_authority_depth = 6;
};

/// Everything that a privileged contract can configure.
struct Parameters {
    Config config;
    std::uint32_t max_action_return_value_size = 256;
    Limits wasm;
};

/// An account's share of the chain. -1 is unlimited.
struct ResourceLimits {
    std::int64_t net_weight = -1;
    std::int64_t cpu_weight = -1;
    std::int64_t ram_bytes = -1;
};

}  // namespace oribi::antelope
