#pragma once

// What the servers of this folder share. Only their source files include this, since Asio takes long to compile.

#include "tools/net/event_loop.hpp"

#include <boost/asio/awaitable.hpp>
#include <boost/asio/ip/tcp.hpp>

namespace oribi::net {

/// `HOST:PORT` or `[HOST]:PORT`, where the port may be missing.
[[nodiscard]] std::pair<std::string, std::string> split_address(std::string_view address);

using Conversation = std::function<boost::asio::awaitable<void>(boost::asio::ip::tcp::socket)>;

/// Accepts up to `most` connections at a time, and runs a conversation with each on any thread of the loop. Whatever
/// ends one concerns no other. Throws `std::runtime_error` if it cannot listen.
Listening accept_connections(EventLoop& loop, const std::string& address, std::size_t most, Conversation converse);

}  // namespace oribi::net
