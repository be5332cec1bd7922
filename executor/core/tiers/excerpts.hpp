#pragma once

#include "compiler/service/compile_service.hpp"
#include "executor/core/tiers/baseline_code.hpp"

#include <condition_variable>
#include <ranges>

namespace oribi::core {

class EngineState;

/// The optimised code of single functions, for a module that runs on baseline code meanwhile. Later calls of a function
/// go to its excerpt, and frames that have started move there at the head of a loop. Any thread may use this class.
class Excerpts {
public:
    /// `request` is that for the whole module. All four must outlive this.
    Excerpts(EngineState& engine, const service::Request& request, BaselineCode& code,
             const baseline::Notebook& notebook) noexcept
        : engine_{engine}, request_{request}, code_{code}, notebook_{notebook} {}
    Excerpts(const Excerpts&) = delete;
    Excerpts& operator=(const Excerpts&) = delete;
    ~Excerpts() { cancel(); }

    /// Asks for code for a function that is hot at the head of a loop, or at its start if `loop` is 0. If an excerpt of
    /// it is still to come, that one moves up in the queue instead.
    void want(std::uint32_t function, std::uint32_t loop, unsigned heat);
    /// Waits until no excerpt of the function is still to come.
    void wait(std::uint32_t function);

    /// Where a frame that is at the head of a loop can go on.
    struct Way {
        const baseline::Target* target = nullptr;
        bool at_outer_loop = false;  ///< There is a target once the frame is at the outermost loop around this one.
    };
    [[nodiscard]] Way way_from(std::uint32_t function, std::uint32_t loop);

    /// Withdraws what has not arrived, and asks for nothing more.
    void cancel();

private:
    struct Order {
        std::vector<std::uint32_t> loops;
        std::shared_ptr<service::Ticket> ticket;
        bool is_open = true;
        baseline::Target code = nullptr;
    };
    using Orders = std::multimap<std::uint32_t, Order>;

    /// The function's orders, the oldest first.
    [[nodiscard]] auto orders_of(std::uint32_t function) {
        const auto [first, end] = orders_.equal_range(function);
        return std::ranges::subrange{first, end} | std::views::values;
    }
    void submit(Orders::value_type& entry, unsigned heat);
    void arrive(Orders::value_type& entry, const service::Compiled& compiled);

    EngineState& engine_;
    const service::Request& request_;
    BaselineCode& code_;
    const baseline::Notebook& notebook_;

    std::mutex mutex_;
    std::condition_variable arrived_;
    Orders orders_;
    bool cancelled_ = false;
    std::atomic<bool> has_warned_ = false;
};

}  // namespace oribi::core
