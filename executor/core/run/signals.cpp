#include "executor/core/run/signals.hpp"

#include "executor/core/run/run.hpp"
#include "executor/core/run/stack_switch.hpp"

#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

namespace oribi::core {
namespace {

/// SIGURG is ignored by default, and any other code that uses it must already tolerate spurious deliveries.
constexpr int stop_signal = SIGURG;

struct Previous {
    struct sigaction segv, bus, stop;
};
constinit Previous previous{};

__attribute__((tls_model("initial-exec"))) constinit thread_local pid_t prepared_thread = 0;

/// Calls the handler that was installed before Oribi's. Returns false if `action` is the default or ignores the signal.
bool call_previous(const struct sigaction& action, int signal, siginfo_t* info, void* context) {
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) return false;
    if ((action.sa_flags & SA_SIGINFO) != 0)
        action.sa_sigaction(signal, info, context);
    else
        action.sa_handler(signal);
    return true;
}

greg_t* registers(void* context) { return static_cast<ucontext_t*>(context)->uc_mcontext.gregs; }

std::uintptr_t program_counter(void* context) { return static_cast<std::uintptr_t>(registers(context)[REG_RIP]); }
const std::byte* stack_pointer(void* context) {
    return reinterpret_cast<const std::byte*>(registers(context)[REG_RSP]);
}

bool in_guest_code(const Run* run, void* context) {
    return run != nullptr && run->is_guest_code(program_counter(context));
}

/// Makes the handler return into `oribi_leave`, so that the kernel restores the signal mask as usual.
void leave_guest(Run& run, void* context) {
    greg_t* const cpu = registers(context);
    cpu[REG_RDI] = reinterpret_cast<greg_t>(run.abandon(program_counter(context), stack_pointer(context)));
    cpu[REG_RIP] = reinterpret_cast<greg_t>(&oribi_leave);
}

void on_fault(int signal, siginfo_t* info, void* context) {
    const bool from_processor = info->si_code > 0;
    if (Run* const run = Run::current();
        from_processor && in_guest_code(run, context) && run->claim_fault(info->si_addr, signal == SIGBUS))
        return leave_guest(*run, context);

    struct sigaction& before = signal == SIGBUS ? previous.bus : previous.segv;
    const struct sigaction action = before;
    if ((action.sa_flags & SA_RESETHAND) != 0) before.sa_handler = SIG_DFL;
    if (call_previous(action, signal, info, context) || (!from_processor && action.sa_handler == SIG_IGN)) return;
    // The faulting instruction runs again on return, and the signal then has its default effect.
    if (std::signal(signal, SIG_DFL) == SIG_ERR || (!from_processor && std::raise(signal) != 0)) std::abort();
}

void on_stop(int signal, siginfo_t* info, void* context) {
    const int saved_errno = errno;
    call_previous(previous.stop, signal, info, context);
    if (Run* const run = Run::current()) {
        run->take_sample(program_counter(context), stack_pointer(context));
        if (run->stop_if_due() && in_guest_code(run, context)) leave_guest(*run, context);
    }
    errno = saved_errno;
}

void install(int signal, void (*handler)(int, siginfo_t*, void*), int flags, struct sigaction& before) {
    struct sigaction action{};
    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | flags;
    if (::sigaction(signal, &action, &before) != 0) memory::throw_exhausted("install a signal handler");
}

/// Signal handlers run on this stack, so they work whatever state the guest's stack is in. A thread that already has an
/// alternate stack keeps its own.
class AlternateStack {
public:
    AlternateStack() {
        stack_t current{};
        if (::sigaltstack(nullptr, &current) != 0) memory::throw_exhausted("read the signal stack");
        if ((current.ss_flags & SS_DISABLE) == 0) return;
        stack_.reserve(256 << 10);
        const stack_t ours{stack_.bytes().data(), 0, stack_.bytes().size()};
        if (::sigaltstack(&ours, nullptr) != 0) memory::throw_exhausted("install a signal stack");
        installed_ = ours.ss_sp;
    }
    AlternateStack(const AlternateStack&) = delete;
    AlternateStack& operator=(const AlternateStack&) = delete;

    ~AlternateStack() {
        const stack_t none{nullptr, SS_DISABLE, 0};
        if (stack_t current{}; ::sigaltstack(nullptr, &current) == 0 && current.ss_sp == installed_)
            // This fails only while running on the alternate stack, and no thread ends there.
            (void)::sigaltstack(&none, nullptr);
    }

private:
    memory::Stack stack_{memory::host_page_size};
    void* installed_ = nullptr;
};

}  // namespace

void install_signal_handlers() {
    static std::once_flag installed;
    std::call_once(installed, [] {
        // The signal is not blocked during its handler, because the previous handler may leave by `longjmp`.
        install(SIGSEGV, on_fault, SA_NODEFER, previous.segv);
        install(SIGBUS, on_fault, SA_NODEFER, previous.bus);
        install(stop_signal, on_stop, SA_RESTART, previous.stop);
    });
}

pid_t prepare_thread() {
    if (prepared_thread != 0) [[likely]]
        return prepared_thread;
    thread_local const AlternateStack stack;
    sigset_t needed;
    ::sigemptyset(&needed);
    for (const int signal : {SIGSEGV, SIGBUS, stop_signal}) ::sigaddset(&needed, signal);
    if (errno = ::pthread_sigmask(SIG_UNBLOCK, &needed, nullptr); errno != 0)
        memory::throw_exhausted("unblock signals");
    return prepared_thread = ::gettid();
}

void send_stop_signal(pid_t thread) noexcept {
    // This fails only if the thread has ended, and then so has its run.
    (void)::syscall(SYS_tgkill, ::getpid(), thread, stop_signal);
}

}  // namespace oribi::core
