#include "compiler/service/pool.hpp"

#include "compiler/service/worker.hpp"
#include "support/blocked_signals.hpp"
#include "support/cpu.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>

#include <map>
#include <thread>

namespace oribi::service {
namespace {

namespace asio = boost::asio;

/// An idle worker ends after this long, since it keeps the memory of its largest module and a new one starts in
/// milliseconds.
constexpr std::chrono::seconds max_idle_time{10};

/// How often a piece starts again because something else ended its worker.
constexpr unsigned max_restarts = 3;

/// Hands the pieces of waiting jobs to workers. Only the pool's thread uses it, and callbacks reach it only by posting,
/// so nothing here is entered twice.
class Scheduler {
public:
    Scheduler(asio::io_context& io, const ServiceOptions& options, CodeCache& cache,
              std::function<void(const std::string&)> warn)
        : io_{io},
          options_{options},
          cache_{cache},
          warn_{std::move(warn)},
          workers_(options.workers != 0 ? options.workers : available_cores()),
          kept_free_{options.workers == 0 && workers_.size() > 1 ? 1 : 0} {}

    void add(const std::shared_ptr<Job>& job) {
        if (closed_) return deliver(*job, {.reason = closed_reason});
        const auto [known, is_new] = jobs_.try_emplace(job->key(), Open{job, {0, ++arrivals_}});
        if (is_new)
            queue_.emplace(known->second.place, job);
        else
            known->second.job->absorb(*job);
        reconsider(job->key());
    }

    void reconsider(const CacheKey& key) {
        const auto found = jobs_.find(key);
        if (found == jobs_.end()) return;
        auto& [job, place] = found->second;
        if (const auto priority = job->priority(); !priority) {
            end(job, {});
        } else {
            queue_.erase(place);
            place.first = -*priority;
            queue_.emplace(place, job);
        }
        dispatch();
    }

    /// Ends every worker and fails every job.
    void abandon(const std::string& reason) {
        for (WorkerState& state : workers_) dismiss(state);
        while (!jobs_.empty()) end(jobs_.begin()->second.job, {.reason = reason});
    }

    /// Does what `abandon` does, and also fails every job that arrives later.
    void close() {
        closed_ = true;
        abandon(closed_reason);
    }

private:
    static constexpr const char* closed_reason = "the compile service was stopped";

    /// Sorts by falling priority, and then by arrival.
    using Place = std::pair<std::int64_t, std::uint64_t>;

    struct Open {
        std::shared_ptr<Job> job;
        Place place;
    };

    struct Attempt {
        std::shared_ptr<Job> job;
        std::size_t piece = 0;
        bool optimise = false;
        unsigned restarts = 0;
    };

    /// What the scheduler knows of one worker. Its process starts when it is needed, and is replaced after any failure.
    struct WorkerState {
        std::shared_ptr<Worker> worker;
        std::weak_ptr<Job> loaded;              ///< The job whose module and options the process holds.
        std::optional<CacheKey> shared_source;  ///< That of the same job, which outlasts it.
        Attempt attempt;                        ///< Its job is null while the worker is idle.
    };

    void dispatch() {
        while (!queue_.empty()) {
            WorkerState* const state = idle_worker();
            if (state == nullptr) return;
            const std::shared_ptr<Job> job = queue_.begin()->second;
            if (job->is_background() && std::ranges::count(workers_, nullptr, job_of) <= kept_free_) return;
            const std::optional<std::size_t> piece = job->start_piece();
            if (!piece)
                queue_.erase(queue_.begin());
            else if (const auto kept = job->piece_count() > 1 ? cache_.load(CodeCache::key_of(job->key(), *piece),
                                                                            CodeCache::Form::unlinked)
                                                              : std::nullopt)
                accept({job, *piece, job->optimises()}, *kept);
            else
                start(*state, {job, *piece, job->optimises()});
        }
    }

    static const Job* job_of(const WorkerState& state) { return state.attempt.job.get(); }

    /// Returns an idle worker, preferably one whose process is running, or null if all are busy.
    WorkerState* idle_worker() {
        WorkerState* empty = nullptr;
        for (WorkerState& state : workers_) {
            if (state.attempt.job) continue;
            if (state.worker) return &state;
            empty = &state;
        }
        return empty;
    }

    void start(WorkerState& state, const Attempt& attempt) {
        try {
            if (!state.worker) state.worker = std::make_shared<Worker>(io_, options_.compiler, options_.limits);
        } catch (const std::runtime_error& error) {
            return end(attempt.job, {.reason = error.what()});
        }
        const bool has_module = state.loaded.lock() == attempt.job ||
                                (state.shared_source && state.shared_source == attempt.job->shared_source());
        const bool as_asked = attempt.optimise == attempt.job->optimises();
        state.loaded = as_asked ? attempt.job : nullptr;
        state.shared_source = as_asked ? attempt.job->shared_source() : std::nullopt;
        state.attempt = attempt;
        state.worker->ask(attempt.job->task(attempt.piece, attempt.optimise, !has_module),
                          [this, &state](std::optional<Reply> reply) {
                              reply ? replied(state, std::move(*reply)) : retry(state, state.worker->process.death());
                              dispatch();
                          });
    }

    void replied(WorkerState& state, Reply reply) {
        if (const std::string output = state.worker->process.take_output(); !output.empty())
            warn_("the compiler printed: " + output);
        auto* const image = std::get_if<Image>(&reply);
        if (image == nullptr) return retry(state, {reason_of(reply)});
        if (const std::uint64_t most = options_.limits.code_bytes;
            most != 0 && state.attempt.job->code_bytes() + image->code.size() > most)
            return retry(state, {"the native code passes its limit of " + std::to_string(most) + " bytes"});

        const Attempt done = std::exchange(state.attempt, {});
        state.worker->after(max_idle_time, [&state] { dismiss(state); });
        accept(done, {.image = std::make_shared<Image>(std::move(*image)), .optimised = done.optimise});
    }

    /// The cache keeps each piece until it has the whole module, so that a short or killed run helps the next.
    void accept(const Attempt& done, const Compiled& piece) try {
        Job& job = *done.job;
        if (done.optimise) job.announce(done.piece, *piece.image);
        auto compiled = job.finish_piece(done.piece, *piece.image);
        if (!compiled) {
            if (!piece.from_cache && done.optimise == job.optimises())
                cache_.store(CodeCache::key_of(job.key(), done.piece), piece);
            return;
        }
        if (job.worth_keeping()) compiled->cached = cache_.store(job.key(), *compiled);
        if (compiled->cached && job.piece_count() > 1) cache_.drop_pieces(job.key(), job.piece_count());
        end(done.job, *compiled);
    } catch (const FormatError& error) {
        end(done.job, {.reason = reason_of(error)});
    }

    /// Gives a failed piece to a new process. The task is the same if something else killed the worker, and otherwise
    /// it is tried without optimisation.
    void retry(WorkerState& state, const Death& failure) {
        Attempt attempt = state.attempt;
        dismiss(state);
        if (failure.from_outside && attempt.restarts < max_restarts) {
            warn_("trying again, because " + failure.cause);
            ++attempt.restarts;
        } else if (attempt.optimise && !attempt.job->is_excerpt()) {
            warn_("trying again without optimisation, because " + failure.cause);
            attempt.job->degrade(failure.cause, !failure.from_outside);
            attempt = {attempt.job, attempt.piece, false};
        } else {
            return end(attempt.job, {.reason = failure.cause});
        }
        start(state, attempt);
    }

    static void dismiss(WorkerState& state) {
        if (state.worker) state.worker->hang_up();
        state = {};
    }

    /// Kills the workers that are still on a job, and tells whoever waits for it.
    void end(std::shared_ptr<Job> job, const Compiled& compiled) {  // NOLINT(performance-*): it outlives its entry.
        queue_.erase(jobs_.at(job->key()).place);
        jobs_.erase(job->key());
        for (WorkerState& state : workers_)
            if (state.attempt.job == job) dismiss(state);
        deliver(*job, compiled);
    }

    void deliver(const Job& job, const Compiled& compiled) const {
        for (const auto& interest : job.interests()) {
            try {
                interest->deliver(compiled);
            } catch (const std::exception& error) {
                warn_(std::string{"a compilation's callback threw: "} + error.what());
            }
        }
    }

    asio::io_context& io_;
    const ServiceOptions& options_;
    CodeCache& cache_;
    std::function<void(const std::string&)> warn_;
    std::vector<WorkerState> workers_;
    std::ptrdiff_t kept_free_;  // How many workers background jobs must leave idle, so that the host keeps a core.
    std::map<CacheKey, Open> jobs_;
    std::map<Place, std::shared_ptr<Job>> queue_;  // The jobs that may have a piece to start.
    std::uint64_t arrivals_ = 0;
    bool closed_ = false;
};

ServiceOptions with_defaults(ServiceOptions options) {
    options.compiler = find_compiler(std::move(options.compiler));
    // The paths are made absolute, because the host may change its working directory.
    if (std::error_code error; !options.cache_dir.empty()) options.cache_dir = absolute(options.cache_dir, error);
    return options;
}

}  // namespace

struct Pool::State {
    void run() {
        ::pthread_setname_np(::pthread_self(), "oribi-service");
        const auto until_stopped = asio::make_work_guard(io);
        while (!io.stopped()) {
            try {
                io.run();
            } catch (const std::exception& error) {
                scheduler.abandon(std::string{"the compile service failed: "} + error.what());
            }
        }
        // Jobs that were posted but never seen get their answer too.
        scheduler.close();
        io.restart();
        io.poll();
    }

    const ServiceOptions options;
    std::atomic<bool> stopping = false;
    // If a callback destroyed the service, what the sink refers to may be gone.
    std::function<void(const std::string&)> warn = [this](const std::string& text) {
        if (options.log && !stopping) options.log(true, text);
    };
    CodeCache cache{options, warn};
    asio::io_context io{1};
    Scheduler scheduler{io, options, cache, warn};
    std::mutex start_mutex;
    std::thread thread;
};

Pool::Pool(ServiceOptions options) : state_{new State{with_defaults(std::move(options))}} {}

Pool::~Pool() = default;

const ServiceOptions& Pool::options() const noexcept { return state_->options; }

CodeCache& Pool::cache() noexcept { return state_->cache; }

void Pool::submit(std::shared_ptr<Job> job) {
    const std::scoped_lock lock{state_->start_mutex};
    if (!state_->thread.joinable() && !state_->stopping) {
        const BlockedSignals blocked;
        state_->thread = std::thread{[self = shared_from_this()] { self->state_->run(); }};
    }
    asio::post(state_->io, [this, job = std::move(job)] { state_->scheduler.add(job); });
}

void Pool::reconsider(const CacheKey& key) {
    asio::post(state_->io, [this, key] { state_->scheduler.reconsider(key); });
}

void Pool::want_all_after(std::chrono::nanoseconds delay, const CacheKey& key, std::weak_ptr<Interest> interest) {
    const auto timer = std::make_shared<asio::steady_timer>(state_->io, delay);
    timer->async_wait([this, timer, key, interest = std::move(interest)](auto /*error*/) {
        if (const auto open = interest.lock(); open && !open->whole.exchange(true)) state_->scheduler.reconsider(key);
    });
}

void Pool::stop() {
    std::unique_lock lock{state_->start_mutex};
    std::thread thread = std::move(state_->thread);
    state_->stopping = true;
    lock.unlock();
    if (!thread.joinable()) return;
    state_->io.stop();
    // A callback runs on this very thread, which cannot join itself. The thread shares ownership of this object, so it
    // can finish detached.
    thread.get_id() == std::this_thread::get_id() ? thread.detach() : thread.join();
}

}  // namespace oribi::service
