// Each test runs in a new process, because the way of setting GS is chosen once and a seccomp filter is for good.
#include "tests/support/guest.hpp"

#include <seccomp.h>
#include <sys/syscall.h>

#include <csignal>

namespace oribi::test {
namespace {

constexpr int no_system_call = 0, called_arch_prctl = 10, called_something_else = 11, broken = 12;

/// From now on, the calling thread's first system call ends the process with a status that tells which it was.
void forbid_system_calls() {
    struct sigaction action{};
    action.sa_flags = SA_SIGINFO;
    action.sa_sigaction = [](int, siginfo_t* info, void*) {
        ::syscall(SYS_exit_group, info->si_syscall == SYS_arch_prctl ? called_arch_prctl : called_something_else);
    };
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_TRAP);
    if (::sigaction(SIGSYS, &action, nullptr) != 0 || filter == nullptr ||
        seccomp_rule_add(filter, SCMP_ACT_ALLOW, SYS_exit_group, 0) != 0 || seccomp_load(filter) != 0)
        std::_Exit(broken);
}

/// Alternates two contracts that call the host, grow to every size up to 33 pages and write to the last page.
[[noreturn]] void run_actions_in_steady_state(std::size_t executor_count) {
    const Engine engine{{.strategy = Strategy::aot, .compiler = ORIBI_BIN_DIR "/oribi-compile"}};
    Imports imports;
    imports.define("env", "host", [](std::span<std::byte> bytes) { bytes[0] = std::byte{1}; });
    const auto contract = [&](const std::string& data) {
        const std::string text = R"((module (import "env" "host" (func $host (param i32 i32))) (memory 1)
          (data (i32.const 8) ")" +
                                 data + R"(")
          (func (export "f") (param i32)
            (drop (memory.grow (local.get 0)))
            (i32.store (i32.shl (local.get 0) (i32.const 16)) (i32.const 1))
            (call $host (i32.const 4000) (i32.const 1)))))";
        return engine.load(wat(text), imports, {.rules = Rules::antelope}).function("f").value();
    };
    const std::array contracts{contract("one"), contract("another")};
    std::vector<Executor> executors;
    while (executors.size() < executor_count) executors.emplace_back(engine);
    const auto run_all = [&] {
        for (Executor& executor : executors)
            for (int pages = 0; pages < 33; ++pages)
                if (!executor.run(contracts[pages % 2], {pages}).ok()) ::syscall(SYS_exit_group, broken);
    };
    run_all();
    forbid_system_calls();
    for (int round = 0; round < 10; ++round) run_all();
    ::syscall(SYS_exit_group, no_system_call);
    std::abort();
}

struct system_calls : testing::Test {
    system_calls() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

TEST_F(system_calls, steady_state_makes_none_with_wrgsbase_even_in_256_executors) {
    if (!system_info().fsgsbase) GTEST_SKIP() << system_info().gs_reason;
    EXPECT_EXIT(run_actions_in_steady_state(256), testing::ExitedWithCode(no_system_call), "");
}

TEST_F(system_calls, either_setting_makes_actions_call_arch_prctl) {
    const auto run_with = [](const char* setting) {
        ::setenv(setting, "", 1);
        run_actions_in_steady_state(1);
    };
    EXPECT_EXIT(run_with("ORIBI_DISABLE_FSGSBASE"), testing::ExitedWithCode(called_arch_prctl), "");
    EXPECT_EXIT(run_with("SPRING_DISABLE_FSGSBASE"), testing::ExitedWithCode(called_arch_prctl), "");
}

}  // namespace
}  // namespace oribi::test
