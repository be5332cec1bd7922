#include "tools/replay/replay.hpp"

#include "tools/replay/pipeline.hpp"
#include "tools/replay/scout.hpp"
#include "tools/replay/trials.hpp"
#include "tools/replay/verifier.hpp"

namespace oribi::replay {
namespace {

HeaderState start_chain(State& state, const BlockLog& log) {
    if (log.start().block != 1)
        log.file().reject(concat("the log starts at block ", log.start().block, ", not at genesis"));
    initialize(state, *log.genesis());
    HeaderState head{LegacyState::first(*log.genesis())};
    state.block_ids[1] = head.id();
    return head;
}

/// Blocks on their way through the pipeline.
struct Batch {
    LogPosition start;
    BlockBatch input;
    ReceiptLog log;
    std::vector<AppliedBlock> applied;
};

class Replayer {
public:
    Replayer(const Engine& engine, const ReplayOptions& options)
        : options_{options},
          log_{options.blocks},
          contracts_{engine},
          blocks_{state_, contracts_, start_chain(state_, log_)} {
        contracts_.while_waiting = [this] { return scout_.advance(executing_, scout_limit_); };
        check_first_block();
        if (!options.trials.empty()) trials_ = read_trials(options.trials);
        open(verifier_.traces, options.traces);
        open(trial_results_, options.trial_results);
    }

    ReplayResult run() {
        using Clock = std::chrono::steady_clock;
        const std::uint32_t last = options_.to.value_or(std::numeric_limits<std::uint32_t>::max());
        first_reported_ = std::max(options_.from.value_or(1), 1U);
        const std::uint32_t last_untimed =
            std::min(last, std::max(options_.time_after.value_or(0), first_reported_ - 1));
        scout_limit_ = last_untimed;
        run_to(std::min(last, first_reported_ - 1));
        run_to(last_untimed);
        contracts_.wait();

        result_.actions = 0;
        scout_limit_ = last;
        const Clock::time_point start = Clock::now();
        run_to(last);
        result_.seconds = std::chrono::duration<double>{Clock::now() - start}.count();
        result_.head = head();
        result_.head_id = blocks_.head().id();
        result_.confirmed = verifier_.confirmed;
        if (options_.to && head() < last)
            log_.file().reject(concat("the log ends at block ", head(), ", before block ", last));
        finish_outputs();
        return result_;
    }

private:
    void check_first_block() {
        BlockBatch& batch = ring_.front().input;
        reader_.read(batch, 1);
        if (!batch.blocks.empty()) expect_hash(1, "id", batch.blocks.front().id, blocks_.head().id());
    }

    [[nodiscard]] std::uint32_t head() const { return blocks_.head().header().number(); }

    void open(std::optional<OutputFile>& file, const std::filesystem::path& path) const {
        if (path.empty()) return;
        for (const std::filesystem::path& input : {log_.file().path(), options_.trials}) {
            if (std::error_code absent; equivalent(path, input, absent))
                throw InputError{path.string() + ": the output would overwrite an input"};
        }
        file.emplace(path);
    }

    void finish_outputs() {
        if (verifier_.traces) verifier_.traces->flush();
        if (tried_ != trials_.size()) {
            throw InputError{concat(options_.trials.string(), ": line ", trials_[tried_].line,
                                    ": the replay does not reach block ", trials_[tried_].after_block)};
        }
        if (!trial_results_) return;
        trial_results_->append(format_outcomes(std::move(trials_)));
        trial_results_->flush();
    }

    /// Applies the blocks up to `last`, and makes the trials on the way.
    void run_to(std::uint32_t last) {
        reporting_ = last >= first_reported_;
        for (; tried_ != trials_.size() && trials_[tried_].after_block <= last; ++tried_) {
            Trial& trial = trials_[tried_];
            apply_to(trial.after_block);
            if (head() != trial.after_block) break;
            try {
                blocks_.attempt(trial.packed);
            } catch (const Error& error) {
                trial.error = error.code();
                if (options_.log)
                    options_.log(LogLevel::info,
                                 concat("line ", trial.line, " is refused: ", error.name(), ": ", error.what()));
            }
        }
        apply_to(last);
    }

    void apply_to(std::uint32_t last) {
        if (reader_.position.block > last) return;
        run_pipeline({.decode = [&](std::size_t place) { return decode(ring_[place], last); },
                      .execute = [&](std::size_t place) { execute(ring_[place]); },
                      .verify = [&](std::size_t place) { verify(ring_[place]); }},
                     options_.threaded.value_or(has_second_core()));
    }

    bool decode(Batch& batch, std::uint32_t last) {
        batch.start = reader_.position;
        reader_.read(batch.input, last);
        return !batch.input.blocks.empty();
    }

    void execute(Batch& batch) {
        executing_ = batch.start;
        batch.applied.clear();
        batch.log.clear();
        batch.log.detailed = reporting_ && !options_.traces.empty();
        for (const Block& block : batch.input.blocks)
            batch.applied.push_back(blocks_.apply(block, batch.input.transactions_of(block), batch.log));
        result_.actions += batch.log.receipts.size();
        if (reporting_) result_.interpreted_actions += batch.log.interpreted;
    }

    void verify(const Batch& batch) { verifier_.verify(batch.input.blocks, batch.applied, batch.log); }

    const ReplayOptions& options_;
    const BlockLog log_;
    std::array<Batch, Stages::ring_size> ring_;
    std::uint32_t first_reported_ = 1;
    bool reporting_ = false;

    // For decoding and verifying.
    BlockReader reader_{log_, log_.start()};
    Verifier verifier_;

    // For executing.
    State state_;
    Contracts contracts_;
    BlockRunner blocks_;
    Scout scout_{log_, contracts_};
    LogPosition executing_;
    std::uint32_t scout_limit_ = 0;
    std::vector<Trial> trials_;
    std::size_t tried_ = 0;
    std::optional<OutputFile> trial_results_;
    ReplayResult result_;
};

}  // namespace

ReplayResult replay(const Engine& engine, const ReplayOptions& options) {
    return std::make_unique<Replayer>(engine, options)->run();
}

}  // namespace oribi::replay
