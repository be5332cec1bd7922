#include "tools/net/event_loop.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>

#include <thread>

namespace oribi::net {
namespace {

namespace asio = boost::asio;

asio::awaitable<void> repeat(std::chrono::milliseconds pause, std::function<void()> work) {
    for (asio::steady_timer timer{co_await asio::this_coro::executor};; work()) {
        timer.expires_after(pause);
        co_await timer.async_wait(asio::use_awaitable);
    }
}

}  // namespace

EventLoop::EventLoop() : context_{std::make_unique<asio::io_context>()} {}
EventLoop::~EventLoop() = default;

void EventLoop::run(std::chrono::microseconds patience) {
    const auto keeps_running = asio::make_work_guard(*context_);
    while (context_->run_one() != 0)
        for (auto busy = std::chrono::steady_clock::now(); std::chrono::steady_clock::now() < busy + patience;)
            if (context_->poll() != 0) busy = std::chrono::steady_clock::now();
}

void EventLoop::stop() { context_->stop(); }
void EventLoop::post(std::function<void()> work) { asio::post(*context_, std::move(work)); }

void EventLoop::every(std::chrono::milliseconds pause, std::function<void()> work) {
    co_spawn(*context_, repeat(pause, std::move(work)), [](const std::exception_ptr& failure) {
        if (failure) std::rethrow_exception(failure);
    });
}

struct StopOnSignal::Watch {
    asio::io_context context{1};
    asio::signal_set signals{context, SIGINT, SIGTERM};
    asio::steady_timer timer{context};
    std::jthread thread;
};

StopOnSignal::StopOnSignal(std::function<void()> stop, std::chrono::seconds patience)
    : watch_{std::make_unique<Watch>()} {
    const auto leave = [](auto&&...) { std::_Exit(EXIT_SUCCESS); };
    watch_->signals.async_wait([&watch = *watch_, stop = std::move(stop), patience, leave](auto&&...) {
        stop();
        watch.timer.expires_after(patience);
        watch.timer.async_wait(leave);
        watch.signals.async_wait(leave);
    });
    watch_->thread = std::jthread{[&watch = *watch_] { watch.context.run(); }};
}

StopOnSignal::~StopOnSignal() { watch_->context.stop(); }

}  // namespace oribi::net
