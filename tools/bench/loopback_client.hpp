#pragma once

// Blocking clients of a node on this machine. They throw `std::runtime_error` when the connection fails.

#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace oribi::bench {

class HttpClient {
public:
    struct Reply {
        unsigned status;
        std::string body;
    };

    explicit HttpClient(std::uint16_t port);
    ~HttpClient();

    [[nodiscard]] Reply post(const std::string& path, const std::string& body = {});

private:
    struct Connection;
    std::unique_ptr<Connection> connection_;
};

class WebSocketClient {
public:
    explicit WebSocketClient(std::uint16_t port);
    ~WebSocketClient();

    void send(std::span<const std::byte> message);
    /// The result lasts until the next call.
    [[nodiscard]] std::span<const std::byte> receive();

private:
    struct Connection;
    std::unique_ptr<Connection> connection_;
};

}  // namespace oribi::bench
