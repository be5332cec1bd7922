#include "executor/wasi/host.hpp"

#include <fcntl.h>

#include <algorithm>

namespace oribi::wasi {
namespace {

File stream(int descriptor, std::uint64_t direction) {
    File file{Descriptor{::fcntl(descriptor, F_DUPFD_CLOEXEC, 3)}};
    if (!file.host && errno != EBADF) throw std::system_error{errno, std::generic_category(), "duplicating a stream"};
    file.rights = {(right::on_files & ~(right::read | right::write)) | direction, 0};
    if (struct stat status{}; ::fstat(file.host.get(), &status) == 0) file.type = file_type(status.st_mode);
    // A terminal is a character device that cannot seek.
    if (::isatty(file.host.get()) != 0) file.rights.base &= ~(right::seek | right::tell);
    return file;
}

ProcessState& state_of(Caller& caller, const auto& member) {
    const auto* const process = caller.context<Process>();
    if (process == nullptr) caller.trap(TrapKind::host, "WASI needs a Process as the run's context");
    return *(process->*member);
}

}  // namespace

const Imports& imports() {
    static const Imports all = [] {
        Imports defined;
        define_descriptor_functions(defined);
        define_listing_functions(defined);
        define_path_functions(defined);
        define_system_functions(defined);
        return defined;
    }();
    return all;
}

Process::Process(ProcessOptions options) : state_{new ProcessState{std::move(options), {}}} {
    for (const int descriptor : state_->options.streams)
        state_->files.push_back(stream(descriptor, state_->files.empty() ? right::read : right::write));
    for (const auto& [host, guest] : state_->options.directories) {
        Descriptor directory{::open(host.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
        if (!directory) throw std::system_error{errno, std::generic_category(), host.string()};
        state_->files.push_back({.host = std::move(directory),
                                 .type = FileType::directory,
                                 .rights = Rights{}.applicable(true),
                                 .granted = true,
                                 .preopened_as = guest});
    }
}

Process::~Process() = default;

Call::Call(Caller& caller, Version version)
    : caller{caller}, process{state_of(caller, &Process::state_)}, version{version} {}

File& Call::file(Fd fd, std::uint64_t needed) const {
    require(fd < process.files.size() && process.files[fd].host, EBADF);
    require(process.files[fd].limit.include({needed, 0}), not_capable);
    return process.files[fd];
}

int Call::granted(Fd fd, std::uint64_t needed) const {
    require(file(fd, needed).granted, not_capable);
    return file(fd).host.get();
}

void Call::wait(std::span<pollfd> files, std::chrono::nanoseconds time) const {
    using namespace std::chrono;
    const auto start = steady_clock::now();
    for (auto left = time;;) {
        // The signal that stops a run cuts this short. Each wait is short, in case that signal comes just before it.
        const timespec timeout = to_timespec(std::min<std::chrono::nanoseconds>(left, 20ms).count());
        const int ready = ::ppoll(files.data(), files.size(), &timeout, nullptr);
        require(ready >= 0 || errno == EINTR, errno);
        caller.poll();
        left = time - (steady_clock::now() - start);
        if (ready > 0 || left <= 0ns) return;
    }
}

std::uint16_t translate(int error) noexcept {
    // In WASI's order, from 1.
    // clang-format off
    static constexpr int errors[] = {
        E2BIG, EACCES, EADDRINUSE, EADDRNOTAVAIL, EAFNOSUPPORT, EAGAIN, EALREADY, EBADF, EBADMSG, EBUSY, ECANCELED,
        ECHILD, ECONNABORTED, ECONNREFUSED, ECONNRESET, EDEADLK, EDESTADDRREQ, EDOM, EDQUOT, EEXIST, EFAULT, EFBIG,
        EHOSTUNREACH, EIDRM, EILSEQ, EINPROGRESS, EINTR, EINVAL, EIO, EISCONN, EISDIR, ELOOP, EMFILE, EMLINK, EMSGSIZE,
        EMULTIHOP, ENAMETOOLONG, ENETDOWN, ENETRESET, ENETUNREACH, ENFILE, ENOBUFS, ENODEV, ENOENT, ENOEXEC, ENOLCK,
        ENOLINK, ENOMEM, ENOMSG, ENOPROTOOPT, ENOSPC, ENOSYS, ENOTCONN, ENOTDIR, ENOTEMPTY, ENOTRECOVERABLE, ENOTSOCK,
        ENOTSUP, ENOTTY, ENXIO, EOVERFLOW, EOWNERDEAD, EPERM, EPIPE, EPROTO, EPROTONOSUPPORT, EPROTOTYPE, ERANGE, EROFS,
        ESPIPE, ESRCH, ESTALE, ETIMEDOUT, ETXTBSY, EXDEV, not_capable};
    // clang-format on
    static_assert(std::size(errors) == 76);
    const int* const found = std::ranges::find(errors, error);
    return found != std::end(errors) ? found - errors + 1 : translate(EIO);
}

FileType file_type(mode_t mode) noexcept {
    switch (mode & S_IFMT) {
    case S_IFBLK: return FileType::block_device;
    case S_IFCHR: return FileType::character_device;
    case S_IFDIR: return FileType::directory;
    case S_IFREG: return FileType::regular;
    case S_IFSOCK: return FileType::stream_socket;
    case S_IFLNK: return FileType::link;
    default: return FileType::unknown;
    }
}

}  // namespace oribi::wasi
