#pragma once

#include <oribi/antelope/contract.hpp>

namespace oribi::antelope {

/// The imports that a contract may name but that Oribi does not have yet. Calling one ends the run with its name.
[[nodiscard]] std::vector<std::pair<HostFunctionInfo, HostFunction>> unbuilt_functions();

}  // namespace oribi::antelope
