#pragma once

#include "compiler/wasm/module.hpp"

#include <atomic>
#include <chrono>
#include <optional>

namespace oribi::core {

/// Decides what has run for long enough to repay LLVM. Baseline code reports a *tick* after each fixed amount of work,
/// about 0.15 ms, together with the function that it was in. Any thread may use this class.
class Heat {
public:
    /// The value that `layout::Instance::countdown` restarts from after each tick.
    static constexpr std::int32_t work_per_tick = 1 << 20;

    Heat(const wasm::Module& module, bool spare_core);

    // These two return something when the code first becomes hot, and again each time its ticks have doubled: the
    // number of doublings.

    /// For a module that changes tier by function.
    [[nodiscard]] std::optional<unsigned> add_tick(std::uint32_t function) noexcept;
    /// For one that changes tier as a whole. It becomes hot only through the ticks of code that counts branches.
    [[nodiscard]] std::optional<unsigned> add_tick_to_module(bool counts_branches) noexcept;
    /// Whether such a module is so near to being hot that it should count its branches.
    [[nodiscard]] bool is_warm() const noexcept { return ticks_ >= warm_at_; }

    /// How long a module that changes tier by function should be in use before all of it is compiled.
    [[nodiscard]] std::chrono::nanoseconds patience() const noexcept;

private:
    const wasm::Module& module_;
    std::uint64_t share_;
    std::uint64_t code_bytes_ = 0;
    std::uint64_t warm_at_ = 0;
    std::uint64_t ticks_to_count_ = 0;
    std::atomic<std::uint64_t> ticks_ = 0;
    std::atomic<std::uint64_t> counted_ticks_ = 0;
    std::vector<std::atomic<std::uint32_t>> ticks_by_function_;
};

}  // namespace oribi::core
