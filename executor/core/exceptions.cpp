#include "executor/core/exceptions.hpp"

#include <algorithm>

namespace oribi::core {
namespace {

std::size_t weight_of(const Exception& exception) { return 1 + exception.payload.size(); }

/// Appends the words from the caller's frame up to `top` that are between `low` and `high`, and returns how many it
/// read. It reads whatever is there, even what a sanitizer keeps between variables.
[[gnu::noinline, gnu::no_sanitize("address", "thread")]] std::size_t scan_stack(const std::byte* top, std::uint64_t low,
                                                                                std::uint64_t high,
                                                                                std::vector<std::uint64_t>& found) {
    const std::span words{static_cast<const std::uint64_t*>(__builtin_frame_address(0)),
                          reinterpret_cast<const std::uint64_t*>(top)};
    for (const std::uint64_t* word = words.data(); word != words.data() + words.size(); ++word)
        if (const std::uint64_t value = *word; value >= low && value < high) found.push_back(value);
    return words.size();
}

}  // namespace

bool ExceptionHeap::add(Exception& exception) {
    exception.reference = next_++;
    entries_.emplace(exception.reference, Entry{exception});
    weight_ += weight_of(exception);
    if (weight_ < collect_at_) return true;
    collect(exception.reference);
    return weight_ <= max_weight;
}

const Exception* ExceptionHeap::find(std::uint64_t reference) const noexcept {
    const auto found = entries_.find(reference);
    return found == entries_.end() ? nullptr : &found->second.exception;
}

void ExceptionHeap::pin(std::span<const ValueType> types, const Slot* values) noexcept {
    for (std::size_t i = 0; i < types.size(); ++i)
        if (const auto found = types[i] == ValueType::exnref ? entries_.find(values[i].low) : entries_.end();
            found != entries_.end())
            found->second.pinned = true;
}

void ExceptionHeap::collect(std::uint64_t newest) {
    // Guest code may hold a reference in a register that calls preserve. This puts them all in the frame.
    __builtin_unwind_init();
    std::vector<std::uint64_t> pending{newest};
    std::size_t work = globals_.size() + scan_stack(call_.stack_top, first_reference, next_, pending);
    for (const Slot* const global : globals_) pending.push_back(global->low);
    for (const layout::Table* const table : tables_) {
        std::ranges::remove_copy(std::span{table->elements, table->size}, std::back_inserter(pending), 0U);
        work += table->size;
    }
    for (auto& [reference, entry] : entries_) {
        entry.marked = false;
        if (entry.pinned || reference < call_.first) pending.push_back(reference);
    }

    for (weight_ = 0; !pending.empty();) {
        const auto found = entries_.find(pending.back());
        pending.pop_back();
        if (found == entries_.end() || std::exchange(found->second.marked, true)) continue;
        const Exception& exception = found->second.exception;
        weight_ += weight_of(exception);
        for (std::size_t i = 0; i < exception.payload.size(); ++i)
            if (exception.tag->payload()[i] == ValueType::exnref) pending.push_back(exception.payload[i].low);
    }
    std::erase_if(entries_, [](const auto& entry) { return !entry.second.marked; });
    // The time of a collection is spread over as many new exceptions, up to the limit again.
    collect_at_ = weight_ + std::clamp(weight_ + work / 16, least_between_collections, max_weight);
}

}  // namespace oribi::core
