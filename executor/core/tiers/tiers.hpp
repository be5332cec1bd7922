#pragma once

#include <oribi/engine.hpp>
#include "compiler/service/compile_service.hpp"
#include "executor/core/run/watchdog.hpp"
#include "executor/core/tiers/baseline_code.hpp"
#include "executor/core/tiers/heat.hpp"

#include <condition_variable>

namespace oribi::core {

class EngineState;

/// Which code a module runs on, and how it comes by better. Any thread may use it.
class Tiers {
public:
    Tiers(EngineState& engine, const wasm::Module& module, Strategy strategy) noexcept
        : engine_{engine}, module_{module}, strategy_{strategy} {}
    Tiers(const Tiers&) = delete;
    Tiers& operator=(const Tiers&) = delete;
    ~Tiers() { cancel(); }

    /// Called once. `validate` checks the function bodies, which cached code can do without.
    void start(service::Request request, const std::function<void()>& validate);

    /// Waits for LLVM's code if that is the strategy. False if it gave up.
    [[nodiscard]] bool await_code(const auto& give_up) {
        return code() != nullptr || strategy_ != Strategy::aot || wait(give_up);
    }
    /// The code to run now. Null means the interpreter.
    [[nodiscard]] const Code* code() const noexcept { return ready_.load(std::memory_order_acquire); }
    /// In the baseline tier, the code of a target, which this compiles unless there is some. Null if it gave up.
    const void* baseline_code(std::uint32_t target, const GiveUp& give_up);

    /// For a new instance. It varies evenly, so that many short lives get their share of ticks too.
    [[nodiscard]] std::int32_t first_countdown() noexcept {
        constexpr std::uint32_t golden = 0x9e37'79b9;
        return static_cast<std::int32_t>(instances_.fetch_add(golden, std::memory_order_relaxed) % Heat::work_per_tick);
    }

    [[nodiscard]] Tier tier() const noexcept;
    [[nodiscard]] CompileStatus status();
    /// Asks LLVM for the whole module. A hotter one goes before others of its priority.
    void want_all(unsigned heat = 0);
    /// Asks too. False if it is still compiling.
    bool wait_until(Clock::time_point deadline);
    void cancel();

    /// Treats the piece that holds a function as hot, and waits until it has arrived or nothing more will.
    void optimise(std::uint32_t function);

private:
    // What baseline code calls.
    static const void* resolve(layout::Instance* shared, const baseline::Target* target) noexcept;
    static void on_tick(layout::Instance* shared, std::uint32_t function) noexcept;

    bool start_baseline();
    bool wait(const GiveUp& give_up);
    [[nodiscard]] std::size_t piece_of(std::uint32_t function) const noexcept;
    void look_for_cached_piece(std::uint32_t function);
    /// Calls `use` with the ticket, which the first call makes, unless the compilation is over.
    void ask(auto use);
    void adopt(std::size_t piece, const service::Image& image);
    void finish(const service::Compiled& compiled);

    EngineState& engine_;
    const wasm::Module& module_;
    Strategy strategy_;
    service::Request request_;
    bool by_piece_ = false;
    std::optional<Heat> heat_;
    std::atomic<std::uint32_t> instances_ = Heat::work_per_tick - 1;
    std::vector<std::atomic<bool>> looked_for_;  ///< In the cache, by piece.
    std::unique_ptr<BaselineCode> baseline_;
    std::unique_ptr<NativeCode> optimised_;
    std::atomic<const Code*> ready_{nullptr};

    std::mutex mutex_;  ///< For the status. The service's callbacks take it.
    std::condition_variable changed_;
    CompileStatus status_;  ///< `compiling` from the moment that LLVM may be asked, whether or not it has been.
    std::vector<bool> arrived_;

    std::mutex ticket_mutex_;  ///< Taken before the other.
    bool cancelled_ = false;
    bool wants_all_ = false;
    std::unique_ptr<service::Ticket> ticket_;
};

}  // namespace oribi::core
