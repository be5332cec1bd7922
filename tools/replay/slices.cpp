#include "tools/replay/slices.hpp"

#include "support/cpu.hpp"
#include "tools/replay/first_state.hpp"

#include <thread>

namespace oribi::replay {

using namespace chain;
namespace fs = std::filesystem;

Slices::Slices(std::vector<Slice> slices, std::vector<std::size_t> chosen, ReplayOptions common,
               const fs::path& results)
    : slices_{std::move(slices)},
      chosen_{std::move(chosen)},
      open_{chosen_},
      common_{std::move(common)},
      kept_{results},
      results_(slices_.size(), {.error = "it was interrupted"}) {}

void Slices::open_inputs() {
    if (!common_.blocks.empty()) log_.emplace(common_.blocks, common_.log_folders);
    if (!common_.history.folder.empty()) history_.emplace(common_, slices_, log_ ? &*log_ : nullptr);
}

ReplayOptions Slices::options_for(std::size_t number) const {
    const Slice& slice = slices_[number];
    ReplayOptions options = common_;
    options.snapshot = slice.snapshot;
    options.to = slice.end;
    options.hash_on_stop = true;
    options.slice = {slice.start, blocks_of(slices_)};
    for (const Slice& other : slices_)
        if (other.end == slice.start && other.expected_hash) options.slice->expected_start = other.expected_hash;
    if (!options.checkpoints.empty()) options.checkpoints /= slice.range();
    return options;
}

void Slices::for_each_open(unsigned jobs, const std::function<void(std::size_t)>& work) const {
    std::atomic<std::size_t> next = 0;
    std::vector<std::jthread> workers(std::min<std::size_t>(jobs, open_.size()));
    for (std::jthread& worker : workers) {
        worker = std::jthread{[&] {
            for (std::size_t i = next++; i < open_.size() && !is_stopped(); i = next++) work(open_[i]);
        }};
    }
}

// A snapshot that has gone is taken to be unchanged, so that a long run can free the disk behind it.
std::optional<SliceResult> Slices::earlier_success(std::size_t number) const try {
    const Slice& slice = slices_[number];
    SliceResult earlier = kept_.last_success(slice);
    if (!earlier.passes_alone(slice) || !earlier.origin || earlier.origin->network != common_.network ||
        earlier.origin->validation < common_.validation || slice.end > log_->last() || slice.end < log_->first() ||
        !earlier.is_of(*log_, slice) || (history_ && !history_->has(slice, earlier)))
        return std::nullopt;
    const ReplayOptions options = options_for(number);
    if (FirstState first{options, &*log_}; first.is_at_hand()) {
        Origin origin = first.identify({&*earlier.origin, 1});
        if (origin.key() != earlier.origin->key()) return std::nullopt;
        origin.is_assumed = earlier.origin->is_assumed;
        origin.validation = earlier.origin->validation;
        earlier.origin = origin;
    }
    if (dump(earlier.to_json()) != dump(kept_.latest(slice).to_json())) kept_.write(slice, earlier);
    return earlier;
} catch (const std::exception&) {
    // The replay of the slice meets the same error, and reports it.
    return std::nullopt;
}

std::uint64_t Slices::prepare(unsigned jobs) {
    kept_.create();
    try {
        open_inputs();
    } catch (const InputError& error) {
        // Whoever gathers must not take an older result for that of this run.
        for (const std::size_t number : chosen_) kept_.write(slices_[number], {.error = error.what()});
        throw;
    }
    if (!common_.checkpoints.empty()) {
        for_each_open(jobs, [&](std::size_t number) {
            if (std::optional<SliceResult> earlier = earlier_success(number)) results_[number] = std::move(*earlier);
        });
    }
    std::erase_if(open_, [&](std::size_t number) { return results_[number].end.has_value(); });
    std::uint64_t blocks = 0;
    for (const std::size_t number : open_) blocks += slices_[number].end - std::max(slices_[number].start, 1U);
    return blocks;
}

void Slices::run(const Engine& engine, unsigned jobs, const OnEnd& on_end) {
    // A replay has work for a second core, but another slice makes better use of one.
    if (jobs > 1) common_.threaded = 2 * jobs <= available_cores();
    for_each_open(jobs, [&](std::size_t number) {
        try {
            run_slice(engine, number, on_end);
        } catch (const std::exception& error) {
            results_[number] = {.error = error.what()};
        }
    });
    if (chosen_.size() != slices_.size() && !is_stopped()) look_at_neighbours();
}

void Slices::run_slice(const Engine& engine, std::size_t number, const OnEnd& on_end) {
    const Slice& slice = slices_[number];
    SliceResult result;
    std::optional<Divergence> divergence;
    try {
        std::unique_ptr<ChainState> last;
        ReplayOptions options = options_for(number);
        options.slice->on_start = [&](const Origin& origin) { result.origin = origin; };
        options.keep_state = [&](std::unique_ptr<ChainState> state) { last = std::move(state); };
        const ReplayResult replayed = replay(engine, options);
        if (replayed.stopped) return;
        result.end = hashes_of(*last, *replayed.integrity_hash, slice.expected_hash, common_.progress);
        result.end_id = replayed.head_id;
        result.confirmed = replayed.confirmed;
        if (history_) history_->complete(slice, result);
    } catch (const Divergence& failure) {
        divergence = failure;
        result = {.origin = result.origin, .error = failure.what(), .diverged = true};
    } catch (const std::exception& error) {
        result = {.origin = result.origin, .error = error.what()};
    }
    kept_.write(slice, result);
    results_[number] = result;
    on_end(number, judge({&slice, 1}, {&result, 1})[0], divergence ? &*divergence : nullptr);
}

void Slices::look_at_neighbours() {
    for (std::size_t number = 0; number < slices_.size(); ++number) {
        if (std::ranges::count(chosen_, number) != 0) continue;
        const Slice& slice = slices_[number];
        SliceResult& known = results_[number];
        if (SliceResult kept = kept_.latest(slice); kept.is_of(*log_, slice)) known = std::move(kept);
        const auto needs_it = [&](std::size_t before) {
            return slices_[before].end == slice.start && !slices_[before].expected_hash && results_[before].end;
        };
        if (std::ranges::none_of(chosen_, needs_it) || !is_regular_file(slice.snapshot)) continue;
        try {
            const ReplayOptions options = options_for(number);
            const Origin origin = FirstState{options, &*log_}.identify(std::vector{known.origin.value_or(Origin{})});
            if (!known.origin || known.origin->key() != origin.key()) known = {.origin = origin};
        } catch (const InputError& error) {
            common_.log(LogLevel::warning,
                        concat("the snapshot of slice ", number, " cannot be compared: ", error.what()));
        }
    }
}

void Slices::gather() {
    open_inputs();
    for (std::size_t number = 0; number < slices_.size(); ++number) {
        results_[number] = kept_.latest(slices_[number]);
        if (log_ && !results_[number].is_of(*log_, slices_[number]))
            results_[number] = {.error = "its result is for another chain than the log"};
    }
}

std::vector<Verdict> Slices::finish() {
    const bool agree = history_ && history_->publish(results_);
    std::vector<Verdict> verdicts = judge(slices_, results_);
    if (!history_ || is_stopped()) return verdicts;
    const bool passed = std::ranges::all_of(chosen_, [&](std::size_t number) { return verdicts[number].passed(); });
    if (passed && agree && history_->join()) return verdicts;
    if (passed && chosen_.size() == slices_.size())
        throw InputError{common_.history.folder.string() +
                         ": every slice has passed, but their history is not all here"};
    common_.log(LogLevel::info, "the state history will be joined when every slice has passed");
    return verdicts;
}

}  // namespace oribi::replay
