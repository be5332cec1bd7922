// A thrown exception stops the run, as a trap does, until a handler takes it. After a call, code therefore tests one
// flag for both. The runtime's own frames return as they do for any stop, and are never unwound.

#include "executor/core/run/run.hpp"

namespace oribi::core {

void Run::throw_new(const Tag& tag, const Slot* payload) {
    thrown_.tag = &tag;
    thrown_.payload.assign(payload, payload + tag.payload().size());
    thrown_.reference = 0;
    end_with(Ending::thrown);
}

void Run::throw_again(std::uint64_t reference) {
    if (reference == 0) return set_trap(TrapKind::null_reference);
    thrown_.load(*instance().heap, static_cast<std::uint32_t>(reference));
    end_with(Ending::thrown);
}

void Run::try_to_catch(const Tag* tag, bool with_reference, Slot* values) {
    if (ending_ != Ending::thrown || (tag != nullptr && tag != thrown_.tag)) return;
    ending_ = Ending::none;
    trace_size_ = 0;
    traced_up_to_ = nullptr;
    // The flag is cleared before the deadline is checked, so a deadline that passes at any moment leaves the run
    // stopped.
    publish(stopped_, false);
    if (due_.load(std::memory_order_relaxed) != TrapKind{}) publish(stopped_, true);
    if (with_reference && thrown_.reference == 0 && !thrown_.save(*this, *instance().heap)) return;
    if (tag != nullptr) values = std::ranges::copy(thrown_.payload, values).out;
    if (with_reference) values->low = thrown_.reference;
}

bool Run::find_handler(Registers& registers) noexcept {
    if (ending_ != Ending::thrown) return false;
    bool found = false;
    instance().code->walk_frames(
        registers.pc - 1, registers.sp, stack_.bytes(), [&](const CodeFrame& frame, const std::byte* sp) {
            // The walk through a deep stack can be long, and nothing is caught after a deadline.
            if (due_.load(std::memory_order_relaxed) != TrapKind{}) return false;
            add_to_trace(frame, sp);
            found = frame.landing != 0;
            if (found) {
                registers.pc = frame.landing;
                registers.sp = sp;
                return false;
            }
            for (std::size_t i = 0; i < registers.preserved.size(); ++i)
                if (const std::size_t below = frame.saved.bytes_below_top(i); below != 0 && below <= frame.size)
                    std::memcpy(&registers.preserved[i], sp + frame.size - below, sizeof(std::uint64_t));
            return true;
        });
    return found;
}

std::string Run::describe_thrown() const {
    const wasm::Module* const module = thrown_.tag->module;
    const std::uint32_t index = thrown_.tag->index;
    std::string text = "its tag is " + std::to_string(index);
    const auto names_it = [&](const wasm::Export& entry) {
        return entry.kind == ExternKind::tag && entry.index == index;
    };
    if (const auto named = std::ranges::find_if(module->exports, names_it); named != module->exports.end())
        text.append(", exported as ").append(named->name);
    return text;
}

}  // namespace oribi::core
