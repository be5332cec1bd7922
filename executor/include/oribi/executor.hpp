#pragma once

#include <oribi/engine.hpp>

#include <chrono>
#include <initializer_list>

namespace oribi {

namespace core {
class ExecutorState;
}

struct RunOptions {
    void* context = nullptr;  ///< For `Caller::context`.
    /// The most pages that an instance's memories may have together. By default 528 under Antelope rules, else 262,144,
    /// which is also the most that it can be. A 32-bit memory never has more than 65,536.
    std::optional<std::uint32_t> max_pages;
    /// The most frames that may be live, host calls included. By default 251 under Antelope rules, else 20,000.
    std::optional<std::uint32_t> max_call_depth;
    std::optional<std::chrono::steady_clock::time_point> deadline;
    /// The run does not start if this is set. Whoever sets it and then calls `Executor::interrupt` thus stops the run
    /// whether or not it has begun.
    const std::atomic<bool>* interrupted = nullptr;
    /// The most fuel that the run may use. It is an error to give one for a module whose engine is not metered.
    std::optional<std::uint64_t> fuel;
    /// If a host function throws, this gets the fuel and a trap of kind `host` with the backtrace.
    Outcome* if_thrown = nullptr;
    /// The most bytes that the store's live structs, arrays and exceptions may take. It can be up to 3,840 MiB.
    std::uint64_t max_heap_bytes = std::uint64_t{2} << 30;
    /// A test mode, in which every allocation collects garbage and moves the objects.
    bool collects_at_every_allocation = false;
};

/// Runs guest code. One thread uses it at a time, and a host function may call it again.
class ORIBI_API Executor {
public:
    explicit Executor(const Engine& engine);
    Executor(Executor&& other) noexcept;
    Executor& operator=(Executor&& other) noexcept;
    ~Executor();

    /// Runs the start function and then `function` in a fresh instance of its module. A trap is in the outcome. What a
    /// host function throws is thrown again from here. Throws `ResourceError` if the host ran out of something, and
    /// `std::invalid_argument` if the arguments have other types than the function takes.
    Outcome run(const Function& function, std::span<const Value> arguments = {}, const RunOptions& options = {});

    Outcome run(const Function& function, std::initializer_list<Value> arguments, const RunOptions& options = {}) {
        return run(function, std::span{arguments.begin(), arguments.size()}, options);
    }

    /// Stops the run in progress, with the runs nested in it, and does nothing if there is none. Any thread and any
    /// signal handler may call it.
    void interrupt() noexcept;

private:
    friend core::Access;
    std::unique_ptr<core::ExecutorState> state_;
};

}  // namespace oribi
