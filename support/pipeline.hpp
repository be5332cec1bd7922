#pragma once

#include <cstddef>
#include <functional>

namespace oribi {

/// Three stages that each batch goes through in order. A stage is given the batch's place in a ring.
struct Stages {
    static constexpr std::size_t ring_size = 4;

    std::function<bool(std::size_t)> decode;  ///< Returns false, with no batch, at the end.
    std::function<void(std::size_t)> execute;
    std::function<void(std::size_t)> verify;
};

/// Runs `execute` on this thread, and with `threaded` the other two stages on a second one, or on this one when it
/// would otherwise wait. No stage runs twice at once. It throws what a stage throws, and of several failures the one
/// that running the stages in turn would have met first. A batch whose execution failed is still verified, since an
/// earlier block of it may be the cause.
void run_pipeline(const Stages& stages, bool threaded);

}  // namespace oribi
