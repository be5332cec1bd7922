#pragma once

#include "tools/chain/snapshot/snapshot.hpp"
#include "tools/replay/replay.hpp"

namespace oribi::replay {

/// Shows a task in a replay's progress, if it has one, for as long as it lives.
class ShownTask {
public:
    ShownTask(Progress* progress, Progress::Task task) noexcept : progress_{progress}, task_{task} {}
    ShownTask(const ShownTask&) = delete;
    ShownTask& operator=(const ShownTask&) = delete;
    ~ShownTask() { show(Progress::Task::none, 0); }

    [[nodiscard]] chain::OnProgress report() const {
        return [this](double part) { show(task_, part); };
    }

private:
    void show(Progress::Task task, double part) const noexcept {
        if (progress_ == nullptr) return;
        progress_->task_part = part;
        progress_->task = task;
    }

    Progress* progress_;
    Progress::Task task_;
};

}  // namespace oribi::replay
