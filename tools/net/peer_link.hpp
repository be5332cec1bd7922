#pragma once

#include "tools/net/event_loop.hpp"

#include <vector>

namespace oribi::net {

/// A connection that carries Antelope's peer protocol, in which each message follows its length in 32 bits. It belongs
/// to a loop that one thread runs.
class PeerLink {
public:
    using Message = std::vector<std::byte>;

    /// A node takes no longer message.
    static constexpr std::size_t max_message = 8 << 20;
    /// A peer that leaves this much unread is lost.
    static constexpr std::size_t max_unsent = 32 << 20;

    /// None is called after `on_lost`, or once the link is gone.
    struct Handlers {
        std::function<void()> on_open;
        std::function<void(Message)> on_message;
        /// Reading waits for as long as this is false.
        std::function<bool()> has_room;
        std::function<void(const std::string& cause)> on_lost;
    };

    /// Starts to connect to `HOST:PORT`.
    PeerLink(EventLoop& loop, const std::string& address, Handlers handlers);
    PeerLink(const PeerLink&) = delete;
    PeerLink& operator=(const PeerLink&) = delete;
    /// Closes it. What has been sent still has a second to leave.
    ~PeerLink();

    void send(const Message& message);

    /// Whether an address is `HOST:PORT`.
    [[nodiscard]] static bool is_address(std::string_view address);

private:
    class Socket;
    std::shared_ptr<Socket> socket_;
};

}  // namespace oribi::net
