#pragma once

#include "tools/chain/state/state_observer.hpp"

#include <functional>

namespace oribi::chain {

/// The memory that a transaction may still take. Where a clock ends a transaction, and not its bill, a loop could
/// otherwise fill the machine first.
struct MemoryBudget {
    std::size_t left = ~std::size_t{0};

    void spend(std::size_t bytes) {
        require(bytes <= left, ErrorCode::resource_exhausted_exception, "the transaction takes too much memory");
        left -= bytes;
    }
};

/// Remembers how to undo changes while a session is open. With none open, which is how a replay applies the
/// transactions that must succeed, it records nothing. Its buffers are reused, so plain values cost no allocation.
class Journal {
public:
    using Mark = std::size_t;

    /// What takes back a run of changes.
    class Record {
    public:
        /// Takes back what was done since `mark`.
        void undo(Mark mark = 0) {
            for (; entries_.size() > mark; entries_.pop_back()) {
                if (const std::span<std::byte> place = entries_.back(); place.empty()) {
                    steps_.back()();
                    steps_.pop_back();
                } else {
                    std::copy(saved_.end() - std::ssize(place), saved_.end(), place.begin());
                    saved_.resize(saved_.size() - place.size());
                }
            }
        }

    private:
        friend Journal;

        std::vector<std::span<std::byte>> entries_;  ///< Where saved bytes go back to. An empty one stands for a step.
        Blob saved_;
        std::vector<std::function<void()>> steps_;
    };

    [[nodiscard]] bool recording() const noexcept { return sessions_ != 0; }

    /// Returns `value` for changing. It must stay at its address for as long as the change may be undone.
    template <class T>
    T& edit(T& value) {
        if constexpr (std::is_trivially_copyable_v<T>) {
            save(std::as_writable_bytes(std::span{&value, 1}));
        } else if (recording()) {
            constexpr std::size_t usual_copy = 1024;
            spend(usual_copy);
            on_undo([&value, old = value] { value = old; });
        }
        return value;
    }

    void save(std::span<std::byte> place) {
        if (recording()) record(place);
    }

    template <class F>
    void on_undo(F undo) {
        if (!recording()) return;
        open_.steps_.emplace_back(std::move(undo));
        open_.entries_.emplace_back();
    }

    /// Adds a new key to a map of shared pointers, which keep an object at its address through its removal and return.
    template <class Map, class T>
    T& insert(Map& map, const typename Map::key_type& key, std::shared_ptr<T> object) {
        on_undo([&map, key] { map.erase(key); });
        T& inserted = *object;
        map.insert_or_assign(key, std::move(object));
        return inserted;
    }

    template <class Map>
    void erase(Map& map, const typename Map::key_type& key) {
        const auto found = map.find(key);
        on_undo([&map, key, object = found->second] { map.emplace(key, object); });
        map.erase(found);
    }

    /// Counts memory against the budget, if there is one. Call it before the change that takes the memory.
    void spend(std::size_t bytes) const {
        if (budget != nullptr) [[unlikely]]
            budget->spend(bytes);
    }

    template <class... Subject>
    void announce(Change change, const Subject&... subject) const {
        for (StateObserver* const observer : observers) [[unlikely]]
            observer->on_change(change, subject...);
    }

    [[nodiscard]] Mark begin() noexcept {
        ++sessions_;
        return open_.entries_.size();
    }

    void undo(Mark mark) { open_.undo(mark); }

    /// Closes the innermost session. An outer one can still undo its changes.
    void end() noexcept {
        if (--sessions_ == 0) forget();
    }

    /// Drops what has been recorded.
    void forget() noexcept {
        open_.entries_.clear();
        open_.saved_.clear();
        open_.steps_.clear();
    }

    /// Hands over what has been recorded.
    [[nodiscard]] Record take() noexcept { return std::exchange(open_, {}); }

    std::vector<StateObserver*> observers;
    MemoryBudget* budget = nullptr;

private:
    [[gnu::noinline]] void record(std::span<std::byte> place) {
        if (place.empty()) return;
        spend(place.size() + sizeof(std::span<std::byte>));
        open_.saved_.insert(open_.saved_.end(), place.begin(), place.end());
        open_.entries_.push_back(place);
    }

    std::size_t sessions_ = 0;
    Record open_;
};

}  // namespace oribi::chain
