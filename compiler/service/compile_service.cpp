#include "compiler/service/compile_service.hpp"

#include "compiler/service/job.hpp"
#include "compiler/service/worker_process.hpp"

#include <sched.h>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>

#include <csignal>
#include <map>
#include <thread>

namespace oribi::service {
namespace {

namespace asio = boost::asio;

unsigned available_cores() {
    cpu_set_t cores;
    if (::sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
    return std::max(1U, std::thread::hardware_concurrency());
}

/// A thread started under this takes none of the signals that the embedder expects on its own threads.
class BlockedSignals {
public:
    BlockedSignals() {
        sigset_t blocked;
        ::sigfillset(&blocked);
        // A blocked fault would end the process without its crash handler.
        for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS}) ::sigdelset(&blocked, fault);
        if (const int error = ::pthread_sigmask(SIG_BLOCK, &blocked, &before_))
            throw std::system_error{error, std::generic_category(), "blocking signals"};
    }
    BlockedSignals(const BlockedSignals&) = delete;
    ~BlockedSignals() { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

private:
    sigset_t before_;
};

std::string malformed_reply(const FormatError& error) {
    return std::string{"the compiler's reply is malformed: "} + error.what();
}

/// Why `reply` is not what was asked for.
std::string reason_of(const Reply& reply) {
    const auto* failure = std::get_if<Failure>(&reply);
    return failure != nullptr ? failure->reason : "the compiler answered another question";
}

/// A worker process that is asked without blocking, one task at a time.
class Worker : public std::enable_shared_from_this<Worker> {
public:
    /// The reply is empty if the worker hung up.
    using Handler = std::function<void(std::optional<Reply>)>;

    Worker(asio::io_context& io, const std::filesystem::path& program) : process{program}, socket_{io} {
        socket_.assign({}, process.socket().get());
        process.socket().release();
    }

    void ask(const Task& task, Handler handler) {
        handler_ = std::move(handler);
        task_ = frame(task);
        asio::async_write(socket_, asio::buffer(task_), [self = shared_from_this()](auto error, std::size_t /*size*/) {
            self->task_ = {};
            error ? self->finish(std::nullopt) : self->receive();
        });
    }

    /// Forgets the task in progress. The process ends with the last owner.
    void hang_up() noexcept {
        handler_ = nullptr;
        boost::system::error_code ignored;
        std::ignore = socket_.close(ignored);
    }

    WorkerProcess process;
    std::weak_ptr<Job> loaded;  ///< Whose module the process holds.

private:
    void receive() {
        const auto space = reply_.space();
        socket_.async_read_some(asio::buffer(space.data(), space.size()),
                                [self = shared_from_this()](auto error, std::size_t size) {
                                    error ? self->finish(std::nullopt) : self->received(size);
                                });
    }

    void received(std::size_t size) {
        Reply reply;
        try {
            if (!reply_.commit(size)) return receive();
            reply = decode_reply(reply_.message());
        } catch (const FormatError& error) {
            reply = Failure{malformed_reply(error)};
        }
        finish(std::move(reply));
    }

    void finish(std::optional<Reply> reply) {
        reply_ = {};
        if (const Handler handler = std::exchange(handler_, nullptr)) handler(std::move(reply));
    }

    asio::local::stream_protocol::socket socket_;
    std::vector<std::byte> task_;
    FrameReader reply_;
    Handler handler_;
};

/// Hands the pieces of waiting jobs to workers. Only the service's thread uses it, and callbacks reach it only by
/// posting, so nothing here is entered twice.
class Pool {
public:
    Pool(asio::io_context& io, const ServiceOptions& options) : io_{io}, options_{options}, seats_(options.workers) {}

    void add(std::shared_ptr<Job> job) {
        if (closed_) return deliver(*job, {.reason = closed_reason});
        const int priority = job->priority();
        queue_.emplace(priority, std::move(job));
        dispatch();
    }

    /// Ends every worker and fails every job.
    void abandon(const std::string& reason) {
        for (Seat& seat : seats_) {
            if (const auto worker = std::move(seat.worker)) worker->hang_up();
            if (const auto job = std::move(seat.job)) deliver(*job, {.reason = reason});
        }
        for (const auto& [priority, job] : std::exchange(queue_, {})) deliver(*job, {.reason = reason});
    }

    /// The same, and for the jobs that still arrive.
    void close() {
        closed_ = true;
        abandon(closed_reason);
    }

private:
    static constexpr const char* closed_reason = "the compile service was stopped";

    /// A place for a worker. The process starts when it is first needed, and is replaced after any failure.
    struct Seat {
        std::shared_ptr<Worker> worker;
        std::shared_ptr<Job> job;  ///< Null while idle.
        std::size_t piece = 0;
        bool second_try = false;
    };

    void dispatch() {
        while (!queue_.empty()) {
            Seat* seat = idle_seat();
            if (seat == nullptr) return;
            const std::shared_ptr<Job> job = queue_.begin()->second;
            if (const auto piece = job->wanted() ? job->start_piece() : std::nullopt) {
                *seat = {.worker = seat->worker, .job = job, .piece = *piece};
                start(*seat);
            } else {
                queue_.erase(queue_.begin());
            }
        }
    }

    /// One that has a process, if any has.
    Seat* idle_seat() {
        Seat* empty = nullptr;
        for (Seat& seat : seats_) {
            if (seat.job) continue;
            if (seat.worker) return &seat;
            empty = &seat;
        }
        return empty;
    }

    void start(Seat& seat) {
        try {
            if (!seat.worker) seat.worker = std::make_shared<Worker>(io_, options_.compiler);
        } catch (const std::runtime_error& error) {
            return fail(seat, error.what());
        }
        const bool has_module = std::exchange(seat.worker->loaded, seat.job).lock() == seat.job;
        seat.worker->ask(seat.job->task(seat.piece, !has_module), [this, &seat](std::optional<Reply> reply) {
            reply ? replied(seat, std::move(*reply)) : died(seat);
            dispatch();
        });
    }

    void replied(Seat& seat, Reply reply) {
        if (const std::string output = seat.worker->process.take_output(); !output.empty())
            warn("the compiler printed: " + output);
        auto* image = std::get_if<Image>(&reply);
        if (image == nullptr) return fail(seat, reason_of(reply));
        try {
            if (const auto compiled = seat.job->finish_piece(seat.piece, std::move(*image)))
                deliver(*seat.job, *compiled);
            seat.job = nullptr;
        } catch (const FormatError& error) {
            fail(seat, malformed_reply(error));
        }
    }

    /// The cause may lie outside the module, so a new process gets one more try.
    void died(Seat& seat) {
        const std::string cause = std::exchange(seat.worker, nullptr)->process.cause_of_death();
        if (std::exchange(seat.second_try, true) || !seat.job->wanted()) return fail(seat, cause);
        warn("trying again, because " + cause);
        start(seat);
    }

    void fail(Seat& seat, const std::string& reason) {
        deliver(*seat.job, {.reason = reason});
        seat = {};
    }

    void deliver(Job& job, const Compiled& compiled) {
        try {
            job.deliver(compiled);
        } catch (const std::exception& error) {
            warn(std::string{"a compilation's callback threw: "} + error.what());
        }
    }

    void warn(const std::string& text) const {
        // If a callback destroyed the service, what the sink refers to may be gone.
        if (options_.log && !io_.stopped() && !closed_) options_.log(true, text);
    }

    asio::io_context& io_;
    const ServiceOptions& options_;
    std::vector<Seat> seats_;
    std::multimap<int, std::shared_ptr<Job>, std::greater<>> queue_;  // By priority, then by arrival.
    bool closed_ = false;
};

ServiceOptions with_defaults(ServiceOptions options) {
    options.compiler = find_compiler(std::move(options.compiler));
    if (options.workers == 0) options.workers = available_cores();
    return options;
}

class InterestTicket final : public Ticket {
public:
    explicit InterestTicket(std::shared_ptr<Interest> interest) noexcept : interest_{std::move(interest)} {}
    ~InterestTicket() override { interest_->withdraw(); }

    [[nodiscard]] double progress() const noexcept override { return interest_->progress; }

private:
    std::shared_ptr<Interest> interest_;
};

}  // namespace

/// The pool and the thread that runs it.
class CompileService::State : public std::enable_shared_from_this<State> {
public:
    explicit State(ServiceOptions given) : options{with_defaults(std::move(given))} {}

    void submit(const std::shared_ptr<Job>& job) {
        try {
            start_thread();
        } catch (const std::system_error& error) {
            return job->deliver({.reason = std::string{"cannot start the compile service: "} + error.what()});
        }
        asio::post(io_, [this, job] { pool_.add(job); });
    }

    void stop() {
        if (!thread_.joinable()) return;
        io_.stop();
        // Inside a callback, the thread's own share of this object lets it finish alone.
        thread_.get_id() == std::this_thread::get_id() ? thread_.detach() : thread_.join();
    }

    const ServiceOptions options;

private:
    void start_thread() {
        const std::scoped_lock lock{start_mutex_};
        if (thread_.joinable()) return;
        const BlockedSignals blocked;
        thread_ = std::thread{[self = shared_from_this()] { self->run(); }};
    }

    void run() {
        ::pthread_setname_np(::pthread_self(), "oribi-service");
        const auto until_stopped = asio::make_work_guard(io_);
        while (!io_.stopped()) {
            try {
                io_.run();
            } catch (const std::exception& error) {
                pool_.abandon(std::string{"the compile service failed: "} + error.what());
            }
        }
        // Jobs that were posted but never seen get their answer too.
        pool_.close();
        io_.restart();
        io_.poll();
    }

    asio::io_context io_{1};
    Pool pool_{io_, options};
    std::mutex start_mutex_;
    std::thread thread_;
};

CompileService::CompileService(ServiceOptions options) : state_{std::make_shared<State>(std::move(options))} {}

CompileService::~CompileService() { state_->stop(); }

std::unique_ptr<Ticket> CompileService::submit(Request request, std::function<void(const Compiled&)> done) {
    const auto interest = std::make_shared<Interest>(std::move(done));
    auto ticket = std::make_unique<InterestTicket>(interest);
    // The callback may destroy the service before this returns.
    std::shared_ptr{state_}->submit(std::make_shared<Job>(std::move(request), interest));
    return ticket;
}

// A listing is rare and its caller blocks anyway, so it gets a process of its own and stays out of the pool.
std::string CompileService::listing(Request request, TextKind kind) {
    WorkerProcess process{state_->options.compiler};
    const int socket = process.socket().get();
    const Task task{.source = Source{std::move(request.options), *request.wasm}, .listing = kind};
    try {
        const auto answer = send_frame(socket, frame(task)) ? receive_frame(socket) : std::nullopt;
        if (!answer) throw std::runtime_error{process.cause_of_death()};
        Reply reply = decode_reply(answer->message());
        if (auto* text = std::get_if<std::string>(&reply)) return std::move(*text);
        throw std::runtime_error{reason_of(reply)};
    } catch (const FormatError& error) {
        throw std::runtime_error{malformed_reply(error)};
    }
}

}  // namespace oribi::service
