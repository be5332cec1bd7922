#pragma once

#include "tools/chain/state/state_observer.hpp"

#include <functional>

namespace oribi::chain {

/// Remembers how to undo changes while a session is open. With none open, which is how a replay applies the
/// transactions that must succeed, it records nothing. Its buffers are reused, so plain values cost no allocation.
class Journal {
public:
    using Mark = std::size_t;

    [[nodiscard]] bool recording() const noexcept { return sessions_ != 0; }

    /// Returns `value` for changing. It must stay at its address while the session is open.
    template <class T>
    T& edit(T& value) {
        if constexpr (std::is_trivially_copyable_v<T>)
            save(std::as_writable_bytes(std::span{&value, 1}));
        else if (recording())
            on_undo([&value, old = value] { value = old; });
        return value;
    }

    void save(std::span<std::byte> place) {
        if (recording()) record(place);
    }

    template <class F>
    void on_undo(F undo) {
        if (!recording()) return;
        steps_.emplace_back(std::move(undo));
        entries_.emplace_back();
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

    /// Tells the observer, if there is one.
    template <class... Subject>
    void announce(Change change, const Subject&... subject) const {
        if (observer != nullptr) [[unlikely]]
            observer->on_change(change, subject...);
    }

    [[nodiscard]] Mark begin() noexcept {
        ++sessions_;
        return entries_.size();
    }

    /// Takes back what was done since `mark`.
    void undo(Mark mark) {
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

    /// Closes the innermost session. An outer one can still undo its changes.
    void end() noexcept {
        if (--sessions_ != 0) return;
        entries_.clear();
        saved_.clear();
        steps_.clear();
    }

    StateObserver* observer = nullptr;

private:
    [[gnu::noinline]] void record(std::span<std::byte> place) {
        if (place.empty()) return;
        saved_.insert(saved_.end(), place.begin(), place.end());
        entries_.push_back(place);
    }

    std::size_t sessions_ = 0;
    std::vector<std::span<std::byte>> entries_;  ///< Where saved bytes go back to. An empty one stands for a step.
    Blob saved_;
    std::vector<std::function<void()>> steps_;
};

}  // namespace oribi::chain
