#include "compiler/service/compile_service.hpp"

#include "tests/support/temp_dir.hpp"

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <future>
#include <set>
#include <thread>

namespace oribi::service {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// See mock_compiler.cpp for what `order` may say.
Request request(const std::string& order, std::vector<std::uint32_t> body_sizes = {10}, int priority = 0) {
    const Bytes bytes = std::as_bytes(std::span{order});
    return {.wasm = std::make_shared<std::vector<std::byte>>(bytes.begin(), bytes.end()),
            .body_sizes = std::move(body_sizes),
            .priority = priority};
}

struct Submission {
    Submission(CompileService& service, Request request)
        : ticket{service.submit(std::move(request), [this](const Compiled& compiled) { done.set_value(compiled); })} {}

    Compiled get() { return done.get_future().get(); }

    std::promise<Compiled> done;
    std::unique_ptr<Ticket> ticket;
};

struct MockFunction {
    std::int32_t displacement;
    pid_t pid;
    std::uint32_t modules;
};

MockFunction function_of(const Compiled& compiled, std::size_t index = 0) {
    if (!compiled.image) throw std::runtime_error{compiled.reason};
    MockFunction function{};
    std::memcpy(&function, &compiled.image->code.at(compiled.image->symbols.at(index).offset), sizeof function);
    return function;
}

class compile_service : public testing::Test {
protected:
    void restart(unsigned workers, const std::filesystem::path& compiler = MOCK_COMPILER) {
        service = std::make_unique<CompileService>(ServiceOptions{
            compiler, workers, [this](bool /*warning*/, std::string_view text) { log.emplace_back(text); }});
    }

    void SetUp() override { restart(1); }

    Compiled compile(Request request) { return Submission{*service, std::move(request)}.get(); }

    /// Keeps a worker busy until `open_gate`.
    Request gated() { return request("await " + (folder / "gate").string()); }
    void open_gate() { folder.write("gate", ""); }

    test::TempDir folder;
    std::vector<std::string> log;
    std::unique_ptr<CompileService> service;
};

TEST_F(compile_service, starts_nothing_until_needed_and_leaves_nothing_behind) {
    EXPECT_EQ(::waitpid(-1, nullptr, WNOHANG), -1);
    EXPECT_TRUE(compile(request("work")).optimised);
    EXPECT_EQ(::waitpid(-1, nullptr, WNOHANG), 0);
    service.reset();
    EXPECT_EQ(::waitpid(-1, nullptr, WNOHANG), -1);
}

TEST_F(compile_service, one_worker_serves_modules_that_come_one_by_one) {
    restart(4);
    const pid_t pid = function_of(compile(request("work"))).pid;
    for (std::uint32_t count = 2; count < 200; ++count) {
        const MockFunction function = function_of(compile(request("work")));
        ASSERT_EQ(function.pid, pid);
        ASSERT_EQ(function.modules, count);
    }
}

TEST_F(compile_service, a_module_without_functions_compiles) {
    const Compiled compiled = compile(request("work", {}));
    ASSERT_TRUE(compiled.image);
    EXPECT_TRUE(compiled.image->symbols.empty());
}

TEST_F(compile_service, a_large_module_is_shared_out_sent_once_a_worker_and_linked) {
    restart(3);
    Submission submission{*service, request("work" + std::string(1 << 20, ' '), std::vector<std::uint32_t>(900, 700))};
    const Compiled compiled = submission.get();
    std::set<pid_t> pids;
    for (std::uint32_t index = 0; index < 900; ++index) {
        const MockFunction function = function_of(compiled, index);
        ASSERT_EQ(compiled.image->symbols[index].index, index);
        ASSERT_EQ(-function.displacement, compiled.image->symbols[index].offset);
        ASSERT_EQ(function.modules, 1);
        pids.insert(function.pid);
    }
    EXPECT_EQ(pids.size(), 3);
    EXPECT_EQ(submission.ticket->progress(), 1);
}

TEST_F(compile_service, a_failure_says_why_and_the_next_module_compiles) {
    const std::pair<const char*, const char*> cases[] = {
        {"throw", "no can do"},
        {"exit", "the compiler exited with status 7: famous words"},
        {"die", "the compiler was killed by SIGKILL"},
        {"babble", "malformed: not Oribi's worker protocol"},
        {"overreach", "malformed: the image's symbols reach past its code"},
        {"dangle", "malformed: function 5000 is called but not defined"},
    };
    for (const auto& [order, reason] : cases) {
        const Compiled compiled = compile(request(order, {100'000, 100'000}));
        EXPECT_FALSE(compiled.image) << order;
        EXPECT_THAT(compiled.reason, HasSubstr(reason));
        EXPECT_TRUE(compile(request("work")).image) << order;
    }
}

TEST_F(compile_service, a_missing_compiler_is_named) {
    restart(2, folder / "absent");
    EXPECT_THAT(compile(request("work")).reason, HasSubstr("absent': No such file or directory"));
    EXPECT_THAT([&] { std::ignore = service->listing(request("work"), TextKind::ir); },
                ThrowsMessage<std::runtime_error>(HasSubstr("absent': No such file or directory")));
}

TEST_F(compile_service, a_worker_that_dies_at_work_or_idle_is_replaced) {
    const pid_t pid = function_of(compile(request("die_once " + (folder / "died").string()))).pid;
    ASSERT_EQ(::kill(pid, SIGKILL), 0);
    siginfo_t death{};
    ASSERT_EQ(::waitid(P_PID, pid, &death, WEXITED | WNOWAIT), 0);
    EXPECT_NE(function_of(compile(request("work"))).pid, pid);
    EXPECT_THAT(log, ElementsAre(HasSubstr("SIGKILL"), HasSubstr("SIGKILL")));
}

TEST_F(compile_service, what_a_worker_prints_is_logged_once) {
    EXPECT_TRUE(compile(request("print")).image);
    EXPECT_TRUE(compile(request("work")).image);
    EXPECT_THAT(log, ElementsAre("the compiler printed: famous words"));
}

TEST_F(compile_service, higher_priority_goes_first_and_a_withdrawn_job_never_runs) {
    Submission first{*service, gated()};
    Submission low{*service, request("work", {10}, -1)};
    Submission withdrawn{*service, request("work", {10}, 9)};
    Submission high{*service, request("work", {10}, 5)};
    Submission later_high{*service, request("work", {10}, 5)};
    withdrawn.ticket.reset();
    open_gate();
    EXPECT_EQ(function_of(low.get()).modules, 4);
    EXPECT_EQ(function_of(high.get()).modules, 2);
    EXPECT_EQ(function_of(later_high.get()).modules, 3);
    EXPECT_EQ(withdrawn.done.get_future().wait_for(std::chrono::seconds{0}), std::future_status::timeout);
}

TEST_F(compile_service, destruction_fails_unfinished_jobs_and_tickets_outlive_it) {
    Submission running{*service, gated()};
    Submission waiting{*service, request("work")};
    service.reset();
    EXPECT_THAT(running.get().reason, HasSubstr("stopped"));
    EXPECT_THAT(waiting.get().reason, HasSubstr("stopped"));
}

TEST_F(compile_service, a_callback_may_destroy_its_ticket_and_the_service) {
    std::unique_ptr<Ticket> ticket = service->submit(gated(), [&](const Compiled& /*compiled*/) {
        ticket.reset();
        service.reset();
    });
    Submission other{*service, request("await " + (folder / "never").string())};
    open_gate();
    EXPECT_THAT(other.get().reason, HasSubstr("stopped"));
    EXPECT_FALSE(ticket);
    // Its thread reaps the workers on its own.
    for (siginfo_t child{}; ::waitid(P_ALL, 0, &child, WEXITED | WNOWAIT) == 0;) std::this_thread::yield();
}

TEST_F(compile_service, callbacks_run_with_signals_blocked) {
    std::promise<sigset_t> mask;
    const auto ticket = service->submit(request("work"), [&](const Compiled& /*compiled*/) {
        sigset_t blocked;
        ::pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
        mask.set_value(blocked);
    });
    sigset_t blocked = mask.get_future().get();
    EXPECT_TRUE(::sigismember(&blocked, SIGINT));
    ::pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    EXPECT_FALSE(::sigismember(&blocked, SIGINT));
}

TEST_F(compile_service, a_listing_is_text_or_an_exception) {
    Request with_features = request("work");
    with_features.options.cpu_features = "+avx2";
    EXPECT_EQ(service->listing(with_features, TextKind::ir), "ir +avx2");
    EXPECT_EQ(service->listing(with_features, TextKind::assembly), "assembly +avx2");
    EXPECT_THAT([&] { std::ignore = service->listing(request("exit"), TextKind::ir); },
                ThrowsMessage<std::runtime_error>(HasSubstr("status 7: famous words")));
}

}  // namespace
}  // namespace oribi::service
