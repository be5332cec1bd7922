// Only one thread uses a memory. So a notification finds nobody waiting, and only its timeout can end a wait.

#include "executor/core/run/waiting.hpp"

namespace oribi::core {
namespace {

enum class WaitResult : std::uint32_t { not_equal = 1, timed_out };

void sleep_unless_stopped(const Run& run, std::chrono::nanoseconds time) {
    using namespace std::chrono_literals;
    const Clock::time_point start = Clock::now();
    for (std::chrono::nanoseconds left = time; left > 0ns && !run.stopping(); left = time - (Clock::now() - start))
        std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(left, 1ms));
}

}  // namespace

void wait_or_notify(Run& run, const Instance& instance, wasm::Op op, std::uint32_t memory, std::uint32_t bytes,
                    Slot* cells) {
    const wasm::Size& declared = instance.wasm().memories[memory];
    const MemoryView& view = instance.memories[memory].linear->view();
    const std::uint64_t base = declared.is_64() ? cells[0].low : cells[0].get<std::uint32_t>();
    const std::uint64_t offset = cells[op == wasm::Op::atomic_wait ? 3 : 2].low, address = base + offset;
    if (address % bytes != 0) return run.set_trap(TrapKind::unaligned_atomic);
    if (address < base || address >= view.size) return run.set_trap(TrapKind::out_of_bounds);
    if (op == wasm::Op::atomic_notify) return cells->set(std::uint64_t{0});

    if (!declared.is_shared) return run.set_trap(TrapKind::invalid_wait, {}, "the memory is not shared");
    if (std::memcmp(view.base + address, &cells[1], bytes) != 0) return cells->set(WaitResult::not_equal);
    const auto nanoseconds = cells[2].get<std::int64_t>();
    if (nanoseconds < 0)
        return run.set_trap(TrapKind::invalid_wait, {}, "it has no timeout, and there is no other thread");
    // A nanosecond costs one fuel, so that a limit on fuel bounds the wait too.
    if (nanoseconds != 0 && !run.pay(nanoseconds, Run::Payee::bulk)) return;
    sleep_unless_stopped(run, std::chrono::nanoseconds{nanoseconds});
    cells->set(WaitResult::timed_out);
}

}  // namespace oribi::core
