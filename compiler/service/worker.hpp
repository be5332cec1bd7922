#pragma once

#include "compiler/service/protocol.hpp"
#include "compiler/service/worker_process.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>

namespace oribi::service {

/// A worker process that is asked without blocking, one task at a time, within the limits. Only pool.cpp includes this.
class Worker : public std::enable_shared_from_this<Worker> {
public:
    /// The reply is empty if the worker hung up.
    using Handler = std::function<void(std::optional<Reply>)>;

    Worker(boost::asio::io_context& io, const std::filesystem::path& program, const CompileLimits& limits)
        : process{program, limits.memory_bytes}, limits_{limits}, socket_{io}, timer_{io} {
        socket_.assign({}, process.socket().get());
        process.socket().release();
    }

    void ask(const Task& task, Handler handler) {
        handler_ = std::move(handler);
        task_ = frame(task);
        reply_ = FrameReader{max_reply_bytes()};
        boost::asio::async_write(socket_, boost::asio::buffer(task_),
                                 [self = shared_from_this()](auto error, std::size_t /*size*/) {
                                     self->task_ = {};
                                     error ? self->finish(std::nullopt) : self->receive();
                                 });
        ++alarm_;
        if (limits_.cpu_time.count() > 0) watch(process.cpu_time(), {});
    }

    /// Calls `then` unless a task or a hang-up comes first.
    void after(std::chrono::nanoseconds delay, std::function<void()> then) {
        timer_.expires_after(delay);
        timer_.async_wait([self = shared_from_this(), alarm = ++alarm_, then = std::move(then)](auto /*error*/) {
            if (alarm == self->alarm_) then();
        });
    }

    /// Forgets the task in progress. The process ends with the last owner.
    void hang_up() {
        handler_ = nullptr;
        ++alarm_;
        timer_.cancel();
        boost::system::error_code ignored;
        std::ignore = socket_.close(ignored);
    }

    WorkerProcess process;

private:
    /// An image's tables can be several times as large as its code.
    [[nodiscard]] std::uint64_t max_reply_bytes() const noexcept {
        constexpr std::uint64_t factor = 16, slack = 1 << 20, most = FrameReader::max_message;
        return limits_.code_bytes == 0 || limits_.code_bytes > most / factor ? most
                                                                             : factor * limits_.code_bytes + slack;
    }

    /// Enforces the limit on CPU time. The worker's clock is read from outside, where no module can tamper with it.
    /// `used` is the CPU time that the task had taken at the last reading.
    void watch(std::chrono::nanoseconds start, std::chrono::nanoseconds used, std::chrono::nanoseconds stalled = {}) {
        const std::chrono::nanoseconds limit =
            std::min<std::chrono::milliseconds>(limits_.cpu_time, std::chrono::hours{24});
        const auto delay = std::max<std::chrono::nanoseconds>(limit - used, std::chrono::milliseconds{10});
        after(delay, [=, this] {
            const auto now_used = process.cpu_time() - start;
            const auto now_stalled = now_used == used ? stalled + delay : std::chrono::nanoseconds{};
            if (now_used >= limit)
                finish(Failure{"the compiler passed its limit of " +
                               std::to_string(limit / std::chrono::milliseconds{1}) + " ms of CPU time"});
            else if (now_stalled >= std::max<std::chrono::nanoseconds>(limit, max_stall))
                finish(std::nullopt);
            else
                watch(start, now_used, now_stalled);
        });
    }

    void receive() {
        const auto space = reply_.space();
        socket_.async_read_some(boost::asio::buffer(space.data(), space.size()),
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
            reply = Failure{reason_of(error)};
        }
        reply_ = FrameReader{};
        finish(std::move(reply));
    }

    void finish(std::optional<Reply> reply) {
        ++alarm_;
        if (const Handler handler = std::exchange(handler_, nullptr)) handler(std::move(reply));
    }

    /// A worker that gets no CPU time for this long, or for its limit on CPU time if that is longer, is stopped or
    /// stuck and counts as dead.
    static constexpr std::chrono::seconds max_stall{2};

    CompileLimits limits_;
    boost::asio::local::stream_protocol::socket socket_;
    boost::asio::steady_timer timer_;
    // Numbers the timer's waits, so that an earlier wait that had already expired is ignored.
    std::uint64_t alarm_ = 0;
    std::vector<std::byte> task_;
    FrameReader reply_;
    Handler handler_;
};

}  // namespace oribi::service
