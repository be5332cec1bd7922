#pragma once

#include "tools/replay/slice_history.hpp"

namespace oribi::replay {

/// Replays slices of a manifest, or gathers what other processes found, and gives the verdicts. Its methods throw
/// `InputError` and `std::system_error`, but not for what fails in one slice.
class Slices {
public:
    using OnEnd = std::function<void(std::size_t number, const Verdict&, const chain::Divergence*)>;

    /// `common` applies to each slice. `chosen` are the numbers of those to run or to gather.
    Slices(std::vector<Slice> slices, std::vector<std::size_t> chosen, ReplayOptions common,
           const std::filesystem::path& results);
    Slices(const Slices&) = delete;
    Slices& operator=(const Slices&) = delete;

    /// Comes before `run`. With checkpoints, it sets aside the slices whose results still hold. Returns how many blocks
    /// the others have.
    std::uint64_t prepare(unsigned jobs);
    /// `on_end` is told, on any thread, how a slice did by itself.
    void run(const Engine& engine, unsigned jobs, const OnEnd& on_end);
    void gather();

    /// Publishes the history. Returns a verdict for every slice, though only those for the chosen ones are complete.
    [[nodiscard]] std::vector<Verdict> finish();
    [[nodiscard]] const SliceResult& result(std::size_t number) const { return results_.at(number); }

private:
    void open_inputs();
    [[nodiscard]] ReplayOptions options_for(std::size_t number) const;
    [[nodiscard]] bool is_stopped() const { return common_.stop != nullptr && *common_.stop; }
    void for_each_open(unsigned jobs, const std::function<void(std::size_t)>& work) const;
    [[nodiscard]] std::optional<SliceResult> earlier_success(std::size_t number) const;
    void run_slice(const Engine& engine, std::size_t number, const OnEnd& on_end);
    /// Learns what it can of the slices that meet the chosen ones.
    void look_at_neighbours();

    std::vector<Slice> slices_;
    std::vector<std::size_t> chosen_;
    std::vector<std::size_t> open_;  ///< Those of them that have yet to run.
    ReplayOptions common_;
    SliceResults kept_;
    std::optional<chain::BlockLog> log_;
    std::optional<SliceHistory> history_;
    std::vector<SliceResult> results_;
};

}  // namespace oribi::replay
