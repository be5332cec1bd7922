#include "support/forked_task.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>

#include <csignal>
#include <thread>

namespace oribi {
namespace {

TEST(forked_task, sees_memory_as_it_was_and_none_of_the_open_files) {
    const Descriptor file{::fcntl(STDERR_FILENO, F_DUPFD, 100)};
    std::string text = "before";
    ForkedTask task{[&] { return text + (::fcntl(file.get(), F_GETFD) < 0 ? ", closed" : ", open"); }};
    text = "after";
    while (!task.done()) std::this_thread::yield();
    EXPECT_EQ(task.result(), "before, closed");
}

TEST(forked_task, tells_a_failure_from_a_death_and_takes_no_interrupt) {
    ForkedTask failing{[]() -> std::string { throw std::logic_error{"no room"}; }};
    EXPECT_THAT([&] { (void)failing.result(); }, testing::ThrowsMessage<std::runtime_error>("no room"));
    const auto after = [](int signal) {
        return ForkedTask{[=] { return std::to_string(std::raise(signal)); }}.result();
    };
    EXPECT_EQ(after(SIGKILL), std::nullopt);
    EXPECT_EQ(after(SIGINT), "0");
}

}  // namespace
}  // namespace oribi
