#pragma once

#include "tools/api/chain_api.hpp"
#include "tools/follower/followed_chain.hpp"
#include "tools/follower/peers.hpp"

namespace oribi::follower {

/// Serves `/v1/chain`, `/metrics` and `/health` on a thread for each core, for as long as it lives.
class Routes {
public:
    /// Runs work on the chain's thread, and waits for it.
    using OnChainThread = std::function<void(const std::function<void()>&)>;

    /// Throws `std::runtime_error` if it cannot listen.
    Routes(const Engine& engine, const FollowOptions& options, FollowedChain& chain, const Peers::Status& peers,
           OnChainThread on_chain_thread);
    ~Routes() { loop_.stop(); }

    [[nodiscard]] const net::Listening& listening() const noexcept { return listening_; }

private:
    [[nodiscard]] net::HttpReply answer(const net::HttpRequest& request);
    [[nodiscard]] api::Reply answer(const api::Route& route, std::string_view body);
    [[nodiscard]] std::string metrics() const;
    [[nodiscard]] net::HttpReply health() const;

    FollowedChain& chain_;
    const Peers::Status& peers_;
    OnChainThread on_chain_thread_;
    api::ChainApi chain_threads_api_;
    net::EventLoop loop_;
    net::Listening listening_;
    std::vector<std::jthread> threads_;
};

}  // namespace oribi::follower
