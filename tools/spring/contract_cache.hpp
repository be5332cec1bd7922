#pragma once

#include <oribi/module.hpp>

#include <array>
#include <list>
#include <map>
#include <mutex>

namespace oribi::spring {

/// The `apply` of each loaded contract, by code hash. Any thread may use it.
class ContractCache {
public:
    using Key = std::array<std::uint64_t, 4>;

    /// Each contract counts as its wasm and this much more, which bounds the number of tiny ones.
    static constexpr std::uint64_t overhead = 32 * 1024;

    explicit ContractCache(std::uint64_t capacity) : capacity_{capacity} {}

    [[nodiscard]] std::optional<Function> find(const Key& key) {
        const std::scoped_lock lock{mutex_};
        const auto found = index_.find(key);
        if (found == index_.end()) return std::nullopt;
        by_use_.splice(by_use_.begin(), by_use_, found->second);
        return found->second->apply;
    }

    /// Drops those that were used longest ago to make room, but never the new one.
    void add(const Key& key, Function apply, std::uint64_t wasm_size) {
        const std::scoped_lock lock{mutex_};
        if (index_.contains(key)) return;
        by_use_.push_front({key, std::move(apply), wasm_size + overhead});
        index_.emplace(key, by_use_.begin());
        for (used_ += by_use_.front().bytes; used_ > capacity_ && by_use_.size() > 1; by_use_.pop_back()) {
            used_ -= by_use_.back().bytes;
            index_.erase(by_use_.back().key);
        }
    }

private:
    struct Entry {
        Key key;
        Function apply;
        std::uint64_t bytes;
    };

    std::mutex mutex_;
    std::list<Entry> by_use_;
    std::map<Key, std::list<Entry>::iterator> index_;
    std::uint64_t capacity_;
    std::uint64_t used_ = 0;
};

}  // namespace oribi::spring
