#pragma once

#include "support/descriptor.hpp"

#include <functional>
#include <optional>
#include <string>

namespace oribi {

/// Work that a copy of this process does. It sees private memory as it was at the start, whatever this one goes on to
/// write, but has no other thread and none of the open files. It takes no signal, and dies with the thread that made
/// it.
class ForkedTask {
public:
    /// `work` returns a short text. Throws `std::system_error` if there can be no copy.
    explicit ForkedTask(const std::function<std::string()>& work);
    ForkedTask(const ForkedTask&) = delete;
    ForkedTask& operator=(const ForkedTask&) = delete;
    /// Waits for it.
    ~ForkedTask();

    [[nodiscard]] bool done() const;
    /// Waits for what the work returned, or throws `std::runtime_error` with the message of what it threw. Nothing
    /// means that it was killed.
    [[nodiscard]] std::optional<std::string> result();

private:
    Descriptor answer_;
    pid_t child_ = 0;
};

}  // namespace oribi
