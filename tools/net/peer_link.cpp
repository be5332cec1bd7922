#include "tools/net/peer_link.hpp"

#include "support/text.hpp"
#include "tools/net/listener.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/connect.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>

namespace oribi::net {

namespace asio = boost::asio;

class PeerLink::Socket : public std::enable_shared_from_this<Socket> {
public:
    Socket(asio::io_context& context, Handlers handlers) : socket_{context}, handlers_{std::move(handlers)} {}

    /// Runs work that keeps the socket alive, and whose failure loses the peer.
    void spawn(asio::awaitable<void> work) {
        co_spawn(
            socket_.get_executor(), std::move(work), [self = shared_from_this()](const std::exception_ptr& failure) {
                try {
                    if (failure) std::rethrow_exception(failure);
                } catch (const boost::system::system_error& error) {
                    self->lose(error.code() == asio::error::eof ? "it closed the connection" : error.code().message());
                }
            });
    }

    asio::awaitable<void> connect_and_read(std::string address) {
        const auto [host, port] = split_address(address);
        asio::ip::tcp::resolver resolver{socket_.get_executor()};
        const auto endpoints = co_await resolver.async_resolve(host, port, asio::use_awaitable);
        if (is_over_) co_return;
        co_await async_connect(socket_, endpoints, asio::use_awaitable);
        socket_.set_option(asio::ip::tcp::no_delay{true});
        if (!is_over_) handlers_.on_open();
        asio::steady_timer pause{socket_.get_executor()};
        while (!is_over_) {
            if (!handlers_.has_room()) {
                pause.expires_after(std::chrono::milliseconds{2});
                co_await pause.async_wait(asio::use_awaitable);
                continue;
            }
            constexpr std::size_t piece = 256 << 10;
            if (input_.size() < filled_ + piece) input_.resize(filled_ + piece);
            filled_ += co_await socket_.async_read_some(asio::buffer(input_) + filled_, asio::use_awaitable);
            deliver();
        }
    }

    void send(const Message& message) {
        if (is_over_) return;
        const auto length = std::bit_cast<std::array<std::byte, sizeof(Length)>>(static_cast<Length>(message.size()));
        output_.insert(output_.end(), length.begin(), length.end());
        output_.insert(output_.end(), message.begin(), message.end());
        if (output_.size() > max_unsent) {
            output_.clear();
            post(socket_.get_executor(),
                 [self = shared_from_this()] { self->lose("it does not read what it is sent"); });
        } else if (!std::exchange(is_writing_, true)) {
            spawn(write_all());
        }
    }

    void close() {
        is_over_ = true;
        spawn(linger());
    }

private:
    using Length = std::uint32_t;

    /// Hands over the whole messages that have been read.
    void deliver() {
        std::span rest = std::span{input_}.first(filled_);
        for (Length length = 0; !is_over_ && rest.size() >= sizeof length;) {
            std::memcpy(&length, rest.data(), sizeof length);
            if (length == 0 || length > max_message)
                return lose("it sent a message of " + std::to_string(length) + " bytes");
            if (rest.size() - sizeof length < length) break;
            const std::span message = rest.subspan(sizeof length, length);
            rest = rest.subspan(sizeof length + length);
            handlers_.on_message({message.begin(), message.end()});
        }
        if (rest.size() != filled_) std::ranges::copy(rest, input_.begin());
        filled_ = rest.size();
    }

    asio::awaitable<void> write_all() {
        while (!output_.empty()) {
            const Message bytes = std::exchange(output_, {});
            co_await async_write(socket_, asio::buffer(bytes), asio::use_awaitable);
        }
        is_writing_ = false;
    }

    asio::awaitable<void> linger() {
        asio::steady_timer pause{socket_.get_executor()};
        for (int left = 100; is_writing_ && left != 0; --left) {
            pause.expires_after(std::chrono::milliseconds{10});
            co_await pause.async_wait(asio::use_awaitable);
        }
        socket_.close();
    }

    void lose(const std::string& cause) {
        if (!std::exchange(is_over_, true)) handlers_.on_lost(cause);
    }

    asio::ip::tcp::socket socket_;
    Handlers handlers_;
    Message input_;
    std::size_t filled_ = 0;
    Message output_;
    bool is_writing_ = false;
    bool is_over_ = false;
};

PeerLink::PeerLink(EventLoop& loop, const std::string& address, Handlers handlers)
    : socket_{std::make_shared<Socket>(loop.context(), std::move(handlers))} {
    socket_->spawn(socket_->connect_and_read(address));
}

PeerLink::~PeerLink() { socket_->close(); }

void PeerLink::send(const Message& message) { socket_->send(message); }

bool PeerLink::is_address(std::string_view address) {
    const auto [host, port] = split_address(address);
    return !host.empty() && parse_number<std::uint16_t>(port);
}

}  // namespace oribi::net
