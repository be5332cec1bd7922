// What signal handlers ask of a run. Nothing here allocates or takes a lock.

#include "executor/core/run/run.hpp"

namespace oribi::core {

void* Run::abandon(std::uintptr_t pc, const std::byte* sp) noexcept {
    abandoned_ = true;
    return leave(pc, sp);
}

void Run::take_sample(std::uintptr_t pc, const std::byte* sp) noexcept {
    const Clock::duration time = alarm_.take_sampled_time();
    if (time == Clock::duration{} || activation_.load(std::memory_order_relaxed) == nullptr) return;
    ModuleProfile* const profile = instance().module->profile();
    if (profile == nullptr) return;
    if (!is_guest_code(pc)) return profile->add_sample(running, time);
    instance().code->walk_frames(pc, sp, stack_.bytes(), [&](const CodeFrame& frame, const std::byte* /*sp*/) {
        return frame.visit_functions([&](std::uint32_t function, std::uint32_t /*site*/) {
            profile->add_sample(function, time);
            return false;
        });
    });
}

bool Run::is_guest_code(std::uintptr_t pc) const noexcept {
    const Activation* const active = activation_.load(std::memory_order_relaxed);
    return active != nullptr && active->instance.code != nullptr && active->instance.code->contains(pc);
}

bool Run::claim_fault(const void* address, bool no_memory) noexcept {
    if (stack_.is_in_guard(address) || (first_roots_ != nullptr && root_stack_->is_in_guard(address))) {
        on_stack_overflow();
        return true;
    }
    for (std::size_t i = 0; const Memory& memory : instance().memories) {
        const MemoryView& view = memory.linear->view();
        const std::uint64_t offset =
            reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(view.base);
        if (offset >= layout::window_bytes_of(instance().wasm().memories[i++].is_64())) continue;
        if (no_memory || offset < view.size)
            end_with(Ending::no_memory);
        else
            set_trap(TrapKind::out_of_bounds, offset);
        return true;
    }
    return false;
}

bool Run::stop_if_due() noexcept {
    TrapKind due = outer_ != nullptr && outer_->stop_if_due() ? outer_->due_.load() : TrapKind{};
    if (alarm_.interrupted())
        due = TrapKind::interrupted;
    else if (due == TrapKind{} && deadline_ != never && Clock::now() >= deadline_)
        due = TrapKind::deadline;
    if (due == TrapKind{}) return false;
    publish(due_, due);
    publish(stopped_, true);
    return true;
}

}  // namespace oribi::core
