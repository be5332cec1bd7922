#pragma once

#include <oribi/engine.hpp>

#include <chrono>

namespace oribi {

namespace core {
class ProfileBook;
}

struct ProfileEntry {
    std::string module;    ///< Its label, or empty.
    std::string function;  ///< Its name, or `#` and its index. It is not escaped.
    bool is_import = false;
    std::uint64_t calls = 0;          ///< Counted for host functions only, and not where native code inlines them.
    std::chrono::nanoseconds time{};  ///< In the function itself, estimated from samples.
    /// Exact, if the engine is metered. A function's includes the fixed prices of the host functions that it calls.
    std::uint64_t fuel = 0;
};

/// Samples where an engine's executors spend their time, about 4,000 times a second. It covers the modules that are
/// loaded while it exists, and remembers them after they are dropped. An engine has one at a time.
class ORIBI_API Profiler {
public:
    explicit Profiler(const Engine& engine);
    Profiler(const Profiler&) = delete;
    Profiler& operator=(const Profiler&) = delete;
    ~Profiler();

    /// Every function that was sampled or counted, the longest first. Modules with one label are added up.
    [[nodiscard]] std::vector<ProfileEntry> entries() const;

private:
    std::shared_ptr<core::EngineState> engine_;
    std::shared_ptr<core::ProfileBook> book_;
};

/// Names a module in profiles. It does nothing if no profiler covers the module.
ORIBI_API void label_for_profile(const Module& module, std::string_view label);

}  // namespace oribi
