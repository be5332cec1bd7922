#include "compiler/service/sandbox.hpp"

#include "compiler/service/protocol.hpp"

#include <seccomp.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <memory>
#include <system_error>

namespace oribi::service {

void enter_sandbox() {
    const auto check = [](int result) {
        if (result < 0) throw std::system_error{-result, std::generic_category(), "cannot enter the sandbox"};
    };
    // A forbidden call fails instead of killing the process, because the C library tries things, such as reading /proc,
    // that it can do without.
    const std::unique_ptr<void, void (*)(void*)> filter{::seccomp_init(SCMP_ACT_ERRNO(EPERM)), ::seccomp_release};
    check(filter ? 0 : -ENOMEM);
    const auto allow = [&](std::initializer_list<int> calls, std::initializer_list<scmp_arg_cmp> conditions = {}) {
        for (const int call : calls)
            check(::seccomp_rule_add_array(filter.get(), SCMP_ACT_ALLOW, call, conditions.size(), conditions.begin()));
    };
    const auto first_is = [](int value) { return scmp_arg_cmp{0, SCMP_CMP_EQ, static_cast<scmp_datum_t>(value), 0}; };

    allow({SCMP_SYS(recvfrom), SCMP_SYS(sendto)}, {first_is(worker_socket)});
    for (const int output : {STDOUT_FILENO, STDERR_FILENO})
        allow({SCMP_SYS(write), SCMP_SYS(writev)}, {first_is(output)});
    allow({SCMP_SYS(mmap), SCMP_SYS(mprotect)}, {{2, SCMP_CMP_MASKED_EQ, PROT_EXEC, 0}});
    allow({SCMP_SYS(brk), SCMP_SYS(munmap), SCMP_SYS(mremap), SCMP_SYS(madvise)});
    allow({SCMP_SYS(futex), SCMP_SYS(sched_yield), SCMP_SYS(clock_gettime), SCMP_SYS(getrandom)});
    allow({SCMP_SYS(exit), SCMP_SYS(exit_group), SCMP_SYS(restart_syscall)});
    // What `abort` needs.
    allow(
        {SCMP_SYS(getpid), SCMP_SYS(gettid), SCMP_SYS(rt_sigaction), SCMP_SYS(rt_sigprocmask), SCMP_SYS(rt_sigreturn)});
    allow({SCMP_SYS(tgkill)}, {first_is(::getpid())});
    // ASan asks for it whenever an exception is thrown.
    allow({SCMP_SYS(sigaltstack)});
    check(::seccomp_load(filter.get()));
}

}  // namespace oribi::service
