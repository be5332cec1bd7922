#include "executor/core/run/watchdog.hpp"

#include "executor/core/run/signals.hpp"
#include "memory/mapping.hpp"
#include "support/blocked_signals.hpp"

#include <sys/prctl.h>

#include <algorithm>
#include <cerrno>

namespace oribi::core {
namespace {

using namespace std::chrono_literals;

// One signal is enough unless it lands in another signal's handler, so the watchdog repeats it. The intervals grow, so
// that a long host call that does not poll is not flooded.
constexpr Clock::duration first_retry = 200us;
constexpr Clock::duration longest_retry = 20ms;

}  // namespace

Watchdog::Watchdog() {
    if (::sem_init(&wake_, 0, 0) != 0) memory::throw_exhausted("create a semaphore");
}

Watchdog::~Watchdog() {
    if (thread_.joinable()) {
        {
            const std::lock_guard lock{mutex_};
            closing_ = true;
        }
        wake();
        thread_.join();
    }
    ::sem_destroy(&wake_);
}

void Watchdog::add(Alarm& alarm) {
    const std::lock_guard lock{mutex_};
    try {
        if (!thread_.joinable()) {
            const BlockedSignals blocked;
            thread_ = std::thread{[this] { watch(); }};
        }
    } catch (const std::system_error& error) {
        throw ResourceError{std::string{"cannot start the watchdog thread: "} + error.what()};
    }
    alarms_.push_back(&alarm);
}

void Watchdog::remove(Alarm& alarm) noexcept {
    const std::lock_guard lock{mutex_};
    std::erase(alarms_, &alarm);
}

void Watchdog::wake() noexcept {
    // This fails only when the count is full, and then the thread is awake.
    (void)::sem_post(&wake_);
}

void Watchdog::sample_every(Clock::duration interval) noexcept {
    sample_interval_ = interval;
    wake();
}

Clock::time_point Watchdog::sample(Clock::time_point now) noexcept {
    const Clock::duration interval = sample_interval_;
    if (interval == Clock::duration{}) return last_sample_ = never;
    if (last_sample_ == never) last_sample_ = now;
    if (now < last_sample_ + interval) return last_sample_ + interval;
    for (Alarm* alarm : alarms_) {
        if (alarm->generation_ % 2 == 0) continue;
        alarm->sampled_ = (now - last_sample_).count();
        send_stop_signal(alarm->thread_);
    }
    last_sample_ = now;
    return now + interval;
}

void Watchdog::watch() {
    // Linux wakes sleepers up to 50 µs late by default. If this call fails, deadlines are only less precise.
    (void)::prctl(PR_SET_TIMERSLACK, 1UL);
    for (;;) {
        while (::sem_trywait(&wake_) == 0) {
        }
        wakes_at_ = never;  // An alarm that is set during the scan then sees this value and wakes the watchdog.
        Clock::time_point next = never;
        {
            const std::lock_guard lock{mutex_};
            if (closing_) return;
            const Clock::time_point now = Clock::now();
            next = sample(now);
            for (Alarm* alarm : alarms_) next = std::min(next, alarm->check(now));
        }
        wakes_at_ = next;

        const auto seconds = std::chrono::floor<std::chrono::seconds>(next.time_since_epoch());
        const timespec until{seconds.count(), std::chrono::nanoseconds{next.time_since_epoch() - seconds}.count()};
        // Whatever ends the wait, the alarms are scanned again.
        (void)::sem_clockwait(&wake_, CLOCK_MONOTONIC, &until);
    }
}

Alarm::Alarm(Watchdog& watchdog) : watchdog_{watchdog} { watchdog_.add(*this); }

Alarm::~Alarm() { watchdog_.remove(*this); }

void Alarm::interrupt() noexcept {
    const std::uint64_t generation = generation_;
    if (generation % 2 == 0) return;
    // The generation is never lowered, or a slow thread could undo the interruption of a later run.
    std::uint64_t known = interrupted_generation_;
    while (known < generation && !interrupted_generation_.compare_exchange_weak(known, generation)) {
    }
    const int saved_errno = errno;
    send_stop_signal(thread_);
    watchdog_.wake();
    errno = saved_errno;
}

Clock::time_point Alarm::check(Clock::time_point now) noexcept {
    const Clock::time_point deadline = deadline_;
    const std::uint64_t generation = generation_;
    if (generation % 2 == 0 || (deadline > now && interrupted_generation_ != generation))
        return deadline > now ? deadline : never;
    const bool again = std::exchange(signalled_generation_, generation) == generation;
    retry_ = again ? std::min(2 * retry_, longest_retry) : first_retry;
    send_stop_signal(thread_);
    return now + retry_;
}

}  // namespace oribi::core
