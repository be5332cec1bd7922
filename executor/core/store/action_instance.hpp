#pragma once

#include "executor/core/store/instance.hpp"

namespace oribi::core {

/// Room for one instance under the Antelope semantics. In steady state, making it fresh allocates nothing and makes no
/// system call.
class ActionInstance {
public:
    /// The module's `InitialState` has no failure.
    [[nodiscard]] Instance& fresh_instance(const std::shared_ptr<LoadedModule>& module, const Code* code);

    [[nodiscard]] memory::ActionMemory& memory() noexcept { return memory_; }
    [[nodiscard]] bool holds(const LoadedModule& module) const noexcept { return instance_.module.get() == &module; }

private:
    void adopt(const std::shared_ptr<LoadedModule>& module);

    memory::ActionMemory memory_{Limits{}.max_pages};
    memory::Mapping block_;  ///< The cards, the `layout::Instance` and the globals.
    Instance instance_;      ///< It holds on to the last module, whose data image is still in the memory.
};

/// The instances of the contracts that ran last. Those of a transaction take turns, and in one instance each would copy
/// its data image over that of the one before.
class ActionInstancePool {
public:
    static constexpr std::size_t usual_capacity = 8;

    /// The instance that holds the module, or else a new one or the one that was used longest ago.
    [[nodiscard]] ActionInstance& choose(const LoadedModule& module, std::size_t capacity);

private:
    std::vector<std::unique_ptr<ActionInstance>> by_use_;  ///< The latest first.
};

}  // namespace oribi::core
