#pragma once

#include <cstdint>
#include <list>
#include <unordered_map>

namespace oribi {

/// A map that, past its capacity, drops the entries that were used longest ago. A value stays at its address.
template <class Key, class Value, class Hash = std::hash<Key>, class Equal = std::equal_to<>>
class Lru {
public:
    struct Entry {
        Key key;
        Value value;
        std::uint64_t weight;
    };

    /// `capacity` bounds the sum of the weights.
    explicit Lru(std::uint64_t capacity) : capacity_{capacity} {}

    /// Counts as a use. Null if the key is absent.
    [[nodiscard]] Value* find(const Key& key) {
        if (by_use_.empty() || !Equal{}(by_use_.front().key, key)) {
            const auto found = index_.find(key);
            if (found == index_.end()) return nullptr;
            by_use_.splice(by_use_.begin(), by_use_, found->second);
        }
        return &by_use_.front().value;
    }

    /// A key that is present keeps its value. The newest entry is never dropped, whatever it weighs.
    Value& add(const Key& key, Value value, std::uint64_t weight = 1) {
        if (Value* present = find(key)) return *present;
        std::list<Entry> added;
        added.push_back({key, std::move(value), weight});
        index_.emplace(key, added.begin());
        by_use_.splice(by_use_.begin(), added);
        for (used_ += weight; used_ > capacity_ && by_use_.size() > 1; by_use_.pop_back()) {
            used_ -= by_use_.back().weight;
            index_.erase(by_use_.back().key);
        }
        return by_use_.front().value;
    }

    void clear() noexcept {
        index_.clear();
        by_use_.clear();
        used_ = 0;
    }

    void erase(const Key& key) {
        const auto found = index_.find(key);
        if (found == index_.end()) return;
        used_ -= found->second->weight;
        by_use_.erase(found->second);
        index_.erase(found);
    }

    [[nodiscard]] bool contains(const Key& key) const { return index_.contains(key); }
    /// From the newest to the oldest.
    [[nodiscard]] const std::list<Entry>& entries() const noexcept { return by_use_; }

private:
    std::list<Entry> by_use_;
    std::unordered_map<Key, typename std::list<Entry>::iterator, Hash, Equal> index_;
    std::uint64_t capacity_;
    std::uint64_t used_ = 0;
};

}  // namespace oribi
