#include "tools/bench/loopback_client.hpp"

#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket.hpp>

namespace oribi::bench {
namespace {

namespace beast = boost::beast;
using boost::asio::ip::tcp;

struct Dialled {
    explicit Dialled(std::uint16_t port) : host{"127.0.0.1:" + std::to_string(port)} {
        socket.connect({boost::asio::ip::address_v4::loopback(), port});
        socket.set_option(tcp::no_delay{true});
    }

    std::string host;
    boost::asio::io_context context;
    tcp::socket socket{context};
    beast::flat_buffer buffer;
};

}  // namespace

struct HttpClient::Connection {
    Dialled to;
};

HttpClient::HttpClient(std::uint16_t port) : connection_{new Connection{Dialled{port}}} {}
HttpClient::~HttpClient() = default;

HttpClient::Reply HttpClient::post(const std::string& path, const std::string& body) {
    namespace http = beast::http;
    Dialled& to = connection_->to;
    http::request<http::string_body> request{http::verb::post, path, 11, body};
    request.set(http::field::host, to.host);
    request.prepare_payload();
    http::write(to.socket, request);
    http::response<http::string_body> response;
    http::read(to.socket, to.buffer, response);
    return {response.result_int(), std::move(response.body())};
}

struct WebSocketClient::Connection {
    Dialled to;
    beast::websocket::stream<tcp::socket&, false> stream{to.socket};
};

WebSocketClient::WebSocketClient(std::uint16_t port) : connection_{new Connection{Dialled{port}}} {
    connection_->stream.handshake(connection_->to.host, "/");
    connection_->stream.binary(true);
    connection_->stream.read_message_max(0);
}

WebSocketClient::~WebSocketClient() = default;

void WebSocketClient::send(std::span<const std::byte> message) {
    connection_->stream.write(boost::asio::buffer(message.data(), message.size()));
}

std::span<const std::byte> WebSocketClient::receive() {
    beast::flat_buffer& buffer = connection_->to.buffer;
    buffer.clear();
    connection_->stream.read(buffer);
    return {static_cast<const std::byte*>(buffer.data().data()), buffer.size()};
}

}  // namespace oribi::bench
