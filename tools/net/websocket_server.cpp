#include "tools/net/websocket_server.hpp"

#include "tools/net/listener.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket.hpp>

#include <condition_variable>
#include <deque>
#include <future>
#include <list>

namespace oribi::net {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;

/// Passes messages between a socket, which only the loop's thread touches, and the client's own thread.
class Connection final : public WebSocket, public std::enable_shared_from_this<Connection> {
public:
    explicit Connection(asio::ip::tcp::socket socket) : stream_{std::move(socket)} {}

    /// False for a web page of another host, which a browser would let connect.
    asio::awaitable<bool> accept() {
        beast::tcp_stream& tcp = stream_.next_layer();
        tcp.socket().set_option(asio::ip::tcp::no_delay{true});
        tcp.socket().set_option(asio::socket_base::keep_alive{true});
        tcp.expires_after(std::chrono::seconds{30});
        beast::flat_buffer buffer{32 << 10};
        beast::http::request<beast::http::empty_body> request;
        co_await beast::http::async_read(tcp, buffer, request, asio::use_awaitable);
        const std::string_view origin = request[beast::http::field::origin];
        const std::string page = split_address(origin.substr(origin.rfind('/') + 1)).first;
        if (!page.empty() && page != "localhost" && page != split_address(request[beast::http::field::host]).first)
            co_return false;
        stream_.auto_fragment(false);
        stream_.read_message_max(max_received);
        co_await stream_.async_accept(request, asio::use_awaitable);
        tcp.expires_never();
        co_return true;
    }

    asio::awaitable<void> read_all() {
        for (;;) {
            Message message;
            auto buffer = asio::dynamic_buffer(message);
            co_await stream_.async_read(buffer, asio::use_awaitable);
            const std::scoped_lock lock{mutex_};
            received_bytes_ += sizeof(Message) + message.size();
            if (received_bytes_ > 2 * max_received) co_return;
            received_.push_back(std::move(message));
            changed_.notify_all();
        }
    }

    void send(Message bytes, Piece piece) override {
        constexpr std::size_t most_unsent = 1 << 20;
        std::unique_lock lock{mutex_};
        changed_.wait(lock, [&] { return is_closed_ || unsent_bytes_ < most_unsent; });
        if (is_closed_) throw Closed{};
        unsent_bytes_ += bytes.size();
        unsent_.emplace_back(std::move(bytes), piece);
        if (std::exchange(is_writing_, true)) return;
        co_spawn(stream_.get_executor(), write_all(), [self = shared_from_this()](const std::exception_ptr& failure) {
            if (failure) self->close();
        });
    }

    std::vector<Message> receive(bool waits) override {
        std::unique_lock lock{mutex_};
        changed_.wait(lock, [&] { return !waits || is_closed_ || is_woken_ || !received_.empty(); });
        if (is_closed_) throw Closed{};
        is_woken_ = false;
        received_bytes_ = 0;
        return std::exchange(received_, {});
    }

    void wake() override {
        const std::scoped_lock lock{mutex_};
        is_woken_ = true;
        changed_.notify_all();
    }

    /// Any thread may call it.
    void close() {
        const std::scoped_lock lock{mutex_};
        if (std::exchange(is_closed_, true)) return;
        changed_.notify_all();
        post(stream_.get_executor(), [self = shared_from_this()] { self->stream_.next_layer().close(); });
    }

private:
    asio::awaitable<void> write_all() {
        for (std::size_t written = 0;;) {
            std::unique_lock lock{mutex_};
            unsent_bytes_ -= written;
            changed_.notify_all();
            is_writing_ = !unsent_.empty();
            if (!is_writing_) co_return;
            const std::pair<Message, Piece> next = std::move(unsent_.front());
            unsent_.pop_front();
            lock.unlock();
            stream_.text(next.second == Piece::text);
            co_await stream_.async_write_some(next.second != Piece::unfinished, asio::buffer(next.first),
                                              asio::use_awaitable);
            written = next.first.size();
        }
    }

    beast::websocket::stream<beast::tcp_stream, false> stream_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<std::pair<Message, Piece>> unsent_;
    std::size_t unsent_bytes_ = 0;
    std::vector<Message> received_;
    std::size_t received_bytes_ = 0;
    bool is_writing_ = false;
    bool is_woken_ = false;
    bool is_closed_ = false;
};

}  // namespace

class WebSocketServer::Clients {
public:
    explicit Clients(std::function<void(WebSocket&)> converse) : converse_{std::move(converse)} {}

    ~Clients() {
        loop_.stop();
        thread_ = {};
        for (const Client& client : clients_) client.connection->close();
    }

    Listening start(const std::string& address) {
        Listening listening = accept_connections(
            loop_, address, max_clients, [this](asio::ip::tcp::socket socket) { return serve(std::move(socket)); });
        thread_ = std::jthread{[this] { loop_.run(); }};
        return listening;
    }

private:
    struct Client {
        std::shared_ptr<Connection> connection;
        std::future<void> conversation;
    };

    asio::awaitable<void> serve(asio::ip::tcp::socket socket) {
        const auto connection = std::make_shared<Connection>(std::move(socket));
        const bool is_welcome = co_await connection->accept();
        if (!is_welcome) co_return;
        clients_.remove_if([](const Client& client) {
            return client.conversation.wait_for(std::chrono::seconds{0}) == std::future_status::ready;
        });
        clients_.push_back(
            {connection, std::async(std::launch::async, &Clients::talk_to, this, std::ref(*connection))});
        try {
            co_await connection->read_all();
        } catch (const boost::system::system_error&) {  // NOLINT(bugprone-empty-catch): however it ends, it is closed.
        }
        connection->close();
    }

    void talk_to(Connection& connection) const try {
        converse_(connection);
        connection.close();
    } catch (const WebSocket::Closed&) {
        return;
    }

    std::function<void(WebSocket&)> converse_;
    EventLoop loop_;
    std::list<Client> clients_;
    std::jthread thread_;
};

WebSocketServer::WebSocketServer(const std::string& address, std::function<void(WebSocket&)> converse)
    : clients_{std::make_unique<Clients>(std::move(converse))}, listening_{clients_->start(address)} {}

WebSocketServer::~WebSocketServer() = default;

}  // namespace oribi::net
