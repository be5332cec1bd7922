#pragma once

#include <atomic>
#include <future>
#include <vector>

namespace oribi {

/// Calls `work` with each number below `count`, on this thread and on others up to `threads` in all.
void for_each_in_parallel(std::size_t count, std::size_t threads, const auto& work) {
    std::atomic<std::size_t> next = 0;
    const auto take_turns = [&] {
        for (std::size_t i = next++; i < count; i = next++) work(i);
    };
    std::vector<std::future<void>> others;
    while (others.size() + 1 < threads) others.push_back(std::async(std::launch::async, take_turns));
    take_turns();
    for (std::future<void>& other : others) other.get();
}

}  // namespace oribi
