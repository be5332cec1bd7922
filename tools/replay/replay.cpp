#include "tools/replay/replay.hpp"

#include "support/cpu.hpp"
#include "tools/chain/snapshot/snapshot.hpp"
#include "tools/chain/start.hpp"
#include "tools/history/traces.hpp"
#include "tools/replay/block_feed.hpp"
#include "tools/replay/checkpoints.hpp"
#include "tools/replay/shown_task.hpp"
#include "tools/replay/snapshot_series.hpp"
#include "tools/replay/trials.hpp"

#include <oribi/resource_error.hpp>

namespace oribi::replay {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;
using Task = Progress::Task;

std::int64_t milliseconds_since(Clock::time_point start) {
    return std::chrono::ceil<std::chrono::milliseconds>(Clock::now() - start).count();
}

class Replayer {
public:
    Replayer(const Engine& engine, ReplayOptions options) : options_{std::move(options)} {
        if (!options_.log) options_.log = [](LogLevel /*level*/, std::string_view /*text*/) {};
        if (options_.to == 0U) throw InputError{"there is no block 0 to stop after: the first block is 1"};
        if (!options_.blocks.empty() || options_.snapshot.empty()) log_.emplace(options_.blocks);
        check_outputs();
        if (!options_.trials.empty()) trials_ = read_trials(options_.trials);
        if (!options_.checkpoints.empty()) checkpoints_.emplace(options_.checkpoints, options_.log);
        load_chain();
        open_reports();
        feed_.emplace(engine, *chain_, log_ ? &*log_ : nullptr, options_, reports_);
        if (!options_.trial_results.empty()) trial_results_.emplace(options_.trial_results);
    }

    ReplayResult run() {
        if (options_.hash_on_start) log_hash("started");
        // Block 1 follows from the genesis state, so the head may be there even if the log holds no whole block.
        const std::uint32_t last =
            std::clamp(options_.to.value_or(-1U), head(), std::max(head(), log_ ? log_->last() : 0));
        if (options_.progress != nullptr) options_.progress->blocks_in_all += last - head();
        if (options_.snapshot_every) series_.emplace(options_, *chain_, resumed_, last);
        plan_checkpoint({});

        const std::uint32_t start_block = head();
        const std::uint32_t last_unreported = std::min(last, std::max(options_.from.value_or(1), 1U) - 1);
        const std::uint32_t last_untimed = std::clamp(options_.time_after.value_or(0), last_unreported, last);
        run_to(last_unreported, {.horizon = last_untimed});
        run_to(last_untimed, {.horizon = last_untimed, .reported = true});
        if (reports_.history) reports_.history->flush();
        feed_->wait_for_compiler();
        const Clock::time_point start = Clock::now();
        run_to(last, {.horizon = last, .reported = true, .timed = true});
        if (reports_.history) reports_.history->flush();
        const std::chrono::duration<double> elapsed = Clock::now() - start;

        ReplayResult result = feed_->result();
        result.seconds = elapsed.count();
        result.stopped = head() != last;
        // A checkpoint tells a later run that the history has begun.
        const bool worth_keeping = !reports_.history || head() != start_block;
        if (checkpoints_ && (result.stopped || options_.keep_checkpoints) && worth_keeping) {
            sync_reports();
            checkpoints_->save(*chain_, show(Task::writing).report());
        }
        if (!result.stopped) finish(result);
        if (options_.keep_state) options_.keep_state(std::move(chain_));
        return result;
    }

private:
    [[nodiscard]] std::uint32_t head() const { return chain_->block(); }
    [[nodiscard]] ShownTask show(Task task) const { return {options_.progress, task}; }

    /// A mistake here should show before hours of replay.
    void check_outputs() const {
        std::error_code absent;
        for (const fs::path& output : {options_.traces, options_.trial_results, options_.write_snapshot}) {
            if ((log_ && log_->uses(output)) || equivalent(output, options_.trials, absent) ||
                equivalent(output, options_.snapshot, absent))
                throw InputError{output.string() + ": the output would overwrite an input"};
        }
        const fs::path& snapshot = options_.write_snapshot;
        if (snapshot.empty()) return;
        if (exists(snapshot, absent) && !is_regular_file(snapshot, absent))
            throw InputError{snapshot.string() + ": a snapshot is written to a regular file"};
        if (snapshot.extension() == ".gz" || snapshot.extension() == ".zst")
            throw InputError{snapshot.string() + ": a snapshot is written uncompressed, as nodeos reads it"};
        const DraftFile writable{snapshot};
    }

    void load_chain() {
        fs::path origin = options_.snapshot;
        if (checkpoints_)
            chain_ =
                checkpoints_->resume(options_.to.value_or(-1U), options_.state_folder, show(Task::loading).report());
        resumed_ = chain_ != nullptr;
        if (resumed_) {
            origin = checkpoints_->latest().file;
            options_.log(LogLevel::info, concat("resuming after block ", head(), " from ", origin.string()));
        } else if (origin.empty()) {
            chain_ = start_from_genesis(*log_, options_.network, options_.state_folder);
            return;
        } else {
            chain_ = load_snapshot(origin, options_.state_folder, show(Task::loading).report());
            if (options_.snapshot_block.value_or(head()) != head())
                throw InputError{
                    concat(origin.string(), ": it is of block ", head(), ", not ", *options_.snapshot_block)};
        }
        if (!chain_->state.allows_imports(options_.network))
            throw InputError{origin.string() + ": it is not of a WAX chain: its state does not allow WAX's imports"};
        if (log_) check_continuity(*chain_, origin, *log_);
        if (options_.to.value_or(head()) < head())
            throw InputError{concat(origin.string(), ": its block ", head(), " is after block ", *options_.to)};
    }

    /// The history goes first, since it may be refused.
    void open_reports() {
        if (!options_.history.folder.empty()) {
            if (!log_) throw InputError{"state history needs a block log"};
            const std::uint32_t first = std::max(head() + 1, options_.from.value_or(0));
            const history::Opening opening{first, resumed_ && options_.from.value_or(0) <= head(),
                                           chain_->head.savanna.has_value()};
            reports_.history.emplace(options_.history, *log_, opening, options_.helpers());
        }
        if (options_.traces_to_standard_output()) {
            reports_.traces.emplace(OutputFile::standard_output(), options_.trace_filter);
        } else if (const fs::path& file = options_.traces; !file.empty()) {
            reports_.traces.emplace(OutputFile{file, resumed_ ? history::traces_size_up_to(file, head()) : 0},
                                    options_.trace_filter);
        }
    }

    /// Applies the blocks up to `last`, and makes the trials on the way.
    void run_to(std::uint32_t last, const Stretch& stretch) {
        for (; tried_ != trials_.size() && trials_[tried_].after_block <= last; ++tried_) {
            Trial& trial = trials_[tried_];
            apply_to(trial.after_block, stretch);
            if (head() != trial.after_block) break;
            try {
                feed_->attempt(trial.packed);
            } catch (const Error& error) {
                trial.error = error.code();
                options_.log(LogLevel::info,
                             concat("line ", trial.line, " is refused: ", error.name(), ": ", error.what()));
            }
        }
        apply_to(last, stretch);
    }

    void apply_to(std::uint32_t last, const Stretch& stretch) {
        const auto stopping = [&] { return options_.stop != nullptr && *options_.stop; };
        const auto due = [&] {
            return checkpoints_ &&
                   (checkpoints_->saving() ? checkpoints_->should_finish() : Clock::now() >= next_checkpoint_);
        };
        while (head() < last && !stopping()) {
            const std::uint32_t cut = series_ ? series_->next_cut() : -1U;
            feed_->apply(std::min(last, cut), stretch, [&] { return stopping() || due(); });
            if (head() == cut) series_->cut(*chain_);
            if (head() < last && due()) checkpoint();
        }
    }

    /// Starts one, or ends the one that was started.
    void checkpoint() {
        const Clock::time_point stop = Clock::now();
        if (checkpoints_->saving()) {
            checkpoints_->finish_saving();
        } else {
            checkpoint_start_ = stop;
            sync_reports();
            checkpoints_->start_saving(*chain_, show(Task::writing).report());
        }
        options_.log(LogLevel::debug, concat("a checkpoint stopped the replay for ", milliseconds_since(stop), " ms"));
        plan_checkpoint(Clock::now() - checkpoint_start_);
    }

    /// A run that resumes carries on from what these hold.
    void sync_reports() {
        if (reports_.traces) reports_.traces->file.sync();
        if (reports_.history) reports_.history->sync();
    }

    void plan_checkpoint(Clock::duration cost) {
        next_checkpoint_ = Clock::now() + options_.checkpoint_interval.value_or(
                                              std::max<Clock::duration>(std::chrono::minutes{1}, 10 * cost));
    }

    void finish(ReplayResult& result) {
        if (log_ && log_->newest().torn() && options_.to.value_or(-1U) > head()) {
            const LogFile& file = log_->newest();
            options_.log(LogLevel::warning,
                         concat(file.path().string(), ": block ", file.last() + 1, " at offset ", file.end(),
                                " is torn: the log ends in the middle of it, so the replay does not read it"));
        }
        if (reports_.traces) reports_.traces->file.flush();
        if (reports_.history) reports_.history->sync();
        if (options_.to.value_or(0) > head())
            throw InputError{concat((log_ ? options_.blocks : options_.snapshot).string(), ": the log ends at block ",
                                    head(), ", before block ", *options_.to)};
        finish_trials();

        std::optional<Digest> hash;
        if (!options_.write_snapshot.empty()) {
            DraftFile draft{options_.write_snapshot};
            hash = write_snapshot(*chain_, draft, show(Task::writing).report());
            draft.commit();
        }
        if (series_) hash = series_->finish(*chain_, hash);
        if (options_.hash_on_stop) result.integrity_hash = log_hash("stopped", hash);
        if (checkpoints_ && !options_.keep_checkpoints) checkpoints_->clear();
    }

    void finish_trials() {
        if (tried_ != trials_.size()) {
            throw InputError{concat(options_.trials.string(), ": line ", trials_[tried_].line,
                                    ": the replay does not reach block ", trials_[tried_].after_block)};
        }
        if (!trial_results_) return;
        trial_results_->append(format_outcomes(std::move(trials_)));
        trial_results_->flush();
    }

    /// Scripts for nodeos look for these words, and take what follows the fourth colon of the line.
    Digest log_hash(std::string_view when, std::optional<Digest> hash = {}) const {
        if (!hash) {
            const Clock::time_point start = Clock::now();
            hash = integrity_hash(*chain_, show(Task::hashing).report());
            options_.log(LogLevel::debug, concat("hashing took ", milliseconds_since(start), " ms"));
        }
        options_.log(LogLevel::info,
                     concat("block ", head(), ": chain database ", when, " with hash: ", to_hex(*hash)));
        return *hash;
    }

    ReplayOptions options_;
    std::optional<BlockLog> log_;
    std::optional<Checkpoints> checkpoints_;
    Clock::time_point checkpoint_start_;
    Clock::time_point next_checkpoint_;
    bool resumed_ = false;
    std::unique_ptr<ChainState> chain_;
    Reports reports_;
    std::optional<BlockFeed> feed_;
    std::optional<SnapshotSeries> series_;
    std::vector<Trial> trials_;
    std::size_t tried_ = 0;
    std::optional<OutputFile> trial_results_;
};

}  // namespace

unsigned ReplayOptions::helpers() const {
    // Compression has little use for more.
    constexpr unsigned most = 8;
    const unsigned cores = available_cores();
    return threaded.value_or(cores > 1) ? std::min(cores, most) : 0;
}

ReplayResult replay(const Engine& engine, const ReplayOptions& options) try {
    return std::make_unique<Replayer>(engine, options)->run();
} catch (const std::bad_alloc&) {
    throw ResourceError{
        concat("out of memory: ",
               options.state_folder.empty()
                   ? "`--state-dir DIR` keeps a state that does not fit in files"
                   : "even with `--state-dir`, code, keys and the indexes of accounts and tables must fit",
               options.checkpoints.empty() ? "" : "; the last checkpoint is good")};
}

}  // namespace oribi::replay
