#include "tools/net/http_server.hpp"

#include "tools/net/listener.hpp"

#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core.hpp>
#include <boost/beast/http.hpp>

namespace oribi::net {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
using asio::ip::tcp;

/// Shuts down the connections that have waited too long. A timer for each would need a strand, and the two cost more
/// than answering a small request does.
class Watchdog {
public:
    using Clock = std::chrono::steady_clock;

    /// It must end before its socket is closed.
    class Watch {
    public:
        Watch(Watchdog& dog, tcp::socket& socket) : dog_{dog}, socket_{socket.native_handle()} {
            const std::scoped_lock lock{dog_.mutex_};
            dog_.watches_.push_back(this);
        }
        Watch(const Watch&) = delete;
        Watch& operator=(const Watch&) = delete;
        ~Watch() {
            const std::scoped_lock lock{dog_.mutex_};
            std::erase(dog_.watches_, this);
        }

        std::atomic<Clock::time_point> deadline = Clock::time_point::max();

    private:
        friend Watchdog;
        Watchdog& dog_;
        int socket_;
    };

    void look() {
        const std::scoped_lock lock{mutex_};
        for (const Watch* const watch : watches_)
            // It fails only if the connection has ended already.
            if (watch->deadline.load() < Clock::now()) (void)::shutdown(watch->socket_, SHUT_RDWR);
    }

private:
    std::mutex mutex_;
    std::vector<const Watch*> watches_;
};

class HttpServer : public std::enable_shared_from_this<HttpServer> {
public:
    HttpServer(HttpOptions options, HttpHandlers handlers)
        : options_{std::move(options)}, handlers_{std::move(handlers)} {}

    asio::awaitable<void> converse(tcp::socket stream) {
        // A loop that ends destroys its coroutines in any order.
        const std::shared_ptr<HttpServer> self = shared_from_this();
        // The parser needs a chunk's size line or a trailer whole, and has no limit of its own for them. It throws for
        // a field of 64 KiB, which this keeps it from seeing.
        constexpr std::size_t most_buffered = 32 << 10;
        Watchdog::Watch watch{watchdog, stream};
        stream.set_option(tcp::no_delay{true});
        beast::flat_buffer buffer{most_buffered};
        buffer.reserve(most_buffered);
        beast::error_code error;
        auto noting_errors = asio::redirect_error(asio::use_awaitable, error);
        for (bool goes_on = true; goes_on;) {
            http::request_parser<http::string_body> parser;
            parser.body_limit(HttpOptions::max_body_bytes);
            watch.deadline = Watchdog::Clock::now() + options_.idle_time;
            co_await http::async_read_header(stream, buffer, parser, noting_errors);
            if (!error && beast::iequals(parser.get()[http::field::expect], "100-continue")) {
                const http::response<http::empty_body> go_on{http::status::continue_, parser.get().version()};
                co_await http::async_write(stream, go_on, asio::use_awaitable);
            }
            if (!error && !parser.is_done()) co_await http::async_read(stream, buffer, parser, noting_errors);
            if (error && (error == http::error::end_of_stream ||
                          error.category() != make_error_code(http::error::bad_method).category()))
                co_return;

            const Request& request = parser.get();
            watch.deadline = Watchdog::Clock::time_point::max();
            goes_on = !error && request.keep_alive();
            HttpReply reply = !error ? reply_to(request)
                              : error == http::error::body_limit
                                  ? refuse(413, "Payload Too Large", "the body is over 4 MiB")
                                  : refuse(400, "Bad Request", error.message());
            const Response response = respond(request, std::move(reply), goes_on);
            watch.deadline = Watchdog::Clock::now() + options_.idle_time;
            co_await http::async_write(stream, response, asio::use_awaitable);
        }
        // Closing with unread input would reset the connection before the client has read the reply.
        stream.shutdown(tcp::socket::shutdown_send);
        for (std::array<char, 4096> unread{};;)
            co_await stream.async_read_some(asio::buffer(unread), asio::use_awaitable);
    }

    Watchdog watchdog;

private:
    using Request = http::request<http::string_body>;
    using Response = http::response<http::string_body>;

    /// A page that makes its own name lead here cannot use an address for that.
    [[nodiscard]] bool is_ours(std::string_view host_header) const {
        const std::string host = split_address(host_header).first;
        const auto is_it = [&](std::string_view name) {
            return name == "*" || beast::iequals(split_address(name).first, host);
        };
        beast::error_code no_address;
        asio::ip::make_address(host, no_address);
        return !no_address || is_it("localhost") || is_it(options_.address) ||
               std::ranges::any_of(options_.aliases, is_it);
    }

    [[nodiscard]] bool allows(std::string_view origin) const {
        return std::ranges::any_of(options_.origins,
                                   [&](const std::string& one) { return one == "*" || one == origin; });
    }

    [[nodiscard]] HttpReply refuse(unsigned status, std::string_view title, std::string_view cause) const {
        return {status, handlers_.refusal(status, title, cause)};
    }

    [[nodiscard]] HttpReply reply_to(const Request& request) const {
        if (!is_ours(request[http::field::host]))
            return refuse(400, "Bad Request", "the Host header is not this server's; see --http-alias");
        // A browser sends a simple request without asking first, so leaving out a header would not stop it.
        const bool has_origin = request.count(http::field::origin) != 0;
        if (has_origin && !allows(request[http::field::origin])) {
            if (handlers_.on_foreign_origin) handlers_.on_foreign_origin(request[http::field::origin]);
            return refuse(403, "Forbidden", "pages of this origin may not call; see --access-control-allow-origin");
        }
        const http::verb method = request.method();
        if (method == http::verb::options) return {200, "{}"};
        if (method != http::verb::post && method != http::verb::get && method != http::verb::head)
            return refuse(405, "Method Not Allowed", "use POST");
        const std::string_view target = request.target(), site = request["Sec-Fetch-Site"];
        return handlers_.answer({.path = target.substr(0, target.find('?')),
                                 .body = request.body(),
                                 .is_post = method == http::verb::post,
                                 .is_from_foreign_page = !has_origin && !site.empty() && site != "none"});
    }

    [[nodiscard]] Response respond(const Request& request, HttpReply reply, bool keep_alive) const {
        Response response{static_cast<http::status>(reply.status), request.version(), std::move(reply.body)};
        response.set(http::field::content_type, reply.content_type);
        if (const std::string_view origin = request[http::field::origin]; !origin.empty() && allows(origin)) {
            response.set(http::field::access_control_allow_origin, origin);
            response.set(http::field::access_control_allow_headers, "Content-Type");
            response.set(http::field::vary, "Origin");
        }
        response.keep_alive(keep_alive);
        response.prepare_payload();
        if (request.method() == http::verb::head) response.body().clear();
        return response;
    }

    HttpOptions options_;
    HttpHandlers handlers_;
};

}  // namespace

Listening serve_http(EventLoop& loop, HttpOptions options, HttpHandlers handlers) {
    const std::string address = options.address;
    const auto pause = std::chrono::ceil<std::chrono::milliseconds>(options.idle_time / 10);
    const auto server = std::make_shared<HttpServer>(std::move(options), std::move(handlers));
    loop.every(pause, [server] { server->watchdog.look(); });
    return accept_connections(loop, address, HttpOptions::max_connections,
                              [server](tcp::socket socket) { return server->converse(std::move(socket)); });
}

}  // namespace oribi::net
