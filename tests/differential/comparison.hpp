#pragma once

#include "tests/differential/generator.hpp"

namespace oribi::differential {

/// Antelope's host functions, and two more. `observe(value, last)` records the value and the memory, and
/// `scribble(address, value, length)` writes to the memory.
[[nodiscard]] const Imports& host_imports();

/// All that an embedder can see of a run.
struct Behaviour {
    std::vector<std::uint64_t> host_calls;
    std::string ending;
    bool failed = false;
    std::optional<TrapKind> trap;
    std::vector<std::pair<std::uint32_t, std::uint32_t>> backtrace;  ///< Each frame's function and offset.
    std::uint64_t fuel = 0;

    [[nodiscard]] bool hangs() const noexcept { return trap == TrapKind::deadline; }
};

struct Verdict {
    std::string difference;  ///< Empty if the engines agree.
    unsigned failed_trials = 0;
    unsigned hung_trials = 0;
    unsigned trials = 0;
    unsigned trials_out_of_fuel = 0;
    unsigned slow_functions = 0;  ///< As in `CompileStatus`.
    unsigned frames_moved = 0;    ///< From baseline code to optimised code, at the head of a loop.
};

/// Runs cases on every engine, and as they change tier. One thread uses it.
class Comparison {
public:
    /// Unless it `optimises`, it leaves out LLVM. If it is `metered`, each trial runs once more under a random limit.
    explicit Comparison(const std::filesystem::path& compiler, bool optimises = true, bool metered = false);

    [[nodiscard]] Verdict compare(const Case& test) { return compare(test, test.wasm); }
    /// The interpreter gets `reference` in place of the case's module.
    [[nodiscard]] Verdict compare(const Case& test, Bytes reference);

private:
    struct Setup {
        explicit Setup(EngineOptions options) : engine{std::move(options)} {}

        Engine engine;
        Executor executor{engine};  // For all engines and all cases, so that whatever a reset misses shows.
    };

    bool optimises_;
    Setup plain_;
    Setup self_checking_;
};

}  // namespace oribi::differential
