#include "tests/compiler/service/mock_service.hpp"

#include "compiler/service/worker_process.hpp"

#include <fcntl.h>
#include <sys/wait.h>

#include <csignal>
#include <set>

namespace oribi::service {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

struct compile_service : MockServiceTest {};

TEST_F(compile_service, starts_nothing_until_needed_and_leaves_nothing_behind) {
    EXPECT_EQ(::waitpid(-1, nullptr, WNOHANG), -1);
    EXPECT_TRUE(compile(request("work")).optimised);
    EXPECT_EQ(::waitpid(-1, nullptr, WNOHANG), 0);
    service.reset();
    EXPECT_EQ(::waitpid(-1, nullptr, WNOHANG), -1);
}

TEST_F(compile_service, one_worker_serves_modules_that_come_one_by_one) {
    options.workers = 4;
    restart();
    const pid_t pid = function_of(compile(request("work"))).pid;
    for (std::uint32_t count = 2; count < 200; ++count) {
        const MockFunction function = function_of(compile(request("work " + std::to_string(count))));
        ASSERT_EQ(function.pid, pid);
        ASSERT_EQ(function.modules, count);
    }
}

TEST_F(compile_service, a_worker_receives_a_module_once_for_all_its_excerpts_which_stay_unlinked) {
    options.workers = 1;
    restart();
    for (std::uint32_t function = 1; function <= 3; ++function) {
        Request wanted = request("work");
        wanted.missed = service->key_of(wanted);
        wanted.excerpt = {.function = function};
        const Compiled compiled = compile(wanted);
        EXPECT_EQ(function_of(compiled).modules, 1);
        EXPECT_EQ(compiled.image->symbols.at(0).index, function);
        EXPECT_EQ(compiled.image->calls.size(), 1);
    }
}

TEST_F(compile_service, a_module_without_functions_compiles) {
    const Compiled compiled = compile(request("work", {}));
    ASSERT_TRUE(compiled.image);
    EXPECT_TRUE(compiled.image->symbols.empty());
}

TEST_F(compile_service, a_large_module_is_shared_out_sent_once_a_worker_and_linked) {
    options.workers = 3;
    restart();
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
    options.compiler = folder / "absent";
    restart();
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
    Submission low{*service, request("work low", {10}, -1)};
    Submission withdrawn{*service, request("work withdrawn", {10}, 9)};
    Submission high{*service, request("work high", {10}, 5)};
    Submission later_high{*service, request("work later_high", {10}, 5)};
    Submission hurried{*service, request("work hurried", {10}, -5)};
    Submission shared{*service, request("work shared", {10}, -5)};
    Submission sharing{*service, request("work shared", {10}, 6)};
    withdrawn.ticket.reset();
    hurried.ticket->hurry();
    open_gate();
    std::vector<std::uint32_t> order;
    for (Submission* one : {&first, &hurried, &shared, &high, &later_high, &low})
        order.push_back(function_of(one->get()).modules);
    EXPECT_THAT(order, ElementsAre(1, 2, 3, 4, 5, 6));
    EXPECT_EQ(withdrawn.done.get_future().wait_for(std::chrono::seconds{0}), std::future_status::timeout);
}

TEST_F(compile_service, duplicates_share_one_job_which_outlives_any_of_them) {
    Submission first{*service, gated()};
    Submission second{*service, gated()};
    Submission third{*service, gated()};
    Request different = gated();
    different.options.cpu_features = "+avx";
    Submission other{*service, different};
    first.ticket.reset();
    open_gate();
    const Compiled compiled = second.get();
    EXPECT_EQ(function_of(compiled).modules, 1);
    EXPECT_EQ(third.get().image, compiled.image);
    EXPECT_EQ(function_of(other.get()).modules, 2);
}

TEST_F(compile_service, withdrawing_kills_the_busy_worker) {
    const pid_t pid = function_of(compile(request("work"))).pid;
    Submission endless{*service, gated()};
    await_worker_at_gate();
    endless.ticket.reset();
    EXPECT_NE(function_of(compile(request("work"))).pid, pid);
    EXPECT_EQ(::kill(pid, 0), -1);
}

TEST_F(compile_service, past_a_limit_one_piece_goes_unoptimised_and_then_the_module_fails) {
    using namespace std::chrono_literals;
    const std::tuple<std::string, CompileLimits, const char*> cases[] = {
        {"spin", {.cpu_time = 100ms}, "its limit of 100 ms of CPU time"},
        {"bloat", {.code_bytes = 50'000}, "the native code passes its limit of 50000 bytes"},
        {"throw", {}, "no can do"},
        {"hoard", {.memory_bytes = 100 << 20}, "ran out of memory, of which it may have 104857600 bytes"},
    };
    for (const auto& [verb, limits, reason] : cases) {
        if (verb == "hoard" && !can_limit_memory) continue;
        options.limits = limits;
        restart();
        const Compiled degraded = compile(request(verb + '!', {100'000, 90'000}));
        EXPECT_FALSE(function_of(degraded, 0).optimised);
        EXPECT_TRUE(function_of(degraded, 1).optimised);
        EXPECT_FALSE(degraded.optimised);
        EXPECT_THAT(degraded.reason, HasSubstr(reason));

        const Compiled failed = compile(request(verb));
        EXPECT_FALSE(failed.image);
        EXPECT_THAT(failed.reason, HasSubstr(reason));
    }
}

TEST_F(compile_service, a_stopped_worker_is_replaced) {
    options.limits.cpu_time = std::chrono::milliseconds{200};
    restart();
    EXPECT_TRUE(compile(request("stop_once " + (folder / "stopped").string())).optimised);
}

TEST_F(compile_service, a_worker_inherits_no_descriptor_and_its_sandbox_leaves_it_only_memory) {
    const std::string file = folder.write("file", "");
    const Descriptor inheritable{check_call(::open(file.c_str(), O_RDONLY))};
    EXPECT_EQ(service->listing(request("confine " + file), TextKind::ir),
              "012 | socket file code memory process | memory");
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
