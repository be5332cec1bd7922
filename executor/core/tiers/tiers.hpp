#pragma once

#include <oribi/engine.hpp>
#include "compiler/service/compile_service.hpp"
#include "executor/core/run/watchdog.hpp"
#include "executor/core/tiers/excerpts.hpp"
#include "executor/core/tiers/heat.hpp"

#include <condition_variable>

namespace oribi::core {

class EngineState;

/// Tracks which tier a module runs in, and asks for optimised code when the module is hot. Any thread may use it.
class Tiers {
public:
    Tiers(EngineState& engine, const wasm::Module& module, Strategy strategy) noexcept
        : engine_{engine}, module_{module}, strategy_{strategy} {}
    Tiers(const Tiers&) = delete;
    Tiers& operator=(const Tiers&) = delete;
    ~Tiers() { cancel(); }

    /// Sets up the first tier, once. It calls `validate` to check the function bodies, unless the cache has the code.
    void start(service::Request request, const std::function<void()>& validate);

    /// Waits for LLVM's code if that is the strategy. Returns false if `give_up` ended the wait.
    [[nodiscard]] bool await_code(const auto& give_up) {
        return code() != nullptr || strategy_ != Strategy::aot || wait(give_up);
    }
    /// The code to run now. Null means the interpreter.
    [[nodiscard]] const Code* code() const noexcept { return ready_.load(std::memory_order_acquire); }
    /// Makes a function's baseline code, unless that is done. Returns false if `give_up` stopped it.
    bool prepare_baseline(std::uint32_t function, const GiveUp& give_up) {
        return code_of(*baseline_, function, give_up) != nullptr;
    }

    /// The value that a new instance's countdown starts at. It is spread evenly over a tick, so that many short-lived
    /// instances get their share of ticks too.
    [[nodiscard]] std::int32_t first_countdown() noexcept {
        if (is_hot_) return 0;
        constexpr std::uint32_t golden = 0x9e37'79b9;
        return static_cast<std::int32_t>(instances_.fetch_add(golden, std::memory_order_relaxed) % Heat::work_per_tick);
    }

    [[nodiscard]] Tier tier() const noexcept;
    [[nodiscard]] CompileStatus status();
    /// Asks LLVM for the whole module. A hotter module goes before others of the same priority.
    void want_all(unsigned heat = 0);
    /// Asks for the whole module and waits for it. Returns false if it is still compiling at the deadline.
    bool wait_until(Clock::time_point deadline);
    void cancel();

    // Tests choose with these what heat would choose, before the module runs.

    /// Waits until calls of a function go to optimised code, or never will.
    void optimise(std::uint32_t function);
    /// At each turn of a loop and each call, baseline code asks this whether it is hot there, and then waits for LLVM.
    void replace_heat(std::function<bool()> is_hot) { is_hot_ = std::move(is_hot); }
    [[nodiscard]] std::uint64_t frames_moved() const noexcept { return frames_moved_; }
    void replace_counts(service::BranchCounts counts) { request_.counts = std::move(counts); }

private:
    // Baseline code calls these.
    static const void* resolve(layout::Instance* shared, const baseline::Target* target) noexcept;
    static const baseline::Target* on_tick(layout::Instance* shared, std::uint32_t function,
                                           std::uint32_t loop) noexcept;

    [[nodiscard]] std::unique_ptr<BaselineCode> make_baseline(bool counts_branches);
    const void* code_of(BaselineCode& code, std::uint32_t target, const GiveUp& give_up);
    void tick_in_module(const Code* code);
    void tick_in_function(std::uint32_t function, std::uint32_t loop);
    /// Returns where the frame is to go on, or null.
    const baseline::Target* leave_loop(layout::Instance& shared, std::uint32_t function, std::uint32_t loop);
    void start_counting();
    /// Gives the request the counts so far, and goes back to the code that does not count.
    void stop_counting();

    bool start_baseline();
    bool wait(const GiveUp& give_up);
    [[nodiscard]] std::size_t piece_of(std::uint32_t function) const noexcept;
    void look_for_cached_piece(std::uint32_t function);
    /// Calls `use` with the service's ticket, and submits the request first if there is none. It does nothing once the
    /// compilation is over.
    void ask(auto use);
    void adopt(std::size_t piece, const service::Image& image);
    void finish(const service::Compiled& compiled);

    EngineState& engine_;
    const wasm::Module& module_;
    Strategy strategy_;
    service::Request request_;
    std::optional<Heat> heat_;
    std::function<bool()> is_hot_;
    std::atomic<std::uint32_t> instances_ = Heat::work_per_tick - 1;
    std::vector<std::atomic<bool>> looked_for_;  ///< For each piece, whether the cache was searched for it.
    baseline::Notebook notebook_;
    std::unique_ptr<BaselineCode> baseline_;
    std::optional<Excerpts> excerpts_;  ///< Set if functions change tier on their own.
    std::atomic<bool> has_hot_function_ = false;
    std::atomic<std::uint64_t> frames_moved_ = 0;
    std::unique_ptr<NativeCode> optimised_;
    std::atomic<const Code*> ready_{nullptr};

    std::mutex mutex_;  ///< Guards the status. The service's callbacks take it.
    std::condition_variable changed_;
    CompileStatus status_;  ///< `compiling` from the moment that LLVM may be asked, whether or not it has been.

    std::mutex ticket_mutex_;  ///< Guards the members below, and is taken before `mutex_`.
    bool cancelled_ = false;
    bool wants_all_ = false;
    std::unique_ptr<BaselineCode> counting_;  ///< A contract's second baseline code, which counts its branches.
    std::unique_ptr<service::Ticket> ticket_;
};

}  // namespace oribi::core
