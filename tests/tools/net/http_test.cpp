#include "support/descriptor.hpp"
#include "tools/net/http_server.hpp"

#include <arpa/inet.h>
#include <gmock/gmock.h>

#include <csignal>
#include <thread>

namespace oribi::net {
namespace {

using testing::EndsWith;
using testing::StartsWith;

struct http_server : testing::Test {
    ~http_server() override { loop.stop(); }

    /// Sends as much as the server takes, and returns all that comes back.
    [[nodiscard]] std::string exchange(const std::string& request, bool is_all = true) const {
        const Descriptor client{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
        const sockaddr_in to{
            AF_INET, htons(std::stoi(address.substr(address.rfind(':') + 1))), {htonl(INADDR_LOOPBACK)}};
        EXPECT_EQ(::connect(client.get(), reinterpret_cast<const sockaddr*>(&to), sizeof to), 0);
        if (::send(client.get(), request.data(), request.size(), MSG_NOSIGNAL) >= 0 && is_all)
            ::shutdown(client.get(), SHUT_WR);
        std::string reply;
        for (char byte = 0; ::recv(client.get(), &byte, 1, 0) == 1;) reply += byte;
        return reply;
    }

    EventLoop loop;
    std::string address =
        serve_http(loop, {.address = "127.0.0.1:0", .idle_time = std::chrono::seconds{2}},
                   {[](const HttpRequest& request) { return HttpReply{200, "<" + std::string{request.body} + ">"}; },
                    [](unsigned, std::string_view title, std::string_view) { return std::string{title}; }})
            .address;
    std::jthread thread{[this] { loop.run(); }};
};

TEST_F(http_server, head_gets_the_headers_alone) {
    const std::string reply = exchange("HEAD / HTTP/1.1\r\nHost: localhost\r\n\r\n");
    EXPECT_THAT(reply, testing::AllOf(StartsWith("HTTP/1.1 200"), EndsWith("\r\n\r\n")));
}

TEST_F(http_server, no_part_of_a_chunked_request_is_unbounded) {
    const std::string start = "POST / HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n";
    EXPECT_THAT(exchange(start + "0\r\nX: " + std::string(1 << 16, 'a') + "\r\n\r\n"),
                testing::Not(StartsWith("HTTP/1.1 200")));
    EXPECT_THAT(exchange(start + "1;x=" + std::string(1 << 23, 'a') + "\r\nb\r\n0\r\n\r\n"),
                testing::Not(StartsWith("HTTP/1.1 200")));
    EXPECT_THAT(exchange(start + "2\r\nhi\r\n0\r\n\r\n"), EndsWith("<hi>"));
}

TEST_F(http_server, a_request_that_never_ends_is_dropped) { EXPECT_EQ(exchange("POST / HT", false), ""); }

TEST(stop_on_signal, ends_a_process_that_is_too_busy_to_stop) {
    const auto busy = [] {
        const StopOnSignal watch{[] { std::fputs("asked", stderr); }, std::chrono::seconds{0}};
        (void)std::raise(SIGTERM);
        std::this_thread::sleep_for(std::chrono::minutes{1});
        std::abort();
    };
    EXPECT_EXIT(busy(), testing::ExitedWithCode(0), "asked");
}

}  // namespace
}  // namespace oribi::net
