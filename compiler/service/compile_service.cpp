#include "compiler/service/compile_service.hpp"

#include "compiler/service/pool.hpp"
#include "compiler/service/worker_process.hpp"

#include <sys/socket.h>

#include <limits>
#include <system_error>

namespace oribi::service {
namespace {

class PoolTicket final : public Ticket {
public:
    PoolTicket(std::weak_ptr<Pool> pool, const CacheKey& key, std::shared_ptr<Interest> interest) noexcept
        : pool_{std::move(pool)}, key_{key}, interest_{std::move(interest)} {}

    ~PoolTicket() override {
        try {
            if (interest_->withdraw()) tell_pool();
        } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the job then runs to its end for nobody.
        }
    }

    [[nodiscard]] double progress() const noexcept override { return interest_->progress; }

    void hurry() override {
        constexpr std::int64_t above_all = std::int64_t{std::numeric_limits<int>::max()} + 1;
        interest_->background = false;
        want_all(above_all);
    }

    void want_all(std::int64_t priority) override {
        const bool was_partial = !interest_->whole.exchange(true), rises = priority > interest_->priority;
        if (rises) interest_->priority = priority;
        if (interest_->open() && (was_partial || rises)) tell_pool();
    }

    void want_all_after(std::chrono::nanoseconds delay) override {
        if (const auto pool = pool_.lock()) pool->want_all_after(delay, key_, interest_);
    }

private:
    void tell_pool() const {
        if (const auto pool = pool_.lock()) pool->reconsider(key_);
    }

    std::weak_ptr<Pool> pool_;
    CacheKey key_;
    std::shared_ptr<Interest> interest_;
};

/// Such a task is rare and its caller blocks anyway, so it gets a process of its own, outside the pool.
template <class Answer>
Answer ask_alone(WorkerProcess& process, const Task& task) try {
    const int socket = process.socket().get();
    const auto message = send_frame(socket, frame(task)) ? receive_frame(socket) : std::nullopt;
    if (!message) throw std::runtime_error{process.death().cause};
    Reply reply = decode_reply(message->message());
    if (auto* const answer = std::get_if<Answer>(&reply)) return std::move(*answer);
    throw std::runtime_error{reason_of(reply)};
} catch (const FormatError& error) {
    throw std::runtime_error{reason_of(error)};
}

}  // namespace

CompileService::CompileService(ServiceOptions options) : pool_{std::make_shared<Pool>(std::move(options))} {}

CompileService::~CompileService() { pool_->stop(); }

std::unique_ptr<Ticket> CompileService::submit(Request request, std::function<void(const Compiled&)> done) {
    const std::shared_ptr<Pool> pool = pool_;  // The callback may destroy the service before this returns.
    const CacheKey module = request.missed ? *request.missed : pool->cache().key_of(request);
    const CacheKey key = request.excerpt ? CodeCache::key_of(module, *request.excerpt) : module;
    const auto interest = std::make_shared<Interest>(request, std::move(done));
    auto ticket = std::make_unique<PoolTicket>(pool, key, interest);
    const auto form = request.excerpt ? CodeCache::Form::unlinked : CodeCache::Form::linked;
    if (const auto cached = request.missed == key ? std::nullopt : pool->cache().load(key, form)) {
        interest->deliver(*cached);
        return ticket;
    }
    try {
        pool->submit(std::make_shared<Job>(key, module, std::move(request), interest));
    } catch (const std::system_error& error) {
        interest->deliver({.reason = std::string{"cannot start the compile service: "} + error.what()});
    }
    return ticket;
}

CacheKey CompileService::key_of(const Request& request) { return pool_->cache().key_of(request); }

std::optional<Compiled> CompileService::cached(const CacheKey& key, std::optional<std::size_t> piece) {
    CodeCache& cache = pool_->cache();
    return piece ? cache.load(CodeCache::key_of(key, *piece), CodeCache::Form::unlinked) : cache.load(key);
}

std::string CompileService::listing(Request request, TextKind kind) {
    WorkerProcess process{pool_->options().compiler};
    return ask_alone<std::string>(
        process, {.source = Source{std::move(request.options), *request.wasm, request.counts}, .listing = kind});
}

SourceLines CompileService::source_lines(SourceQuery query) {
    WorkerProcess process{pool_->options().compiler, pool_->options().limits.memory_bytes};
    constexpr timeval patience{.tv_sec = 5};
    if (::setsockopt(process.socket().get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) != 0)
        throw std::system_error{errno, std::generic_category(), "limiting the wait for the compiler"};
    const std::size_t addresses = query.addresses.size();
    auto lines = ask_alone<SourceLines>(process, {.query = std::move(query)});
    lines.resize(addresses);
    return lines;
}

}  // namespace oribi::service
