#include "tools/net/http_server.hpp"

#include "support/json.hpp"

#include <charconv>
#include <utility>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core.hpp>
#include <boost/beast/http.hpp>

namespace oribi::node {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
using asio::ip::tcp;
using Request = http::request<http::string_body>;
using Response = http::response<http::string_body>;

/// `HOST:PORT` or `[HOST]:PORT`, where the port may be missing.
std::pair<std::string, std::string> split(std::string_view address) {
    std::size_t colon = address.rfind(':');
    if (address.ends_with(']')) colon = std::string_view::npos;
    std::string_view host = address.substr(0, colon);
    if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
    return {std::string{host}, colon == std::string_view::npos ? "" : std::string{address.substr(colon + 1)}};
}

class Server {
public:
    Server(const HttpOptions& options, const Handler& handler) : options_{options}, handler_{handler} {}

    asio::awaitable<void> accept(tcp::acceptor& acceptor) {
        for (beast::error_code error;;) {
            tcp::socket socket = co_await acceptor.async_accept(asio::redirect_error(asio::use_awaitable, error));
            if (error) {
                // Most likely there is no descriptor left, until some connection ends.
                asio::steady_timer pause{acceptor.get_executor(), std::chrono::milliseconds{50}};
                co_await pause.async_wait(asio::use_awaitable);
            } else if (connections_ < HttpOptions::max_connections) {
                ++connections_;
                // A connection that breaks or idles ends in an exception, which concerns nobody else.
                co_spawn(acceptor.get_executor(), converse(beast::tcp_stream{std::move(socket)}),
                         [this](const std::exception_ptr& /*why*/) { --connections_; });
            }
        }
    }

private:
    /// A page that makes its own name lead here cannot use an address for that.
    [[nodiscard]] bool is_ours(std::string_view host_header) const {
        const std::string host = split(host_header).first;
        const auto is_it = [&](std::string_view name) { return beast::iequals(split(name).first, host); };
        beast::error_code no_address;
        asio::ip::make_address(host, no_address);
        return !no_address || is_it("localhost") || is_it(options_.address) ||
               std::ranges::any_of(options_.aliases, is_it);
    }

    [[nodiscard]] bool allows(std::string_view origin) const {
        return std::ranges::any_of(options_.origins,
                                   [&](const std::string& one) { return one == "*" || one == origin; });
    }

    [[nodiscard]] Reply reply_to(const Request& request) const {
        if (!is_ours(request[http::field::host]))
            return error_reply(400, "Bad Request",
                               {.detail = "the Host header is not this server's; see --http-alias"});
        // A browser sends a simple request without asking first, so leaving out a header would not stop it.
        if (request.count(http::field::origin) != 0 && !allows(request[http::field::origin]))
            return error_reply(403, "Forbidden",
                               {.detail = "pages of this origin may not call; see --access-control-allow-origin"});
        if (request.method() == http::verb::options) return {200, "{}"};
        if (request.method() != http::verb::post && request.method() != http::verb::get)
            return error_reply(405, "Method Not Allowed", {.detail = "use POST"});
        const std::string_view target = request.target(), path = target.substr(0, target.find('?'));
        // Any page can make a browser GET without an Origin header.
        if (request.method() == http::verb::get && path.starts_with("/v1/oribi/"))
            return error_reply(405, "Method Not Allowed", {.detail = "use POST"});
        return handler_(path, request.body());
    }

    [[nodiscard]] Response respond(const Request& request, Reply reply, bool keep_alive) const {
        Response response{static_cast<http::status>(reply.status), request.version(), std::move(reply.json)};
        response.set(http::field::content_type, "application/json");
        if (const std::string_view origin = request[http::field::origin]; !origin.empty() && allows(origin)) {
            response.set(http::field::access_control_allow_origin, origin);
            response.set(http::field::access_control_allow_headers, "Content-Type");
            response.set(http::field::vary, "Origin");
        }
        response.keep_alive(keep_alive);
        response.prepare_payload();
        return response;
    }

    asio::awaitable<void> converse(beast::tcp_stream stream) {
        stream.socket().set_option(tcp::no_delay{true});
        beast::flat_buffer buffer;
        beast::error_code error;
        auto noting_errors = asio::redirect_error(asio::use_awaitable, error);
        for (bool goes_on = true; goes_on;) {
            http::request_parser<http::string_body> parser;
            parser.body_limit(HttpOptions::max_body_bytes);
            stream.expires_after(options_.idle_time);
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
            goes_on = !error && request.keep_alive();
            Reply reply = !error ? reply_to(request)
                          : error == http::error::body_limit
                              ? error_reply(413, "Payload Too Large", {.detail = "the body is over 4 MiB"})
                              : error_reply(400, "Bad Request", {.detail = error.message()});
            const Response response = respond(request, std::move(reply), goes_on);
            stream.expires_after(options_.idle_time);
            co_await http::async_write(stream, response, asio::use_awaitable);
        }
        // Closing with unread input would reset the connection before the client has read the reply.
        stream.socket().shutdown(tcp::socket::shutdown_send);
        for (std::array<char, 4096> unread{};;)
            co_await stream.async_read_some(asio::buffer(unread), asio::use_awaitable);
    }

    const HttpOptions& options_;
    const Handler& handler_;
    std::size_t connections_ = 0;
};

tcp::acceptor listen(asio::io_context& context, const std::string& address) try {
    const auto [host, port] = split(address);
    std::uint16_t number = 0;
    if (const auto [end, error] = std::from_chars(port.data(), port.data() + port.size(), number);
        host.empty() || error != std::errc{} || end != port.data() + port.size())
        throw std::runtime_error{"the address " + address + " is not HOST:PORT"};
    return {context, *tcp::resolver{context}.resolve(host, port, tcp::resolver::numeric_service).begin()};
} catch (const boost::system::system_error& error) {
    throw std::runtime_error{"cannot listen on " + address + ": " + error.code().message()};
}

}  // namespace

Reply error_reply(unsigned status, std::string_view message, const Fault& fault) {
    const auto text = [](std::string_view view) { return Json::string(std::string{view}); };
    Json detail = Json::object(), error = Json::object(), reply = Json::object();
    detail.add("message", text(fault.detail))
        .add("file", text(""))
        .add("line_number", Json::number(0))
        .add("method", text(""));
    error.add("code", Json::number(fault.code))
        .add("name", text(fault.name))
        .add("what", text(fault.title))
        .add("details", {.kind = Json::Kind::array, .items = {detail}});
    reply.add("code", Json::number(status)).add("message", text(message)).add("error", error);
    return {status, dump(reply)};
}

void serve_http(const HttpOptions& options, const Handler& handler,
                const std::function<void(const std::string&, bool)>& ready) {
    Server server{options, handler};
    asio::io_context context{1};
    tcp::acceptor acceptor = listen(context, options.address);
    asio::signal_set signals{context, SIGINT, SIGTERM};
    signals.async_wait([&](const beast::error_code& /*error*/, int /*signal*/) { context.stop(); });
    co_spawn(context, server.accept(acceptor), asio::detached);
    const tcp::endpoint bound = acceptor.local_endpoint();
    ready((std::ostringstream{} << bound).str(), bound.address().is_loopback());
    // A client's next request often follows within moments, and going to sleep for those costs more than a reply does.
    constexpr std::chrono::microseconds patience{200};
    while (context.run_one() != 0)
        for (auto busy = std::chrono::steady_clock::now(); std::chrono::steady_clock::now() < busy + patience;)
            if (context.poll() != 0) busy = std::chrono::steady_clock::now();
}

}  // namespace oribi::node
