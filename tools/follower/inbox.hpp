#pragma once

#include <condition_variable>
#include <deque>
#include <future>

namespace oribi::follower {

/// What other threads have for the thread that applies blocks.
class Inbox {
public:
    /// The tree has changed.
    void ring() {
        const std::scoped_lock lock{mutex_};
        has_rung_ = true;
        changed_.notify_one();
    }

    /// Makes `wait` throw this.
    void fail(std::exception_ptr failure) {
        const std::scoped_lock lock{mutex_};
        failure_ = std::move(failure);
        changed_.notify_one();
    }

    /// Waits until that thread has done the work. Throws `std::runtime_error` if it never will.
    void call(const std::function<void()>& work) {
        std::packaged_task<void()> task{work};
        std::future<void> done = task.get_future();
        {
            const std::scoped_lock lock{mutex_};
            if (!is_closed_) tasks_.push_back(std::move(task));
            task = {};
            changed_.notify_one();
        }
        try {
            done.get();
        } catch (const std::future_error&) {
            throw std::runtime_error{"the node is stopping"};
        }
    }

    /// Waits until there is something or the time has passed, and does one piece of work. Returns whether it has rung.
    bool wait(std::chrono::milliseconds longest) {
        std::unique_lock lock{mutex_};
        is_waiting_ = true;
        changed_.wait_for(lock, longest, [&] { return has_rung_ || failure_ || !tasks_.empty(); });
        is_waiting_ = false;
        if (failure_) std::rethrow_exception(failure_);
        const bool has_rung = std::exchange(has_rung_, false);
        if (tasks_.empty()) return has_rung;
        std::packaged_task<void()> task = std::move(tasks_.front());
        tasks_.pop_front();
        lock.unlock();
        task();
        return has_rung;
    }

    [[nodiscard]] bool is_busy() const {
        const std::scoped_lock lock{mutex_};
        return !is_waiting_ || has_rung_;
    }

    void close() {
        const std::scoped_lock lock{mutex_};
        is_closed_ = true;
        tasks_.clear();
    }

private:
    mutable std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<std::packaged_task<void()>> tasks_;
    std::exception_ptr failure_;
    bool has_rung_ = false;
    bool is_waiting_ = false;
    bool is_closed_ = false;
};

}  // namespace oribi::follower
