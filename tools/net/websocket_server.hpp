#pragma once

#include "tools/net/event_loop.hpp"

#include <vector>

namespace oribi::net {

/// A client, as the thread that talks to it sees it. Once the client is gone, `send` and `receive` throw `Closed`.
class WebSocket {
public:
    using Message = std::vector<std::byte>;
    struct Closed {};

    enum class Piece : std::uint8_t {
        text,        ///< A whole message.
        unfinished,  ///< A part of a binary message.
        last,        ///< The rest of a binary message, or all of it.
    };

    /// The most that a client's messages may take while they wait.
    static constexpr std::size_t max_received = 1 << 20;

    WebSocket() = default;
    WebSocket(const WebSocket&) = delete;
    WebSocket& operator=(const WebSocket&) = delete;
    virtual ~WebSocket() = default;

    /// Waits while the client is a megabyte behind.
    virtual void send(Message bytes, Piece piece) = 0;
    /// The messages that have come. With `waits`, it returns only once there is one, or `wake` has been called.
    [[nodiscard]] virtual std::vector<Message> receive(bool waits) = 0;
    /// Any thread may call it.
    virtual void wake() = 0;
};

/// Gives each client a thread of its own, so that a slow one holds up no other.
class WebSocketServer {
public:
    static constexpr std::size_t max_clients = 64;

    /// The connection ends when `converse` does, which may throw only `Closed`. Throws `std::runtime_error` if it
    /// cannot listen.
    WebSocketServer(const std::string& address, std::function<void(WebSocket&)> converse);
    /// Drops the clients, and waits for their threads.
    ~WebSocketServer();

    [[nodiscard]] const Listening& listening() const noexcept { return listening_; }

private:
    class Clients;
    std::unique_ptr<Clients> clients_;
    Listening listening_;
};

}  // namespace oribi::net
