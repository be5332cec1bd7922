#pragma once

#include "executor/core/instance.hpp"

namespace oribi::core {

/// Room for one instance under the Antelope profile. In steady state, making it fresh allocates nothing and makes no
/// system call.
class ActionSlot {
public:
    /// The module's `InitialState` has no failure.
    [[nodiscard]] Instance& fresh_instance(const std::shared_ptr<LoadedModule>& module, const Code* code);

    [[nodiscard]] memory::ActionMemory& memory() noexcept { return memory_; }

private:
    void adopt(const std::shared_ptr<LoadedModule>& module);

    memory::ActionMemory memory_{Limits{}.max_pages};
    memory::Mapping block_;  ///< The cards, the `layout::Instance` and the globals.
    Instance instance_;      ///< It holds on to the last module, whose data image is still in the memory.
};

}  // namespace oribi::core
