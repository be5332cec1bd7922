#pragma once

#include "executor/core/store/instance.hpp"

namespace oribi::core {

class Run;

/// Gives a new instance's globals and tables their first values, and applies its segments. A trap stops `run`, and what
/// was done stays done.
void initialise_state(Run& run, Instance& instance);

}  // namespace oribi::core
