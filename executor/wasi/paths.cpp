// The functions on paths. The kernel resolves each beneath its directory, so no `..`, link or concurrent rename leads
// out. A guest's path reaches no other system call, except as a last component that the call does not follow.
#include "executor/wasi/host.hpp"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/syscall.h>

#include <algorithm>
#include <climits>
#include <cstdio>

namespace oribi::wasi {
namespace {

using Path = std::span<const char>;

constexpr std::uint32_t follow_links = 1;

std::string relative(Path path) {
    require(path.size() < PATH_MAX, ENAMETOOLONG);
    std::string text{path.begin(), path.end()};
    require(text.find('\0') == std::string::npos, EINVAL);
    require(!text.starts_with('/'), not_capable);
    return text;
}

Descriptor open_beneath(int root, Path path, std::uint64_t flags) {
    const std::string text = relative(path);
    const open_how how{flags | O_CLOEXEC, (flags & O_CREAT) != 0 ? 0666U : 0, RESOLVE_BENEATH | RESOLVE_NO_MAGICLINKS};
    // EAGAIN says that a rename raced with a `..`.
    for (int tries = 0;; ++tries) {
        if (Descriptor file{static_cast<int>(::syscall(SYS_openat2, root, text.c_str(), &how, sizeof how))})
            return file;
        require(errno == EAGAIN && tries < 16, errno == EXDEV ? not_capable : errno);
    }
}

/// A handle that names a file without opening it.
Descriptor locate(int root, std::uint32_t lookup, Path path) {
    return open_beneath(root, path, O_PATH | ((lookup & follow_links) != 0 ? 0 : O_NOFOLLOW));
}

/// A name in a directory, for the calls that add or remove one.
struct Place {
    Place(int root, Path path) : name{relative(path)} {
        const std::size_t length = name.rfind('/', name.find_last_not_of('/')) + 1;
        parent = open_beneath(root, length == 0 ? Path{".", 1} : path.first(length), O_PATH | O_DIRECTORY);
        name.erase(0, length);
    }

    std::string name;  ///< With any slashes that follow it.
    Descriptor parent;
};

void path_open(const Call& call, Fd directory, std::uint32_t lookup, Path path, std::uint32_t how, std::uint64_t rights,
               std::uint64_t inheriting, std::uint32_t flags, Address out) {
    constexpr std::uint32_t create = 1, only_directory = 2, exclusive = 4, truncate = 8;
    const auto when = [](std::uint64_t bits, auto value) { return bits != 0 ? value : 0; };
    const Rights limit = call.file(directory).limit;
    // The right to sync covers that of the data alone.
    const std::uint64_t data_right = (limit.base & right::sync) != 0 ? right::sync : right::datasync;
    const int root = call.granted(
        directory, right::open | when(how & create, right::create_file) | when(how & truncate, right::path_set_size) |
                       when(flags & flag::dsync, data_right) | when(flags & (flag::rsync | flag::sync), right::sync));
    const Rights inherited{limit.inheriting, limit.inheriting}, wanted{rights & right::all, inheriting & right::all};
    require(inherited.include(wanted), not_capable);

    const bool writes = (rights & right::write) != 0;
    // Opening a pipe must not block, and transfers wait by themselves.
    const int mode = O_NONBLOCK | O_NOCTTY |
                     (!writes                       ? O_RDONLY
                      : (rights & right::read) != 0 ? O_RDWR
                                                    : O_WRONLY) |
                     when(~lookup & follow_links, O_NOFOLLOW) | when(how & create, O_CREAT) |
                     when(how & only_directory, O_DIRECTORY) | when(how & exclusive, O_EXCL) |
                     when(how & truncate, O_TRUNC) | when(flags & flag::append, O_APPEND) |
                     when(flags & flag::dsync, O_DSYNC) | when(flags & (flag::rsync | flag::sync), O_SYNC);

    std::vector<File>& files = call.process.files;
    const Fd fd = std::ranges::find_if(files, [](const File& file) { return !file.host; }) - files.begin();
    require(fd < call.process.options.max_open_files, EMFILE);
    std::ignore = call.caller.read(out, sizeof fd);

    Descriptor opened = open_beneath(root, path, mode);
    struct stat status{};
    checked(::fstat(opened.get(), &status));
    if (fd == files.size()) files.emplace_back();
    files[fd] = {.host = std::move(opened),
                 .type = file_type(status.st_mode),
                 .rights = wanted.applicable(S_ISDIR(status.st_mode)),
                 .limit = inherited,
                 .flags = static_cast<std::uint16_t>(flags),
                 .granted = true};
    call.store(out, fd);
}

void path_filestat_get(const Call& call, Fd directory, std::uint32_t lookup, Path path, Address out) {
    store_status(call, locate(call.granted(directory, right::path_status), lookup, path).get(), out);
}

void path_filestat_set_times(const Call& call, Fd directory, std::uint32_t lookup, Path path, std::uint64_t accessed,
                             std::uint64_t modified, std::uint32_t which) {
    set_times(locate(call.granted(directory, right::path_set_times), lookup, path).get(), accessed, modified, which);
}

void path_readlink(const Call& call, Fd directory, Path path, std::span<char> room, Address out) {
    const Descriptor link = locate(call.granted(directory, right::readlink), 0, path);
    const ssize_t size = ::readlinkat(link.get(), "", room.data(), std::min<std::size_t>(room.size(), PATH_MAX));
    require(size >= 0, errno == ENOENT ? EINVAL : errno);  // It exists, but is no link.
    call.store<std::uint32_t>(out, size);
}

void path_create_directory(const Call& call, Fd directory, Path path) {
    const Place place{call.granted(directory, right::create_directory), path};
    checked(::mkdirat(place.parent.get(), place.name.c_str(), 0777));
}

template <int flags, std::uint64_t needed>
void remove(const Call& call, Fd directory, Path path) {
    const Place place{call.granted(directory, needed), path};
    checked(::unlinkat(place.parent.get(), place.name.c_str(), flags));
}

void path_rename(const Call& call, Fd old_directory, Path old_path, Fd new_directory, Path new_path) {
    const Place from{call.granted(old_directory, right::rename_source), old_path};
    const Place to{call.granted(new_directory, right::rename_target), new_path};
    checked(::renameat(from.parent.get(), from.name.c_str(), to.parent.get(), to.name.c_str()));
}

void path_link(const Call& call, Fd old_directory, std::uint32_t lookup, Path old_path, Fd new_directory,
               Path new_path) {
    const Place from{call.granted(old_directory, right::link_source), old_path};
    const Place to{call.granted(new_directory, right::link_target), new_path};
    // `linkat` would follow each of these without regard to the directory.
    require((lookup & follow_links) == 0, EINVAL);
    require(from.name != ".." && !from.name.ends_with('/'), EPERM);
    checked(::linkat(from.parent.get(), from.name.c_str(), to.parent.get(), to.name.c_str(), 0));
}

void path_symlink(const Call& call, Path target, Fd directory, Path path) {
    const Place place{call.granted(directory, right::symlink), path};
    checked(::symlinkat(relative(target).c_str(), place.parent.get(), place.name.c_str()));
}

}  // namespace

void define_path_functions(Imports& imports) {
    define<remove<AT_REMOVEDIR, right::remove_directory>>(imports, "path_remove_directory");
    define<remove<0, right::unlink>>(imports, "path_unlink_file");
    define<path_create_directory>(imports, "path_create_directory");
    define<path_filestat_get>(imports, "path_filestat_get");
    define<path_filestat_set_times>(imports, "path_filestat_set_times");
    define<path_link>(imports, "path_link");
    define<path_open>(imports, "path_open");
    define<path_readlink>(imports, "path_readlink");
    define<path_rename>(imports, "path_rename");
    define<path_symlink>(imports, "path_symlink");
}

}  // namespace oribi::wasi
