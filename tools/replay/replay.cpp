#include "tools/replay/replay.hpp"

#include "support/cpu.hpp"
#include "tools/replay/block_feed.hpp"
#include "tools/replay/history_output.hpp"
#include "tools/replay/resumption.hpp"
#include "tools/replay/shown_task.hpp"
#include "tools/replay/snapshot_series.hpp"
#include "tools/replay/trace_output.hpp"
#include "tools/replay/trials.hpp"

#include <oribi/resource_error.hpp>

namespace oribi::replay {
namespace {

using namespace chain;
namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;
using Task = Progress::Task;

std::int64_t milliseconds_since(Clock::time_point start) {
    return std::chrono::ceil<std::chrono::milliseconds>(Clock::now() - start).count();
}

class Replayer {
public:
    explicit Replayer(ReplayOptions options) : options_{std::move(options)} {
        if (!options_.log) options_.log = [](LogLevel /*level*/, std::string_view /*text*/) {};
        if (options_.to == 0U) throw InputError{"there is no block 0 to stop after: the first block is 1"};
        if (!options_.blocks.empty() || options_.snapshot.empty()) log_.emplace(options_.blocks, options_.log_folders);
        check_outputs();
        if (!options_.trials.empty()) trials_ = read_trials(options_.trials);
        if (!options_.checkpoints.empty()) checkpoints_.emplace(options_.checkpoints, options_.log);
        load_chain();
    }

    ReplayResult run(const Engine& engine) try {
        for (Output* const output : outputs_) output->open(*chain_, resumed_);
        if (const fs::path& file = options_.trial_results; !file.empty())
            trial_results_.emplace(file, is_regular_file(file) ? file_size(file) : 0);
        feed_.emplace(engine, std::move(first_state_), log(), options_, reports_);
        return run_blocks();
    } catch (const Divergence& divergence) {
        abandon(last_sound_block(divergence, *log_, origin_, feed_->confirmed()));
        if (!divergence.fault.is_in_signatures()) throw;
        throw Divergence{divergence.fault, "; a fork or another log without real signatures needs --skip-signatures"};
    } catch (const std::exception&) {
        abandon(-1U);
        throw;
    }

private:
    ReplayResult run_blocks() {
        if (options_.hash_on_start) log_hash("started");
        const std::uint32_t last = last_block(head());
        if (options_.progress != nullptr) options_.progress->blocks_in_all += last - head();
        plan_checkpoint({});

        const std::uint32_t last_unreported = std::min(last, std::max(options_.from.value_or(1), 1U) - 1);
        const std::uint32_t last_untimed = std::clamp(options_.time_after.value_or(0), last_unreported, last);
        run_to(last_unreported, {.horizon = last_untimed});
        run_to(last_untimed, {.horizon = last_untimed, .reported = true});
        if (reports_.history) reports_.history->flush();
        options_.time_after ? feed_->optimise_contracts() : feed_->wait_for_compiler();
        const Clock::time_point start = Clock::now();
        run_to(last, {.horizon = last, .reported = true, .timed = true});
        if (reports_.history) reports_.history->flush();
        const std::chrono::duration<double> elapsed = Clock::now() - start;

        ReplayResult result = feed_->result();
        result.seconds = elapsed.count();
        result.stopped = head() != last;
        if (checkpoints_ && (result.stopped || !options_.slice))
            checkpoints_->save(*chain_, marks(), show(Task::writing).report());
        if (!result.stopped) finish(result);
        if (options_.keep_state) options_.keep_state(feed_->release_chain());
        return result;
    }

    [[nodiscard]] const BlockLog* log() const { return log_ ? &*log_ : nullptr; }
    [[nodiscard]] std::uint32_t head() const { return chain_->block(); }
    /// Block 1 follows from the genesis state, so the head may be there even if the log holds no whole block.
    [[nodiscard]] std::uint32_t last_block(std::uint32_t start) const {
        return std::clamp(options_.to.value_or(-1U), start, std::max(start, log_ ? log_->last() : 0));
    }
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
        Resumption resumption{options_, log(), checkpoints_ ? &*checkpoints_ : nullptr};
        origin_ = resumption.find_origin();
        origin_.validation = options_.validation;
        plan_outputs();
        first_state_ = resumption.resume(origin_, outputs_);
        resumed_ = first_state_ != nullptr;
        if (!resumed_) first_state_ = resumption.start_afresh();
        chain_ = first_state_.get();
        if (checkpoints_) checkpoints_->origin = origin_;
        if (options_.slice) options_.slice->on_start(origin_);
    }

    /// The history goes first, since it may be refused.
    void plan_outputs() {
        const std::uint32_t first = std::max(origin_.first(), options_.from.value_or(0));
        const std::uint32_t last = last_block(origin_.first() - 1);
        if (!options_.history.folder.empty()) {
            if (!log_) throw InputError{"state history needs a block log"};
            outputs_.push_back(
                &history_.emplace(options_, origin_, history::BlockRange{first - 1, last}, *log_, reports_.history));
        }
        if (!options_.traces.empty()) outputs_.push_back(&traces_.emplace(options_, first, reports_.traces));
        if (options_.snapshot_every) outputs_.push_back(&series_.emplace(options_, origin_, last));
    }

    /// The failure of the replay is the one to report, so a failure here is only logged.
    void abandon(std::uint32_t sound) try {
        const std::uint32_t checkpoint = checkpoints_ ? checkpoints_->remove_after(sound) : 0;
        for (Output* const output : outputs_) output->abandon(sound, checkpoint);
    } catch (const std::exception& error) {
        options_.log(LogLevel::warning, concat("what the replay leaves could not be put in order: ", error.what()));
    }

    /// Applies the blocks up to `last`, and makes the trials on the way.
    void run_to(std::uint32_t last, const Phase& phase) {
        for (; tried_ != trials_.size() && trials_[tried_].after_block <= last; ++tried_) {
            Trial& trial = trials_[tried_];
            apply_to(trial.after_block, phase);
            if (head() != trial.after_block) break;
            if (const std::optional<Error> error = feed_->attempt(trial.packed)) {
                trial.error = error->code();
                options_.log(LogLevel::info,
                             concat("line ", trial.line, " is refused: ", error->name(), ": ", error->what()));
            }
        }
        apply_to(last, phase);
    }

    void apply_to(std::uint32_t last, const Phase& phase) {
        const auto stopping = [&] { return options_.stop != nullptr && *options_.stop; };
        const auto due = [&] {
            return checkpoints_ &&
                   (checkpoints_->saving() ? checkpoints_->should_finish() : Clock::now() >= next_checkpoint_);
        };
        while (head() < last && !stopping()) {
            const std::uint32_t cut = series_ ? series_->next_cut() : -1U;
            feed_->apply(std::min(last, cut), phase, [&] { return stopping() || due(); });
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
            checkpoints_->start_saving(*chain_, marks(), show(Task::writing).report());
        }
        options_.log(LogLevel::debug, concat("a checkpoint stopped the replay for ", milliseconds_since(stop), " ms"));
        plan_checkpoint(Clock::now() - checkpoint_start_);
    }

    [[nodiscard]] Json marks() const {
        Json marks = Json::object();
        for (Output* const output : outputs_) marks.add(std::string{output->name()}, output->mark(head()));
        return marks;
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
        if (options_.to.value_or(0) > head())
            throw InputError{concat((log_ ? options_.blocks : options_.snapshot).string(), ": the log ends at block ",
                                    head(), ", before block ", *options_.to)};
        finish_trials();

        // Writing gives the hash for nothing, but a manifest has that of Spring's version.
        const bool is_springs = options_.snapshot_version == SnapshotVersion::spring;
        std::optional<Digest> hash;
        std::optional<DraftFile> snapshot;
        if (!options_.write_snapshot.empty()) {
            hash = write_snapshot(*chain_, snapshot.emplace(options_.write_snapshot), show(Task::writing).report(),
                                  options_.snapshot_version);
        }
        if (series_ && is_springs) hash = series_->close(*chain_, hash);
        if (series_ && !is_springs) series_->close(*chain_, {});
        if (options_.hash_on_stop) result.integrity_hash = log_hash("stopped", hash);
        for (Output* const output : outputs_) output->finish();
        if (snapshot) snapshot->commit();
        if (checkpoints_ && options_.slice) checkpoints_->clear();
    }

    void finish_trials() {
        if (tried_ != trials_.size()) {
            throw InputError{concat(options_.trials.string(), ": line ", trials_[tried_].line,
                                    ": the replay does not reach block ", trials_[tried_].after_block)};
        }
        if (!trial_results_) return;
        if (trial_results_->size() != 0) trial_results_.emplace(options_.trial_results);
        trial_results_->append(format_outcomes(std::move(trials_)));
        trial_results_->flush();
    }

    Digest log_hash(std::string_view when, std::optional<Digest> hash = {}) const {
        if (!hash) {
            const Clock::time_point start = Clock::now();
            hash = integrity_hash(*chain_, show(Task::hashing).report(), options_.snapshot_version);
            options_.log(LogLevel::debug, concat("hashing took ", milliseconds_since(start), " ms"));
        }
        options_.log(LogLevel::info, hash_line(head(), when, *hash));
        return *hash;
    }

    ReplayOptions options_;
    std::optional<BlockLog> log_;
    std::optional<Checkpoints> checkpoints_;
    Clock::time_point checkpoint_start_;
    Clock::time_point next_checkpoint_;
    Origin origin_;
    bool resumed_ = false;
    std::unique_ptr<ChainState> first_state_;  ///< Until the feed takes it.
    const ChainState* chain_ = nullptr;
    Reports reports_;
    std::optional<HistoryOutput> history_;
    std::optional<TraceOutput> traces_;
    std::optional<SnapshotSeries> series_;
    std::vector<Output*> outputs_;
    std::optional<BlockFeed> feed_;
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
    return std::make_unique<Replayer>(options)->run(engine);
} catch (const std::bad_alloc&) {
    throw ResourceError{
        concat("out of memory: ",
               options.state_folder.empty()
                   ? "`--state-dir DIR` keeps a state that does not fit in files"
                   : "even with `--state-dir`, code, keys and the indexes of accounts and tables must fit",
               options.checkpoints.empty() ? "" : "; the last checkpoint is good")};
}

}  // namespace oribi::replay
