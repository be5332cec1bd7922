#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <vector>

namespace oribi::baseline {

/// What the optimising tier needs to know of one function's baseline code. A *site* is as
/// `wasm::InstructionReader::site` gives it.
struct Notes {
    /// The counters of a site, which are one for each outcome unless they are hashed.
    struct Counted {
        std::uint32_t site;
        std::uint32_t first;
        std::uint32_t outcomes;
    };

    /// An indirect call may have thousands of outcomes. Each is counted in the bucket that its low bits choose, which
    /// has the last outcome and then the count.
    static constexpr std::uint32_t hashed = 0;
    static constexpr std::uint32_t buckets = 16;

    // For leaving a loop.
    std::vector<std::uint32_t> locals;       ///< Their indexes, in the order of their cells.
    std::vector<std::uint32_t> outer_loops;  ///< The sites of the loops that no loop is around, ascending.

    // For counting branches.
    std::vector<Counted> counted;
    /// Code adds to these without a lock. An addition that two threads lose between them changes no result.
    std::vector<std::atomic<std::uint64_t>> counters;
};

/// The notes on a module's functions. Any thread may use it.
class Notebook {
public:
    /// The notes stay where they are, and only their counters change.
    const Notes& add(std::uint32_t function, Notes notes);
    [[nodiscard]] const Notes* find(std::uint32_t function) const;

    /// Visits every outcome that has happened, by ascending site.
    void read_counts(
        const std::function<void(std::uint32_t site, std::uint32_t outcome, std::uint64_t count)>& visit) const;

private:
    mutable std::mutex mutex_;
    std::map<std::uint32_t, Notes> notes_;
};

}  // namespace oribi::baseline
