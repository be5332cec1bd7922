#include "support/file_users.hpp"

#include "support/descriptor.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include <cerrno>
#include <csignal>

namespace oribi {
namespace {

Descriptor look_at(const std::filesystem::path& file) {
    return Descriptor{::open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
}

}  // namespace

// The kernel refuses a lease for reading while anybody writes, in whatever container. Closing the file ends the lease.
bool is_being_written(const std::filesystem::path& file) {
    const Descriptor opened = look_at(file);
    struct statfs system{};
    if (!opened || ::fstatfs(opened.get(), &system) != 0) return false;
    // These refuse a lease whenever their server has granted none.
    if (system.f_type == NFS_SUPER_MAGIC || system.f_type == CIFS_SUPER_MAGIC || system.f_type == SMB2_SUPER_MAGIC)
        return false;
    // A writer that comes during the lease would otherwise end this process with SIGIO.
    return ::fcntl(opened.get(), F_SETSIG, SIGURG) == 0 && ::fcntl(opened.get(), F_SETLEASE, F_RDLCK) != 0 &&
           errno == EAGAIN;
}

bool is_locked(const std::filesystem::path& file) {
    const Descriptor opened = look_at(file);
    struct flock wanted{.l_type = F_WRLCK, .l_whence = SEEK_SET};
    return opened && ::fcntl(opened.get(), F_OFD_GETLK, &wanted) == 0 && wanted.l_type != F_UNLCK;
}

}  // namespace oribi
