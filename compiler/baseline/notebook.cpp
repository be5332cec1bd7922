#include "compiler/baseline/notebook.hpp"

#include <span>

namespace oribi::baseline {

const Notes& Notebook::add(std::uint32_t function, Notes notes) {
    const std::lock_guard lock{mutex_};
    // A function that is compiled again, after an attempt that failed, has the same notes.
    return notes_.emplace(function, std::move(notes)).first->second;
}

const Notes* Notebook::find(std::uint32_t function) const {
    const std::lock_guard lock{mutex_};
    const auto found = notes_.find(function);
    return found != notes_.end() ? &found->second : nullptr;
}

void Notebook::read_counts(const std::function<void(std::uint32_t, std::uint32_t, std::uint64_t)>& visit) const {
    const std::lock_guard lock{mutex_};
    for (const auto& [function, notes] : notes_) {
        for (const auto [site, first, outcomes] : notes.counted) {
            const std::span counters = std::span{notes.counters}.subspan(first);
            const bool is_hashed = outcomes == Notes::hashed;
            for (std::size_t i = 0; i < (is_hashed ? Notes::buckets : outcomes); ++i)
                if (const std::uint64_t count = counters[is_hashed ? 2 * i + 1 : i]; count != 0)
                    visit(site, is_hashed ? counters[2 * i].load() : i, count);
        }
    }
}

}  // namespace oribi::baseline
