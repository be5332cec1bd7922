#pragma once

#include <oribi/executor.hpp>

namespace oribi::differential {

/// One call of a module's `main`.
struct Trial {
    std::vector<Value> arguments;
    RunOptions limits;
};

/// A valid module that always ends, and how to compile and run it.
struct Case {
    std::vector<std::byte> wasm;
    ModuleOptions options;
    bool self_check = false;
    std::vector<Trial> trials;
};

struct Mix {
    unsigned effort = 0;       ///< About how many instructions are chosen freely. With 0, mostly few and at times many.
    unsigned unoptimised = 8;  ///< The percentage of cases that skip the optimiser.
};

[[nodiscard]] Case generate(std::uint64_t seed, Mix mix = {});

}  // namespace oribi::differential
