#include "executor/core/store/exceptions.hpp"

#include <oribi/resource_error.hpp>

#include <algorithm>

namespace oribi::core {
namespace {

std::size_t weight_of(const Exception& exception) { return 1 + exception.payload.size(); }

/// Scans the stack from the caller's frame up to `top`, appends each word whose value is between `low` and `high`, and
/// returns how many words it read. Sanitizers are off, since it also reads their padding between variables.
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
    weight_made_ += weight_of(exception);
    if (weight_made_ > weigh_after_) {
        const std::size_t held = mark_from_exact_roots(exception.reference);
        if (held > max_weight) return false;
        // To spread its cost, the next weighing waits until at least an eighth of the limit has been allocated.
        weigh_after_ = weight_made_ + std::max(max_weight - held, max_weight / 8);
    }
    if (weight_ >= collect_at_) collect(exception.reference);
    return true;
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

std::size_t ExceptionHeap::mark_from_exact_roots(std::uint64_t newest) {
    std::vector<std::uint64_t> roots{newest};
    for (const Slot* const global : globals_) roots.push_back(global->low);
    for (const layout::Table* const table : tables_)
        std::ranges::remove_copy(std::span{table->elements, table->size}, std::back_inserter(roots), 0U);
    for (auto& [reference, entry] : entries_) {
        entry.marked = false;
        if (entry.pinned) roots.push_back(reference);
    }
    return mark(std::move(roots));
}

std::size_t ExceptionHeap::mark(std::vector<std::uint64_t> pending) {
    std::size_t weight = 0;
    while (!pending.empty()) {
        const auto found = entries_.find(pending.back());
        pending.pop_back();
        if (found == entries_.end() || std::exchange(found->second.marked, true)) continue;
        const Exception& exception = found->second.exception;
        weight += weight_of(exception);
        for (std::size_t i = 0; i < exception.payload.size(); ++i)
            if (exception.tag->payload()[i] == ValueType::exnref) pending.push_back(exception.payload[i].low);
    }
    return weight;
}

void ExceptionHeap::collect(std::uint64_t newest) {
    // Guest code may hold a reference in a register that calls preserve. This puts them all in the frame.
    __builtin_unwind_init();
    std::vector<std::uint64_t> on_stacks;
    std::size_t work = globals_.size() + scan_stack(call_.stack_top, first_reference, next_, on_stacks);
    for (const layout::Table* const table : tables_) work += table->size;
    if (call_.first != 0)
        for (const auto& [reference, entry] : entries_)
            if (reference < call_.first) on_stacks.push_back(reference);

    weight_ = mark_from_exact_roots(newest);
    weight_ += mark(std::move(on_stacks));
    std::erase_if(entries_, [](const auto& entry) { return !entry.second.marked; });
    if (weight_ > max_kept_weight) throw ResourceError{"the guest's stack holds on to too many exceptions"};
    // To spread its cost, the next collection waits for new exceptions in proportion to the work that this one did, but
    // for no more than `max_weight`.
    collect_at_ = weight_ + std::clamp(weight_ + work / 16, least_between_collections, max_weight);
}

}  // namespace oribi::core
