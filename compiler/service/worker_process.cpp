#include "compiler/service/worker_process.hpp"

#include "compiler/service/protocol.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <system_error>

namespace oribi::service {
namespace {

constexpr int first_other_descriptor = STDERR_FILENO + 1;
constexpr rlim_t max_output_bytes = 16 << 20;

/// Throws for an error from the `posix_spawn` family, which returns its errors instead of setting `errno`.
void check_spawn(int error) {
    if (error != 0) throw std::system_error{error, std::generic_category()};
}

/// Moves a descriptor above 2. If the host has closed its standard streams, a new descriptor gets one of their numbers,
/// and the host's stray output would then reach the worker.
Descriptor above_standard_streams(Descriptor descriptor) {
    if (descriptor.get() >= first_other_descriptor) return descriptor;
    return Descriptor{check_call(::fcntl(descriptor.get(), F_DUPFD_CLOEXEC, first_other_descriptor))};
}

template <class T, int (*init)(T*), int (*destroy)(T*)>
struct SpawnSetting {
    SpawnSetting() { check_spawn(init(&value)); }
    SpawnSetting(const SpawnSetting&) = delete;
    ~SpawnSetting() { destroy(&value); }

    T value;
};

/// Lowers a limit of the worker. It also succeeds if the process has gone, since that needs no limit.
bool lower_limit(pid_t pid, decltype(RLIMIT_DATA) resource, rlim_t most) {
    rlimit limit{};
    if (::getrlimit(resource, &limit) != 0) return false;
    limit.rlim_cur = limit.rlim_max = std::min(limit.rlim_cur, most);
    return ::prlimit(pid, resource, &limit, nullptr) == 0 || errno == ESRCH;
}

pid_t spawn(const std::filesystem::path& program, int socket, int output) {
    SpawnSetting<posix_spawn_file_actions_t, ::posix_spawn_file_actions_init, ::posix_spawn_file_actions_destroy> files;
    check_spawn(::posix_spawn_file_actions_adddup2(&files.value, socket, worker_socket));
    check_spawn(::posix_spawn_file_actions_adddup2(&files.value, output, STDOUT_FILENO));
    check_spawn(::posix_spawn_file_actions_adddup2(&files.value, output, STDERR_FILENO));
    check_spawn(::posix_spawn_file_actions_addclosefrom_np(&files.value, first_other_descriptor));

    // The worker gets its own session so that it misses Ctrl-C, which the host may want to survive.
    SpawnSetting<posix_spawnattr_t, ::posix_spawnattr_init, ::posix_spawnattr_destroy> attributes;
    sigset_t none;
    sigset_t all;
    check_call(::sigemptyset(&none));
    check_call(::sigfillset(&all));
    check_spawn(::posix_spawnattr_setsigmask(&attributes.value, &none));
    check_spawn(::posix_spawnattr_setsigdefault(&attributes.value, &all));
    check_spawn(::posix_spawnattr_setflags(&attributes.value,
                                           POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSID));

    std::string name = program.string();
    const std::array<char*, 2> arguments{name.data(), nullptr};
    pid_t pid = 0;
    check_spawn(::posix_spawn(&pid, name.c_str(), &files.value, &attributes.value, arguments.data(), environ));
    return pid;
}

}  // namespace

std::filesystem::path find_compiler(std::filesystem::path configured) {
    if (const char* named = ::secure_getenv("ORIBI_COMPILE"); configured.empty() && named != nullptr)
        configured = named;
    // On an error the path is empty, which fails to start and says so.
    std::error_code error;
    if (!configured.empty()) return std::filesystem::absolute(configured, error);
    const auto self = std::filesystem::read_symlink("/proc/self/exe", error);
    auto beside = error ? self : self.parent_path() / "oribi-compile";
    // An embedder's program lives elsewhere, but the compiler was installed with the library that holds this code.
    Dl_info library{};
    if (exists(beside, error) || ::dladdr(reinterpret_cast<void*>(&find_compiler), &library) == 0) return beside;
    auto installed =
        canonical(std::filesystem::path{library.dli_fname}, error).parent_path() / ORIBI_LIB_TO_BIN / "oribi-compile";
    return !error && exists(installed, error) ? installed : beside;
}

WorkerProcess::WorkerProcess(const std::filesystem::path& program, std::uint64_t memory_bytes) try
    : memory_bytes_{memory_bytes} {
    std::array<int, 2> ends{};
    check_call(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()));
    Descriptor ours{ends[0]};
    const Descriptor theirs = above_standard_streams(Descriptor{ends[1]});
    socket_ = above_standard_streams(std::move(ours));
    // The output goes to a file, because a pipe that nobody reads would block the worker.
    output_ = above_standard_streams(Descriptor{check_call(::memfd_create("oribi-compile-output", MFD_CLOEXEC))});
    check_call(::fcntl(output_.get(), F_SETFL, O_APPEND));
    pid_ = spawn(program, theirs.get(), output_.get());
    // The worker is sent no module until these limits are set.
    if (!lower_limit(pid_, RLIMIT_FSIZE, max_output_bytes) ||
        (memory_bytes != 0 && can_limit_memory && !lower_limit(pid_, RLIMIT_DATA, memory_bytes))) {
        const int error = errno;
        int status = 0;
        reap(status);
        throw std::system_error{error, std::generic_category()};
    }
} catch (const std::system_error& error) {
    throw std::system_error{error.code(), "cannot start the compiler '" + program.string() + "'"};
}

WorkerProcess::~WorkerProcess() {
    int status = 0;
    reap(status);
}

std::string WorkerProcess::take_output() {
    std::array<char, 4096> buffer;
    const ssize_t size = ::pread(output_.get(), buffer.data(), buffer.size(), 0);
    if (size <= 0) return {};
    check_call(::ftruncate(output_.get(), 0));
    std::string output{buffer.data(), static_cast<std::size_t>(size)};
    output.erase(output.find_last_not_of('\n') + 1);
    return output;
}

std::chrono::nanoseconds WorkerProcess::cpu_time() const noexcept {
    clockid_t clock{};
    timespec time{};
    if (pid_ == 0 || ::clock_getcpuclockid(pid_, &clock) != 0 || ::clock_gettime(clock, &time) != 0) return {};
    return std::chrono::seconds{time.tv_sec} + std::chrono::nanoseconds{time.tv_nsec};
}

Death WorkerProcess::death() {
    Death death{"the compiler "};
    if (int status = 0; !reap(status)) {
        death = {"the compiler ended", true};
    } else if (WIFSIGNALED(status)) {
        const int signal = WTERMSIG(status);
        const char* const name = ::sigabbrev_np(signal);
        death.cause += "was killed by " + (name != nullptr ? std::string{"SIG"} + name : std::to_string(signal));
        death.from_outside = signal == SIGKILL || signal == SIGTERM || signal == SIGINT || signal == SIGHUP;
    } else if (WEXITSTATUS(status) == out_of_memory_status) {
        death.cause += "ran out of memory";
        if (memory_bytes_ != 0) death.cause += ", of which it may have " + std::to_string(memory_bytes_) + " bytes";
    } else {
        death.cause += "exited with status " + std::to_string(WEXITSTATUS(status));
    }
    if (const std::string output = take_output(); !output.empty()) death.cause += ": " + output;
    return death;
}

bool WorkerProcess::reap(int& status) noexcept {
    const pid_t pid = std::exchange(pid_, 0);
    if (pid == 0) return false;
    // If the embedder has reaped the worker, its id may belong to another process by now, so check before killing.
    pid_t found = ::waitpid(pid, &status, WNOHANG);
    if (found == 0 && ::kill(pid, SIGKILL) == 0) {
        do found = ::waitpid(pid, &status, 0);
        while (found < 0 && errno == EINTR);
    }
    return found == pid;
}

}  // namespace oribi::service
