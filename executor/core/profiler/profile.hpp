#pragma once

#include <oribi/profiler.hpp>
#include "compiler/service/image.hpp"
#include "compiler/wasm/module.hpp"
#include "memory/layout.hpp"

#include <mutex>

namespace oribi::core {

/// The samples and counts of one module.
class ModuleProfile {
public:
    explicit ModuleProfile(const wasm::Module& module);

    /// Wraps each host function, so that its calls are counted and samples taken during it are attributed to it.
    void watch(std::span<layout::Import> imports);

    /// Async-signal-safe.
    void add_sample(std::uint32_t function, std::chrono::nanoseconds time) noexcept {
        if (function < functions_.size()) functions_[function].nanoseconds += time.count();
    }

    /// Takes the counters of `Instance::fuel_by_function`, and clears them.
    void take_fuel(std::span<std::uint64_t> counters) noexcept;

    void set_label(std::string_view label);
    void append_entries(std::vector<ProfileEntry>& entries) const;

private:
    struct Counters {
        std::string name;
        std::uint32_t index = 0;
        layout::Import host{};
        std::atomic<std::uint64_t> calls{0};
        std::atomic<std::int64_t> nanoseconds{0};
        std::atomic<std::uint64_t> fuel{0};
    };

    std::vector<Counters> functions_;  ///< The last stands for what bulk instructions pay for their sizes.
    std::uint32_t imports_;
    mutable std::mutex mutex_;
    std::string label_;
};

/// The profiles of the modules that were loaded under one `Profiler`.
class ProfileBook {
public:
    [[nodiscard]] std::shared_ptr<ModuleProfile> add(const wasm::Module& module);
    [[nodiscard]] std::vector<ProfileEntry> entries() const;

private:
    mutable std::mutex mutex_;
    std::vector<std::shared_ptr<ModuleProfile>> modules_;
};

/// If `ORIBI_PERF_MAP` is set, tells `perf` the names of functions whose offsets count from `base`.
/// False if that failed.
[[nodiscard]] bool write_perf_map(const wasm::Module& module, std::span<const service::Image::Symbol> symbols,
                                  const void* base);

}  // namespace oribi::core
