// The functions on open files.
#include "executor/wasi/host.hpp"

#include <fcntl.h>
#include <sys/uio.h>

#include <algorithm>
#include <climits>
#include <csignal>

namespace oribi::wasi {
namespace {

using Buffers = std::vector<iovec>;

/// Those past the kernel's limit are left out, which makes a short transfer.
Buffers buffers(const Call& call, Address array, std::uint32_t count, bool written) {
    Buffers found;
    for (std::uint32_t index = 0; index < count && index < IOV_MAX; ++index) {
        const auto [address, length] = call.load<std::array<std::uint32_t, 2>>(array, index);
        const Bytes bytes = written ? call.caller.write(address, length) : call.caller.read(address, length);
        call.pay_for(bytes);
        found.push_back({const_cast<std::byte*>(bytes.data()), length});
    }
    return found;
}

void store_size(const Call& call, Address out, ssize_t result) {
    call.store(out, static_cast<std::uint32_t>(checked(result)));
}

/// The kernel restarts a blocked transfer after the signal that stops a run, so none starts before it can go on.
void await(const Call& call, const File& file, short event) {
    pollfd wanted{file.host.get(), event, 0};
    call.wait({&wanted, 1},
              (file.flags & flag::nonblock) != 0 ? std::chrono::nanoseconds{} : std::chrono::nanoseconds::max());
    require(wanted.revents != 0, EAGAIN);
}

/// Without the SIGPIPE that would end the host.
ssize_t write_quietly(int descriptor, Bytes bytes) {
    sigset_t pipe{}, before{};
    ::sigaddset(&pipe, SIGPIPE);
    require(::pthread_sigmask(SIG_BLOCK, &pipe, &before) == 0, EIO);
    const ssize_t result = ::write(descriptor, bytes.data(), bytes.size());
    const int error = errno;
    if (const timespec now{}; result < 0 && error == EPIPE) ::sigtimedwait(&pipe, nullptr, &now);
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
    errno = error;
    return result;
}

/// A pipe that is ready takes PIPE_BUF bytes without blocking.
std::uint32_t write_stream(const Call& call, const File& file, const Buffers& from) {
    std::uint32_t total = 0;
    try {
        for (const iovec& buffer : from) {
            for (Bytes rest{static_cast<const std::byte*>(buffer.iov_base), buffer.iov_len};
                 !rest.empty() && total <= INT_MAX;) {
                await(call, file, POLLOUT);
                const ssize_t size =
                    checked(write_quietly(file.host.get(), rest.first(std::min<std::size_t>(rest.size(), PIPE_BUF))));
                rest = rest.subspan(size);
                total += size;
            }
        }
    } catch (const Failure&) {
        if (total == 0) throw;
    }
    return total;
}

/// For the calls that a directory has no use for.
void refuse_directory(const Call& call, Fd fd, int error = EBADF) {
    require(call.file(fd).type != FileType::directory, error);
}

/// For a transfer. A stream may be open both ways in the host.
const File& file_for(const Call& call, Fd fd, std::uint64_t direction, std::uint64_t also_needed = 0) {
    refuse_directory(call, fd, direction == right::read ? EISDIR : EBADF);
    const File& file = call.file(fd, direction | also_needed);
    require((file.rights.base & direction) != 0, EBADF);
    return file;
}

void fd_read(const Call& call, Fd fd, Address array, std::uint32_t count, Address out) {
    const File& file = file_for(call, fd, right::read);
    const Buffers to = buffers(call, array, count, true);
    if (file.type != FileType::regular && std::ranges::any_of(to, &iovec::iov_len)) await(call, file, POLLIN);
    store_size(call, out, ::readv(file.host.get(), to.data(), to.size()));
}

void fd_write(const Call& call, Fd fd, Address array, std::uint32_t count, Address out) {
    const File& file = file_for(call, fd, right::write);
    const Buffers from = buffers(call, array, count, false);
    store_size(call, out,
               file.type == FileType::regular ? ::writev(file.host.get(), from.data(), from.size())
                                              : ssize_t{write_stream(call, file, from)});
}

void fd_pread(const Call& call, Fd fd, Address array, std::uint32_t count, std::int64_t offset, Address out) {
    const Buffers to = buffers(call, array, count, true);
    store_size(call, out,
               ::preadv(file_for(call, fd, right::read, right::seek).host.get(), to.data(), to.size(), offset));
}

void fd_pwrite(const Call& call, Fd fd, Address array, std::uint32_t count, std::int64_t offset, Address out) {
    const Buffers from = buffers(call, array, count, false);
    store_size(call, out,
               ::pwritev(file_for(call, fd, right::write, right::seek).host.get(), from.data(), from.size(), offset));
}

void seek(const Call& call, Fd fd, std::int64_t offset, int origin, Address out) {
    refuse_directory(call, fd);
    const bool only_tells = offset == 0 && origin == SEEK_CUR;
    const File& file = call.file(fd);
    require((file.limit.base & (only_tells ? right::seek | right::tell : right::seek)) != 0, not_capable);
    call.store<std::uint64_t>(out, checked(::lseek(file.host.get(), offset, origin)));
}

void fd_seek(const Call& call, Fd fd, std::int64_t offset, std::uint32_t whence, Address out) {
    const auto origins = call.version == Version::unstable ? std::array{SEEK_CUR, SEEK_END, SEEK_SET}
                                                           : std::array{SEEK_SET, SEEK_CUR, SEEK_END};
    require(whence < origins.size(), EINVAL);
    seek(call, fd, offset, origins[whence], out);
}

void fd_tell(const Call& call, Fd fd, Address out) { seek(call, fd, 0, SEEK_CUR, out); }
void fd_close(const Call& call, Fd fd) { call.file(fd) = File{}; }
void fd_sync(const Call& call, Fd fd) { checked(::fsync(call.file(fd, right::sync).host.get())); }
void fd_datasync(const Call& call, Fd fd) { checked(::fdatasync(call.file(fd, right::datasync).host.get())); }

void fd_renumber(const Call& call, Fd from, Fd to) {
    File& target = call.file(to);
    if (from != to) target = std::exchange(call.file(from), File{});
}

/// Advice may be ignored.
void fd_advise(const Call& call, Fd fd, std::uint64_t /*offset*/, std::uint64_t /*length*/, std::uint32_t advice) {
    constexpr std::uint32_t kinds = 6;
    refuse_directory(call, fd);
    std::ignore = call.file(fd, right::advise);
    require(advice < kinds, EINVAL);
}

void fd_allocate(const Call& call, Fd fd, std::int64_t offset, std::int64_t length) {
    refuse_directory(call, fd);
    checked(::fallocate(call.granted(fd, right::allocate), 0, offset, length));
}

void fd_fdstat_get(const Call& call, Fd fd, Address out) {
    const File& file = call.file(fd);
    const std::uint64_t type_and_flags = static_cast<std::uint64_t>(file.type) | std::uint64_t{file.flags} << 16;
    call.store(out, std::array{type_and_flags, file.rights.base, file.rights.inheriting});
}

void fd_fdstat_set_flags(const Call& call, Fd fd, std::uint32_t flags) {
    File& file = call.file(fd, right::set_flags);
    const std::uint32_t changed = flags ^ file.flags;
    require((changed & ~(flag::append | flag::nonblock)) == 0, EINVAL);
    if ((changed & flag::append) != 0)
        checked(::fcntl(call.granted(fd, right::set_flags), F_SETFL,
                        O_NONBLOCK | ((flags & flag::append) != 0 ? O_APPEND : 0)));
    file.flags = flags;
}

void fd_fdstat_set_rights(const Call& call, Fd fd, std::uint64_t base, std::uint64_t inheriting) {
    File& file = call.file(fd);
    const Rights kept{base, inheriting};
    require(file.rights.include(kept), not_capable);
    file.rights = file.limit = kept;
}

void fd_filestat_get(const Call& call, Fd fd, Address out) {
    store_status(call, call.file(fd, right::status).host.get(), out);
}

void fd_filestat_set_size(const Call& call, Fd fd, std::int64_t size) {
    refuse_directory(call, fd);
    checked(::ftruncate(call.granted(fd, right::set_size), size));
}

void fd_filestat_set_times(const Call& call, Fd fd, std::uint64_t accessed, std::uint64_t modified,
                           std::uint32_t which) {
    set_times(call.granted(fd, right::set_times), accessed, modified, which);
}

const std::string& preopened_name(const Call& call, Fd fd) {
    require(call.file(fd).preopened_as.has_value(), EBADF);
    return *call.file(fd).preopened_as;
}

void fd_prestat_get(const Call& call, Fd fd, Address out) {
    call.store(out, std::array{0U, static_cast<std::uint32_t>(preopened_name(call, fd).size())});
}

void fd_prestat_dir_name(const Call& call, Fd fd, std::span<char> out) {
    require(out.size() >= preopened_name(call, fd).size(), ENAMETOOLONG);
    std::ranges::copy(preopened_name(call, fd), out.begin());
}

/// No socket is ever granted.
template <class... Params>
void socket_call(const Call& call, Fd fd, Params... /*arguments*/) {
    std::ignore = call.file(fd);
    throw Failure{ENOTSOCK};
}

}  // namespace

void store_status(const Call& call, int descriptor, Address out) {
    struct stat status{};
    checked(::fstat(descriptor, &status));
    const auto store_with = [&](auto... type_and_links) {
        call.store(
            out, std::to_array<std::uint64_t>({status.st_dev, status.st_ino, type_and_links...,
                                               static_cast<std::uint64_t>(status.st_size), nanoseconds(status.st_atim),
                                               nanoseconds(status.st_mtim), nanoseconds(status.st_ctim)}));
    };
    const auto type = static_cast<std::uint64_t>(file_type(status.st_mode));
    // The older count of links has 32 bits, and shares a word with the type.
    if (call.version == Version::unstable)
        store_with(type | std::min<std::uint64_t>(status.st_nlink, UINT32_MAX) << 32);
    else
        store_with(type, status.st_nlink);
}

void set_times(int descriptor, std::uint64_t accessed, std::uint64_t modified, std::uint32_t which) {
    // Each time has two bits: take the value, or take the present.
    const auto choose = [](std::uint64_t time, std::uint32_t bits) {
        require(bits < 3, EINVAL);
        return bits == 1 ? to_timespec(time) : timespec{0, bits == 2 ? UTIME_NOW : UTIME_OMIT};
    };
    const std::array times{choose(accessed, which & 3), choose(modified, which >> 2)};
    checked(::utimensat(descriptor, "", times.data(), AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW));
}

void define_descriptor_functions(Imports& imports) {
    define<fd_advise>(imports, "fd_advise");
    define<fd_allocate>(imports, "fd_allocate");
    define<fd_close>(imports, "fd_close");
    define<fd_datasync>(imports, "fd_datasync");
    define<fd_fdstat_get>(imports, "fd_fdstat_get");
    define<fd_fdstat_set_flags>(imports, "fd_fdstat_set_flags");
    define<fd_fdstat_set_rights>(imports, "fd_fdstat_set_rights");
    define<fd_filestat_get>(imports, "fd_filestat_get");
    define<fd_filestat_set_size>(imports, "fd_filestat_set_size");
    define<fd_filestat_set_times>(imports, "fd_filestat_set_times");
    define<fd_pread>(imports, "fd_pread");
    define<fd_prestat_dir_name>(imports, "fd_prestat_dir_name");
    define<fd_prestat_get>(imports, "fd_prestat_get");
    define<fd_pwrite>(imports, "fd_pwrite");
    define<fd_read>(imports, "fd_read");
    define<fd_renumber>(imports, "fd_renumber");
    define<fd_seek>(imports, "fd_seek");
    define<fd_sync>(imports, "fd_sync");
    define<fd_tell>(imports, "fd_tell");
    define<fd_write>(imports, "fd_write");
    using Word = std::uint32_t;
    define_in<socket_call<Word, Address>, Version::preview1>(imports, "sock_accept");
    define<socket_call<Address, Word, Word, Address, Address>>(imports, "sock_recv");
    define<socket_call<Address, Word, Word, Address>>(imports, "sock_send");
    define<socket_call<Word>>(imports, "sock_shutdown");
}

}  // namespace oribi::wasi
