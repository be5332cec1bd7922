#pragma once

#include "tools/net/event_loop.hpp"

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace oribi::net {

struct HttpRequest {
    std::string_view path;
    std::string_view body;
    bool is_post = false;
    /// A browser sent it for a page that may not call, as any page can make it do by a link or an image.
    bool is_from_foreign_page = false;
};

struct HttpReply {
    unsigned status;
    std::string body;
    std::string_view content_type = "application/json";
};

struct HttpOptions {
    static constexpr std::uint64_t max_body_bytes = 4 << 20;
    static constexpr std::size_t max_connections = 256;

    std::string address = "127.0.0.1:8888";
    std::vector<std::string>
        aliases;  ///< Names that the Host header may have, besides addresses and `localhost`. `*` is any.
    std::vector<std::string> origins;  ///< Those of the web pages that may call it. `*` is any.
    std::chrono::nanoseconds idle_time = std::chrono::seconds{60};  ///< For a request to arrive, or a reply to leave.
};

/// What a server does with requests.
struct HttpHandlers {
    std::function<HttpReply(const HttpRequest&)> answer;
    /// The body of a reply to a request that the server turns away by itself.
    std::function<std::string(unsigned status, std::string_view title, std::string_view cause)> refusal;
    /// Hears of each request that is refused for its origin. It may be empty.
    std::function<void(std::string_view origin)> on_foreign_origin{};
};

/// Serves HTTP on a loop's threads until the loop stops, and returns the address that it listens on. Throws
/// `std::runtime_error` if it cannot listen.
Listening serve_http(EventLoop& loop, HttpOptions options, HttpHandlers handlers);

}  // namespace oribi::net
