#pragma once

#include <semaphore.h>
#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>
#include <vector>

namespace oribi::core {

using Clock = std::chrono::steady_clock;
inline constexpr Clock::time_point never = Clock::time_point::max();

class Alarm;

/// A thread that signals executors whose time is up, again and again until they have stopped.
class Watchdog {
public:
    Watchdog();
    Watchdog(const Watchdog&) = delete;
    Watchdog& operator=(const Watchdog&) = delete;
    ~Watchdog();

    /// Also signals every running executor this often, for a profile. An interval of zero stops the sampling.
    void sample_every(Clock::duration interval) noexcept;

private:
    friend Alarm;

    void add(Alarm& alarm);
    void remove(Alarm& alarm) noexcept;
    void wake() noexcept;
    void watch();
    /// Returns when to sample again.
    Clock::time_point sample(Clock::time_point now) noexcept;

    std::atomic<Clock::time_point> wakes_at_{never};
    std::atomic<Clock::duration> sample_interval_{};
    Clock::time_point last_sample_ = never;
    sem_t wake_{};  ///< This is a semaphore because a signal handler may safely post to one.
    std::mutex mutex_;
    std::vector<Alarm*> alarms_;
    bool closing_ = false;
    std::thread thread_;
};

/// What one executor tells the watchdog. Only a deadline sooner than any that the watchdog knows costs a system call.
class alignas(64) Alarm {
public:
    explicit Alarm(Watchdog& watchdog);
    Alarm(const Alarm&) = delete;
    Alarm& operator=(const Alarm&) = delete;
    ~Alarm();

    /// The thread to signal, and when.
    struct Setting {
        pid_t thread;
        Clock::time_point deadline;
    };

    // The executor calls these before and after its outermost run.
    void begin() noexcept { advance(); }
    void end() noexcept { advance(); }

    /// A deadline may remain set after its run has ended. The watchdog then wakes at that time and finds the next
    /// deadline itself, which saves a system call.
    void set(Setting setting) noexcept {
        thread_.store(setting.thread, std::memory_order_relaxed);
        if (setting.deadline == never) return deadline_.store(never, std::memory_order_relaxed);
        deadline_ = setting.deadline;
        if (setting.deadline < watchdog_.wakes_at_.load()) watchdog_.wake();
    }
    [[nodiscard]] Setting setting() const noexcept { return {thread_, deadline_}; }

    /// Stops the run in progress. It is async-signal-safe, and any thread may call it.
    void interrupt() noexcept;
    /// Whether the run in progress, and not an earlier one, was interrupted.
    [[nodiscard]] bool interrupted() const noexcept { return interrupted_generation_ == generation_; }

    /// The time that the samples since the last call stand for. Async-signal-safe.
    [[nodiscard]] Clock::duration take_sampled_time() noexcept { return Clock::duration{sampled_.exchange(0)}; }

private:
    friend Watchdog;

    void advance() noexcept {
        generation_.store(generation_.load(std::memory_order_relaxed) + 1, std::memory_order_release);
    }
    /// Signals the executor if it is due, and returns when to look again.
    Clock::time_point check(Clock::time_point now) noexcept;

    Watchdog& watchdog_;
    std::atomic<std::uint64_t> generation_{2};  ///< Counts the starts and ends of runs, so it is odd during one.
    std::atomic<std::uint64_t> interrupted_generation_{0};
    std::atomic<Clock::time_point> deadline_{never};
    std::atomic<pid_t> thread_{0};
    std::atomic<Clock::rep> sampled_{0};
    std::uint64_t signalled_generation_ = 0;  ///< Only the watchdog's thread uses this member and the next.
    Clock::duration retry_{};
};

}  // namespace oribi::core
