#include "tools/follower/follower.hpp"

#include "tools/follower/inbox.hpp"
#include "tools/follower/routes.hpp"
#include "tools/history/stream.hpp"

namespace oribi::follower {
namespace {

using namespace chain;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Logs how far the chain is while it catches up, and when it has.
class ProgressLog {
public:
    ProgressLog(const FollowedChain::Counts& counts, const LogSink& log) : counts_{counts}, log_{log} {}

    void look(std::uint32_t target) {
        constexpr std::uint32_t close_enough = 1000;
        const std::uint32_t head = counts_.head;
        const Clock::time_point now = Clock::now();
        if (now < since_ + 10s) return;
        const double rate =
            static_cast<double>(counts_.blocks - blocks_) / std::chrono::duration<double>{now - since_}.count();
        const bool was_behind = std::exchange(is_behind_, target > head + close_enough);
        if (is_behind_) {
            const std::string left =
                rate < 1 ? "" : concat(", about ", std::lround(std::ceil((target - head) / rate / 60)), " min left");
            log_(LogLevel::info, concat("catching up: block ", head, " of ", target, ", ", std::lround(rate),
                                        " blocks a second", left));
        } else if (was_behind && target != 0) {
            log_(LogLevel::info, concat("caught up at block ", head));
        }
        since_ = now;
        blocks_ = counts_.blocks;
    }

private:
    const FollowedChain::Counts& counts_;
    const LogSink& log_;
    Clock::time_point since_ = Clock::now();
    std::uint64_t blocks_ = 0;
    bool is_behind_ = false;
};

/// The threads around the chain's own: those of the peers, of the intake and of the two endpoints.
class Network {
public:
    Network(const Engine& engine, const FollowOptions& options, FollowedChain& chain)
        : options_{options},
          chain_{chain},
          tree_{chain.chain().head},
          intake_{tree_, chain.chain().state, engine, options.validation, intake_handlers()},
          peers_{loop_, options, chain.chain().state.chain_id, tree_, intake_} {
        chain.relay = [this](Blob message) {
            loop_.post([this, message = std::move(message)] { peers_.relay(message); });
        };
        if (history::LiveHistory* const history = chain.history()) {
            history_server_.emplace(options.history_address.value_or("127.0.0.1:8080"),
                                    [history, &options](net::WebSocket& client) {
                                        stream_history(client, *history, options.history_filter, options.log);
                                    });
        }
        routes_.emplace(engine, options, chain, peers_.status(),
                        [this](const std::function<void()>& work) { inbox_.call(work); });
        thread_ = std::jthread{[this] {
            try {
                loop_.run();
            } catch (const std::exception&) {
                inbox_.fail(std::current_exception());
            }
        }};
    }

    ~Network() {
        inbox_.close();
        loop_.stop();
    }

    [[nodiscard]] Endpoints endpoints() const {
        return {routes_->listening(), history_server_ ? std::optional{history_server_->listening()} : std::nullopt,
                chain_.counts().head};
    }

    void run(const std::stop_token& stop, ProgressLog& progress) {
        const std::stop_callback waker{stop, [this] { inbox_.ring(); }};
        while (!stop.stop_requested() && !chain_.is_at_last_block()) {
            if (inbox_.wait(250ms)) apply_blocks(stop);
            chain_.checkpoint_if_due();
            progress.look(peers_.status().highest_block);
        }
    }

private:
    // The tree has room for more, and clients get their turn, only once this returns.
    void apply_blocks(const std::stop_token& stop) {
        const auto goes_on = [&, deadline = Clock::now() + 100ms] {
            const bool has_time = Clock::now() < deadline && !stop.stop_requested();
            if (!has_time) inbox_.ring();
            return has_time;
        };
        const auto failure = chain_.follow(tree_, goes_on);
        if (!failure) return;
        options_.log(LogLevel::warning, to_string(failure->second));
        report_bad_block(failure->first, to_string(failure->second));
        inbox_.ring();
    }

    void report_bad_block(ConnectionId source, const std::string& cause) {
        loop_.post([=, this] { peers_.on_bad_block(source, cause); });
    }

    Intake::Handlers intake_handlers() {
        return {
            .on_added = [this] { inbox_.ring(); },
            .is_chain_busy = [this] { return inbox_.is_busy(); },
            .on_bad_block = std::bind_front(&Network::report_bad_block, this),
            .on_unlinkable = [this](ConnectionId source) { loop_.post([=, this] { peers_.on_unlinkable(source); }); },
            .on_idle = [this] { loop_.post([this] { peers_.review(); }); },
            .on_failure = [this](std::exception_ptr failure) { inbox_.fail(std::move(failure)); }};
    }

    const FollowOptions& options_;
    FollowedChain& chain_;
    Inbox inbox_;
    BlockTree tree_;
    net::EventLoop loop_;
    Intake intake_;
    Peers peers_;
    std::optional<net::WebSocketServer> history_server_;
    std::optional<Routes> routes_;
    std::jthread thread_;
};

}  // namespace

void follow(const Engine& engine, const FollowOptions& options, const std::stop_token& stop,
            const std::function<void(const Endpoints&)>& on_listening) {
    FollowedChain chain{engine, options};
    const auto log_hash = [&](std::string_view when) {
        options.log(LogLevel::info, hash_line(chain.chain().block(), when, integrity_hash(chain.chain())));
    };
    if (options.hash_on_start) log_hash("started");
    ProgressLog progress{chain.counts(), options.log};
    chain.replay_log([&] {
        progress.look(chain.last_logged_block());
        return !stop.stop_requested();
    });
    if (!stop.stop_requested() && !chain.is_at_last_block()) {
        Network network{engine, options, chain};
        on_listening(network.endpoints());
        network.run(stop, progress);
    }
    if (options.hash_on_stop) log_hash("stopped");
    chain.close();
}

}  // namespace oribi::follower
