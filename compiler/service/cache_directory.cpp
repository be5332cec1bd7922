#include "compiler/service/cache_directory.hpp"

#include "compiler/service/wire.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <tuple>

namespace oribi::service {
namespace {

constexpr std::string_view hex_digits = "0123456789abcdef";
constexpr std::size_t key_digits = 2 * sizeof(sha::Digest);
constexpr std::string_view entry_suffix = ".code";
constexpr std::string_view draft_suffix = ".draft";

struct stat status_of(const Descriptor& file) {
    struct stat status{};
    check_call(::fstat(file.get(), &status));
    return status;
}

bool is_private(const struct stat& status) {
    return (status.st_uid == ::geteuid() || status.st_uid == 0) && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

bool has_name(std::string_view name, std::string_view suffix) {
    return name.find_first_not_of(hex_digits) == key_digits && name.ends_with(suffix);
}

/// The kernel's own stamps are too coarse to order entries by. A cache that is read-only cannot be trimmed either.
void mark_used(const Descriptor& file) {
    timespec now[2]{{.tv_nsec = UTIME_OMIT}, {}};
    if (::clock_gettime(CLOCK_REALTIME, &now[1]) == 0) std::ignore = ::futimens(file.get(), now);
}

Descriptor open_directory(const std::filesystem::path& path) {
    constexpr int flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;
    if (Descriptor found{::open(path.c_str(), flags)}) return found;
    std::filesystem::path made;
    for (const std::filesystem::path& part : path) {
        made /= part;
        if (::mkdir(made.c_str(), S_IRWXU) != 0 && errno != EEXIST) check_call(-1);
    }
    return Descriptor{check_call(::open(path.c_str(), flags))};
}

}  // namespace

std::vector<std::byte> read_start(const Descriptor& file, std::size_t size) {
    std::vector<std::byte> content(size);
    for (std::size_t done = 0; done < size;) {
        const ssize_t count = check_call(TEMP_FAILURE_RETRY(::pread(file.get(), &content[done], size - done, done)));
        if (count == 0) size = done;
        done += count;
    }
    content.resize(size);
    return content;
}

CacheDirectory::CacheDirectory(const std::filesystem::path& path) : directory_{open_directory(path)} {
    if (!is_private(status_of(directory_))) throw std::runtime_error{"another user can write to it"};
}

std::string CacheDirectory::name_of(const sha::Digest& key) {
    std::string name;
    for (const std::byte byte : key)
        name += {hex_digits[static_cast<int>(byte) >> 4], hex_digits[static_cast<int>(byte) & 15]};
    return name.append(entry_suffix);
}

std::uint64_t CacheDirectory::space_for(std::uint64_t size) noexcept {
    constexpr std::uint64_t block = 4096;
    return (size / block + 1) * block;
}

Descriptor CacheDirectory::open(const std::string& name, int flags) const {
    // Neither a link nor a pipe in an entry's place may lead elsewhere or block.
    return Descriptor{
        ::openat(directory_.get(), name.c_str(), flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, S_IRUSR | S_IWUSR)};
}

std::optional<std::vector<std::byte>> CacheDirectory::read(const sha::Digest& key, std::uint64_t max_size) const {
    const Descriptor file = open(name_of(key), O_RDONLY);
    if (!file && errno == ENOENT) return std::nullopt;
    if (!file) throw FormatError{std::generic_category().message(errno)};
    const struct stat status = status_of(file);
    if (!S_ISREG(status.st_mode)) throw FormatError{"it is not a file"};
    if (!is_private(status)) throw FormatError{"another user can write to it"};
    if (static_cast<std::uint64_t>(status.st_size) > max_size) throw FormatError{"it is larger than the cache"};
    mark_used(file);
    return read_start(file, status.st_size);
}

// Nothing is synced: after a power cut an entry may be damaged, which its checksum shows.
void CacheDirectory::write(const sha::Digest& key, Bytes content) const {
    // Processes in containers can share a directory and a process id.
    const std::string name = name_of(key);
    const std::string draft = name + '.' + std::to_string(::gettid()) + '.' +
                              std::to_string(std::chrono::steady_clock::now().time_since_epoch().count()) +
                              std::string{draft_suffix};
    const Descriptor file{check_call(open(draft, O_WRONLY | O_CREAT | O_EXCL).release())};
    try {
        // The lock tells `trim` that the writer lives. Without it the draft may be removed, which only loses time.
        std::ignore = ::flock(file.get(), LOCK_EX | LOCK_NB);
        while (!content.empty())
            content =
                content.subspan(check_call(TEMP_FAILURE_RETRY(::write(file.get(), content.data(), content.size()))));
        mark_used(file);
        if (::renameat(directory_.get(), draft.c_str(), directory_.get(), name.c_str()) != 0 && errno != ENOENT)
            check_call(-1);
    } catch (...) {
        ::unlinkat(directory_.get(), draft.c_str(), 0);
        throw;
    }
}

void CacheDirectory::trim(std::uint64_t space) const {
    Descriptor again{check_call(open(".", O_RDONLY | O_DIRECTORY).release())};
    const std::unique_ptr<DIR, int (*)(DIR*)> listing{::fdopendir(again.get()), ::closedir};
    check_call(listing ? again.release() : -1);
    const auto remove = [&](const std::string& name) {
        if (::unlinkat(directory_.get(), name.c_str(), 0) != 0 && errno != ENOENT) check_call(-1);
    };

    struct Entry {
        std::pair<time_t, long> used;
        std::uint64_t space;
        std::string name;
    };
    std::vector<Entry> entries;
    std::uint64_t total = 0;
    while (const dirent* const item = ::readdir(listing.get())) {
        struct stat status{};
        if (::fstatat(directory_.get(), item->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode))
            continue;
        if (has_name(item->d_name, entry_suffix)) {
            entries.push_back(
                {{status.st_mtim.tv_sec, status.st_mtim.tv_nsec}, space_for(status.st_size), item->d_name});
            total += entries.back().space;
        } else if (has_name(item->d_name, draft_suffix)) {
            const Descriptor draft = open(item->d_name, O_RDONLY);
            if (draft && (::flock(draft.get(), LOCK_SH | LOCK_NB) == 0 || errno != EWOULDBLOCK)) remove(item->d_name);
        }
    }

    std::ranges::sort(entries, {}, &Entry::used);
    for (auto entry = entries.begin(); total > space; total -= entry++->space) remove(entry->name);
}

}  // namespace oribi::service
