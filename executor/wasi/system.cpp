// Arguments, environment, clocks, randomness and waiting.
#include "executor/wasi/host.hpp"

#include <sched.h>
#include <sys/ioctl.h>
#include <sys/random.h>

#include <algorithm>
#include <bit>

namespace oribi::wasi {
namespace {

using Strings = std::vector<std::string> ProcessOptions::*;

template <Strings strings>
void get_sizes(const Call& call, Address count, Address bytes) {
    std::uint32_t total = 0;
    for (const std::string& text : call.process.options.*strings) total += text.size() + 1;
    call.store<std::uint32_t>(count, (call.process.options.*strings).size());
    call.store(bytes, total);
}

template <Strings strings>
void get_strings(const Call& call, Address pointers, Address next) {
    for (std::uint32_t index = 0; const std::string& text : call.process.options.*strings) {
        call.store(pointers, next, index++);
        std::memcpy(call.caller.write(next, text.size() + 1).data(), text.c_str(), text.size() + 1);
        next += text.size() + 1;
    }
}

std::uint64_t read_clock(std::uint32_t id, int (*read)(clockid_t, timespec*) = ::clock_gettime) {
    constexpr std::array clocks{CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_PROCESS_CPUTIME_ID, CLOCK_THREAD_CPUTIME_ID};
    require(id < clocks.size(), EINVAL);
    timespec time{};
    checked(read(clocks[id], &time));
    return nanoseconds(time);
}

void clock_res_get(const Call& call, std::uint32_t id, Address out) { call.store(out, read_clock(id, ::clock_getres)); }

void clock_time_get(const Call& call, std::uint32_t id, std::uint64_t /*precision*/, Address out) {
    call.store(out, read_clock(id));
}

void random_get(const Call& call, std::span<std::byte> out) {
    constexpr std::size_t step = 1 << 16;
    call.pay_for(out);
    while (!out.empty()) {
        call.caller.poll();
        out = out.subspan(checked(TEMP_FAILURE_RETRY(::getrandom(out.data(), std::min(out.size(), step), 0))));
    }
}

enum class Awaited : std::uint8_t { clock, read, write };

struct Subscription {
    std::uint64_t user_data;
    Awaited kind;
    alignas(8) std::uint32_t id;  ///< Names the clock or the file.
    std::uint64_t timeout;
    std::uint64_t precision;
    std::uint16_t flags;
};
static_assert(sizeof(Subscription) == 48);

/// The older form has one more word: before a clock's number, a name for it that nothing reports back.
Subscription load_subscription(const Call& call, Address array, std::uint32_t index) {
    if (call.version == Version::preview1) return call.load<Subscription>(array, index);
    const auto old = call.load<std::array<std::uint64_t, 7>>(array, index);
    const bool clock = static_cast<Awaited>(old[1] & 0xff) == Awaited::clock;
    return std::bit_cast<Subscription>(std::array{old[0], old[1], clock ? old[3] : old[2], old[4], old[5], old[6]});
}

struct Event {
    std::uint64_t user_data;
    std::uint16_t error;
    Awaited kind;
    std::array<std::uint8_t, 5> padding{};
    std::uint64_t bytes = 0;
    std::uint64_t hung_up = 0;
};

std::chrono::nanoseconds delay_of(const Subscription& subscription) {
    constexpr std::uint32_t monotonic = 1;
    require(subscription.id <= monotonic, EINVAL);
    const bool absolute = (subscription.flags & 1) != 0;
    const std::uint64_t passed = absolute ? std::min(subscription.timeout, read_clock(subscription.id)) : 0;
    return std::chrono::nanoseconds{std::min<std::uint64_t>(subscription.timeout - passed, INT64_MAX)};
}

void poll_oneoff(const Call& call, Address subscriptions, Address out, std::uint32_t count, Address out_count) {
    constexpr std::uint32_t most = 1 << 16;
    constexpr auto never = std::chrono::nanoseconds::max();
    require(count > 0 && count <= most, EINVAL);
    std::vector<Event> events;
    std::vector<std::chrono::nanoseconds> delays;
    std::vector<pollfd> files;
    for (std::uint32_t index = 0; index < count; ++index) {
        const auto subscription = load_subscription(call, subscriptions, index);
        require(subscription.kind <= Awaited::write, EINVAL);
        events.push_back({subscription.user_data, 0, subscription.kind});
        delays.push_back(subscription.kind == Awaited::clock ? delay_of(subscription) : never);
        if (subscription.kind == Awaited::clock) continue;
        const bool reads = subscription.kind == Awaited::read;
        const File& file = call.file(subscription.id, right::poll | (reads ? right::read : right::write));
        files.push_back({file.host.get(), static_cast<short>(reads ? POLLIN : POLLOUT), 0});
    }

    const auto start = std::chrono::steady_clock::now();
    call.wait(files, std::ranges::min(delays));
    const auto waited = std::chrono::steady_clock::now() - start;

    std::uint32_t ready = 0;
    auto file = files.begin();
    for (std::uint32_t index = 0; index < count; ++index) {
        Event& event = events[index];
        if (event.kind != Awaited::clock) {
            const pollfd polled = *file++;
            if (polled.revents == 0) continue;
            int available = 0;
            event.bytes = event.kind == Awaited::read && ::ioctl(polled.fd, FIONREAD, &available) == 0
                              ? std::max(available, 0)
                              : 1;
            event.hung_up = (polled.revents & (POLLHUP | POLLERR)) != 0 ? 1 : 0;
        } else if (delays[index] > waited) {
            continue;
        }
        call.store(out, event, ready++);
    }
    call.store(out_count, ready);
}

void yield(const Call& /*call*/) { checked(::sched_yield()); }

/// WASI has no signals to raise.
void proc_raise(const Call& /*call*/, std::uint32_t /*signal*/) { throw Failure{ENOTSUP}; }

void proc_exit(Caller& caller, std::int32_t status) { caller.exit(status); }

}  // namespace

void define_system_functions(Imports& imports) {
    define<get_strings<&ProcessOptions::arguments>>(imports, "args_get");
    define<get_sizes<&ProcessOptions::arguments>>(imports, "args_sizes_get");
    define<get_strings<&ProcessOptions::environment>>(imports, "environ_get");
    define<get_sizes<&ProcessOptions::environment>>(imports, "environ_sizes_get");
    define<clock_res_get>(imports, "clock_res_get");
    define<clock_time_get>(imports, "clock_time_get");
    define<poll_oneoff>(imports, "poll_oneoff");
    define<proc_raise>(imports, "proc_raise");
    define<random_get>(imports, "random_get");
    define<yield>(imports, "sched_yield");
    for (const std::string_view module : {module_name, unstable_module_name})
        imports.define(module, "proc_exit", host_function<proc_exit>());
}

}  // namespace oribi::wasi
