#pragma once

#include "tests/differential/enumeration/sequences.hpp"

#include <oribi/executor.hpp>

namespace oribi::enumeration {

struct Findings {
    std::uint64_t runs = 0;
    std::vector<std::string> differences;  ///< At most one for each sequence.
};

/// Runs sequences as native code and on the interpreter, with the pointer on every byte around the end of memory and
/// around 2^32. One thread uses it.
class Trials {
public:
    Trials();

    [[nodiscard]] Findings compare(std::span<const Sequence> sequences, const ModuleOptions& options);

private:
    Engine engine_;
    Executor executor_{engine_};
    Imports imports_;
};

}  // namespace oribi::enumeration
