#include "executor/core/tiers/heat.hpp"

#include <bit>

namespace oribi::core {
namespace {

constexpr std::chrono::microseconds tick_time{150};

// What LLVM costs, in ticks: a worker starts and receives the module, sets up each task, and then optimises at about
// 15 ms a KB.
constexpr std::uint64_t ticks_to_start = 200;
constexpr std::uint64_t bytes_received_in_a_tick = 50'000;
constexpr std::uint64_t ticks_for_a_task = 30;
constexpr std::uint64_t bytes_optimised_in_a_tick = 10;

// Code is hot once it has run for this fraction of what compiling it would cost. If LLVM must share the guest's core,
// it pays to wait until the time lost in baseline code equals that cost. On a spare core, compiling costs only some
// cache and power, so it starts much sooner.
constexpr std::uint64_t busy_share = 2;
constexpr std::uint64_t spare_share = 32;

/// One tick may fall in any function by chance.
constexpr std::uint64_t fewest_ticks = 2;
/// Branches are counted for at least this long, so that even a small contract shows more than its first action.
constexpr std::uint64_t fewest_ticks_to_count = 64;

std::optional<unsigned> doublings(std::uint64_t ticks, std::uint64_t hot_at) noexcept {
    if (ticks % hot_at != 0 || !std::has_single_bit(ticks / hot_at)) return std::nullopt;
    return std::countr_zero(ticks / hot_at);
}

}  // namespace

Heat::Heat(const wasm::Module& module, bool spare_core)
    : module_{module},
      share_{spare_core ? spare_share : busy_share},
      ticks_by_function_(module.traits().tiers_by_function ? module.functions.size() : 0) {
    for (const wasm::Body& body : module.bodies) code_bytes_ += body.code.size();
    const std::uint64_t start = ticks_to_start + module.binary.size() / bytes_received_in_a_tick;
    if (module.traits().tiers_by_function) {
        warm_at_ = start / share_;
    } else {
        warm_at_ = (start + code_bytes_ / bytes_optimised_in_a_tick) / share_ / 2;
        ticks_to_count_ = std::max(warm_at_, fewest_ticks_to_count);
    }
}

std::optional<unsigned> Heat::add_tick(std::uint32_t function) noexcept {
    // No function repays the start of a worker until the module has.
    if (ticks_.fetch_add(1, std::memory_order_relaxed) < warm_at_) return std::nullopt;
    const std::uint64_t cost = ticks_for_a_task + module_.body_of(function).code.size() / bytes_optimised_in_a_tick;
    return doublings(ticks_by_function_[function].fetch_add(1, std::memory_order_relaxed) + 1,
                     std::max(cost / share_, fewest_ticks));
}

std::optional<unsigned> Heat::add_tick_to_module(bool counts_branches) noexcept {
    ticks_.fetch_add(1, std::memory_order_relaxed);
    if (!counts_branches && counted_ticks_ < ticks_to_count_) return std::nullopt;
    return doublings(counted_ticks_.fetch_add(1, std::memory_order_relaxed) + 1, ticks_to_count_);
}

std::chrono::nanoseconds Heat::patience() const noexcept {
    // The rest gains little, and its pieces keep hot functions waiting. But its calls are direct, and the next load
    // finds one linked image.
    return tick_time * (ticks_to_start + code_bytes_ / bytes_optimised_in_a_tick) * (2 * spare_share / share_);
}

}  // namespace oribi::core
