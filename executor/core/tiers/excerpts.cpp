#include "executor/core/tiers/excerpts.hpp"

#include "executor/core/api/engine_state.hpp"

namespace oribi::core {
namespace {

// Each loop that can be entered hides from LLVM what is known of the locals there, and takes code to load them.
constexpr std::size_t most_outer_loops = 16;
constexpr std::ptrdiff_t most_orders_of_a_function = 6;

/// The outermost loop that is around a loop, or that is the loop itself.
auto outer_loop_of(const baseline::Notes& notes, std::uint32_t loop) {
    return std::ranges::upper_bound(notes.outer_loops, loop) - 1;
}

/// A frame may have gone on to a later nest of loops by the time that its code arrives, so those can be entered too.
std::vector<std::uint32_t> outer_loops_from(const baseline::Notes& notes, std::uint32_t loop) {
    const auto count = static_cast<std::ptrdiff_t>(std::min(notes.outer_loops.size(), most_outer_loops));
    const auto first = std::min(outer_loop_of(notes, loop), notes.outer_loops.end() - count);
    return {first, first + count};
}

}  // namespace

void Excerpts::want(std::uint32_t function, std::uint32_t loop, unsigned heat) {
    std::unique_lock lock{mutex_};
    if (cancelled_) return;
    const auto earlier = orders_of(function);
    if (const auto open = std::ranges::find(earlier, true, &Order::is_open); open != earlier.end()) {
        if ((*open).ticket) (*open).ticket->want_all(std::int64_t{request_.priority} + heat);
        return;
    }
    if (orders_.size() == BaselineCode::most_excerpts || std::ranges::distance(earlier) == most_orders_of_a_function)
        return;

    std::vector<std::uint32_t> loops =
        loop != 0 ? outer_loops_from(*notebook_.find(function), loop) : std::vector<std::uint32_t>{};
    const auto is_ordered = [&] { return std::ranges::count(earlier, loops, &Order::loops) != 0; };
    // A frame that is still here never came round to its outermost loop.
    if (loop != 0 && is_ordered() && !std::ranges::binary_search(loops, loop))
        loops.insert(std::ranges::upper_bound(loops, loop), loop);
    if (is_ordered() || (loop == 0 && !earlier.empty())) return;
    Orders::value_type& entry = *orders_.emplace(std::piecewise_construct, std::tuple{function}, std::tuple{});
    entry.second.loops = std::move(loops);
    // The service calls back at once if the cache has the code.
    lock.unlock();
    submit(entry, heat);
}

void Excerpts::submit(Orders::value_type& entry, unsigned heat) try {
    auto& [function, order] = entry;
    const wasm::Module& module = code_.module();
    service::Request request{.wasm = request_.wasm,
                             .options = request_.options,
                             .priority = request_.priority,
                             .excerpt = {{function, order.loops, {}, module.has_tail_calls, module.has_handlers}},
                             .missed = request_.missed,
                             .background = true,
                             .on_demand = true};
    if (!order.loops.empty()) request.excerpt->locals = notebook_.find(function)->locals;
    const std::shared_ptr ticket = engine_.service().submit(
        std::move(request), [this, &entry](const service::Compiled& compiled) { arrive(entry, compiled); });
    ticket->want_all(std::int64_t{request_.priority} + heat);
    const std::lock_guard lock{mutex_};
    if (!cancelled_) order.ticket = ticket;
} catch (const std::exception& error) {
    arrive(entry, {.reason = error.what()});
}

void Excerpts::arrive(Orders::value_type& entry, const service::Compiled& compiled) {
    auto& [function, order] = entry;
    try {
        if (!compiled.image) throw std::runtime_error{compiled.reason};
        order.code = code_.adopt_excerpt(function, *compiled.image);
    } catch (const std::exception& error) {
        if (!has_warned_.exchange(true))
            engine_.log(LogLevel::warning, std::string{"a function stays on baseline code: "} + error.what());
    }
    const std::lock_guard lock{mutex_};
    order.is_open = false;
    arrived_.notify_all();
}

void Excerpts::wait(std::uint32_t function) {
    std::unique_lock lock{mutex_};
    arrived_.wait(lock, [&] { return cancelled_ || std::ranges::none_of(orders_of(function), &Order::is_open); });
}

Excerpts::Way Excerpts::way_from(std::uint32_t function, std::uint32_t loop) {
    Way way;
    const std::lock_guard lock{mutex_};
    for (const Order& order : orders_of(function)) {
        if (order.code == nullptr) continue;
        if (std::ranges::binary_search(order.loops, loop)) return {&order.code};
        way.at_outer_loop |= std::ranges::binary_search(order.loops, *outer_loop_of(*notebook_.find(function), loop));
    }
    return way;
}

void Excerpts::cancel() {
    // Dropping a ticket waits for its callback, which takes the lock, so the tickets go after the lock does.
    std::vector<std::shared_ptr<service::Ticket>> tickets;
    const std::lock_guard lock{mutex_};
    cancelled_ = true;
    for (auto& [function, order] : orders_) tickets.push_back(std::move(order.ticket));
    arrived_.notify_all();
}

}  // namespace oribi::core
