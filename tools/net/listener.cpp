#include "tools/net/listener.hpp"

#include "support/text.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>

namespace oribi::net {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;

tcp::acceptor listen(asio::io_context& context, const std::string& address) try {
    const auto [host, port] = split_address(address);
    if (host.empty() || !parse_number<std::uint16_t>(port))
        throw std::runtime_error{"the address " + address + " is not HOST:PORT"};
    return {context, *tcp::resolver{context}.resolve(host, port, tcp::resolver::numeric_service).begin()};
} catch (const boost::system::system_error& error) {
    throw std::runtime_error{"cannot listen on " + address + ": " + error.code().message()};
}

asio::awaitable<void> accept_all(asio::io_context& context, tcp::acceptor acceptor, std::size_t most,
                                 Conversation converse) {
    const auto connections = std::make_shared<std::atomic<std::size_t>>();
    for (boost::system::error_code error;;) {
        tcp::socket socket = co_await acceptor.async_accept(asio::redirect_error(asio::use_awaitable, error));
        if (error) {
            // Most likely there is no descriptor left, until some connection ends.
            asio::steady_timer pause{context, std::chrono::milliseconds{50}};
            co_await pause.async_wait(asio::use_awaitable);
        } else if (*connections < most) {
            ++*connections;
            co_spawn(context, converse(std::move(socket)),
                     [connections](const std::exception_ptr& /*why*/) { --*connections; });
        }
    }
}

}  // namespace

std::pair<std::string, std::string> split_address(std::string_view address) {
    std::size_t colon = address.rfind(':');
    if (address.ends_with(']')) colon = std::string_view::npos;
    std::string_view host = address.substr(0, colon);
    if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
    return {std::string{host}, colon == std::string_view::npos ? "" : std::string{address.substr(colon + 1)}};
}

Listening accept_connections(EventLoop& loop, const std::string& address, std::size_t most, Conversation converse) {
    tcp::acceptor acceptor = listen(loop.context(), address);
    const tcp::endpoint bound = acceptor.local_endpoint();
    co_spawn(loop.context(), accept_all(loop.context(), std::move(acceptor), most, std::move(converse)),
             asio::detached);
    return {(std::ostringstream{} << bound).str(), bound.address().is_loopback()};
}

}  // namespace oribi::net
