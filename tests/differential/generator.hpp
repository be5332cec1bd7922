#pragma once

#include <oribi/executor.hpp>

namespace oribi::differential {

/// One call of a module's function.
struct Trial {
    std::vector<Value> arguments;
    RunOptions limits;
    std::string function = "main";
};

/// A valid module, and how to compile and run it.
struct Case {
    std::vector<std::byte> wasm;
    ModuleOptions options;
    bool self_check = false;
    std::vector<Trial> trials;
    bool allocates = false;  ///< Each trial runs once more, with a collection at every allocation.
    bool may_hang = false;   ///< A trial ends within some thousands of steps, or never.
};

struct Mix {
    unsigned effort = 0;       ///< About how many instructions are chosen freely. With 0, mostly few and at times many.
    unsigned unoptimised = 8;  ///< The percentage of cases that skip the optimiser.
    unsigned objects = 0;      ///< The percentage that are sure to have structs and arrays.
};

/// A module that always ends.
[[nodiscard]] Case generate(std::uint64_t seed, Mix mix = {});

/// A module that exports so many functions, which may never end.
[[nodiscard]] Case generate_endless(std::uint64_t seed, unsigned functions);

}  // namespace oribi::differential
