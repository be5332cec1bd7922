#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace oribi::node {

struct Reply {
    unsigned status;
    std::string json;
};

struct Fault {
    std::uint32_t code = 0;
    std::string_view name = "exception";
    std::string_view title = "unspecified";
    std::string_view detail;
};

/// In nodeos's form.
[[nodiscard]] Reply error_reply(unsigned status, std::string_view message, const Fault& fault);

struct HttpOptions {
    static constexpr std::uint64_t max_body_bytes = 4 << 20;
    static constexpr std::size_t max_connections = 256;

    std::string address = "127.0.0.1:8888";
    std::vector<std::string> aliases;  ///< Names that the Host header may have, besides addresses and `localhost`.
    std::vector<std::string> origins;  ///< Of the web pages that may call it. `*` is any.
    std::chrono::nanoseconds idle_time = std::chrono::seconds{60};  ///< For a request to arrive, or a reply to leave.
};

using Handler = std::function<Reply(std::string_view path, std::string_view body)>;

/// Serves on this thread until SIGINT or SIGTERM. `ready` gets the address, and whether that is a loopback one.
/// Throws `std::runtime_error` if it cannot listen.
void serve_http(const HttpOptions& options, const Handler& handler,
                const std::function<void(const std::string&, bool)>& ready);

}  // namespace oribi::node
