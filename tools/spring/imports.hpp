#pragma once

#include <oribi/imports.hpp>

namespace oribi::spring {

/// Spring's host functions. The context of a run is its `apply_context`.
[[nodiscard]] Imports spring_imports();

}  // namespace oribi::spring
