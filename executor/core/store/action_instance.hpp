#pragma once

#include "executor/core/store/instance.hpp"

namespace oribi::core {

/// The instance and the memory that an action runs in, which later actions reuse. In steady state, making them fresh
/// allocates nothing and makes no system call.
class ActionInstance {
public:
    /// Resets the instance to the module's `InitialState`, which must have no `failure`.
    [[nodiscard]] Instance& fresh_instance(const std::shared_ptr<LoadedModule>& module, const Code* code);

    [[nodiscard]] memory::ActionMemory& memory() noexcept { return memory_; }
    [[nodiscard]] bool holds(const LoadedModule& module) const noexcept { return instance_.module.get() == &module; }

private:
    void adopt(const std::shared_ptr<LoadedModule>& module);

    memory::ActionMemory memory_{Limits{}.max_pages};
    memory::Mapping block_;  ///< The cards, the `layout::Instance` and the globals.
    Instance instance_;      ///< It holds on to the last module, whose data image is still in the memory.
};

/// The instances of the contracts that ran most recently. A transaction's contracts take turns, and if they shared one
/// instance, each would have to copy its data image over that of the one before.
class ActionInstancePool {
public:
    static constexpr std::size_t usual_capacity = 8;

    /// Returns the instance that holds the module, or else a new one, or else the least recently used.
    [[nodiscard]] ActionInstance& choose(const LoadedModule& module, std::size_t capacity);

private:
    std::vector<std::unique_ptr<ActionInstance>> by_use_;  ///< The most recently used comes first.
};

}  // namespace oribi::core
