#include "compiler/service/cache_directory.hpp"

#include "compiler/service/wire.hpp"
#include "support/draft_file.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <memory>
#include <tuple>

namespace oribi::service {
namespace {

constexpr std::string_view hex_digits = "0123456789abcdef";
constexpr std::size_t key_digits = 2 * sizeof(sha::Digest);
constexpr std::string_view entry_suffix = ".code";

struct stat status_of(const Descriptor& file) {
    struct stat status{};
    check_call(::fstat(file.get(), &status));
    return status;
}

bool is_private(const struct stat& status) {
    return (status.st_uid == ::geteuid() || status.st_uid == 0) && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

bool starts_as_entry(std::string_view name) {
    return name.find_first_not_of(hex_digits) == key_digits && name.substr(key_digits).starts_with(entry_suffix);
}

/// Sets an entry's time from the clock, because the kernel's own stamps are too coarse to order entries by. A failure
/// is ignored: a read-only cache cannot be trimmed either.
void mark_used(int file) {
    timespec now[2]{{.tv_nsec = UTIME_OMIT}, {}};
    if (::clock_gettime(CLOCK_REALTIME, &now[1]) == 0) std::ignore = ::futimens(file, now);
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
    return Descriptor{::openat(directory_.get(), name.c_str(), flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)};
}

std::optional<std::vector<std::byte>> CacheDirectory::read(const sha::Digest& key, std::uint64_t max_size) const {
    const Descriptor file = open(name_of(key), O_RDONLY);
    if (!file && errno == ENOENT) return std::nullopt;
    if (!file) throw FormatError{std::generic_category().message(errno)};
    const struct stat status = status_of(file);
    if (!S_ISREG(status.st_mode)) throw FormatError{"it is not a file"};
    if (!is_private(status)) throw FormatError{"another user can write to it"};
    if (static_cast<std::uint64_t>(status.st_size) > max_size) throw FormatError{"it is larger than the cache"};
    mark_used(file.get());
    return read_start(file, status.st_size);
}

// Nothing is synced: after a power cut an entry may be damaged, which its checksum shows.
void CacheDirectory::write(const sha::Digest& key, Bytes content) const {
    DraftFile draft{directory_, name_of(key), S_IRUSR | S_IWUSR};
    draft.append(content);
    draft.flush();
    mark_used(draft.descriptor());
    draft.commit_unsynced();
}

void CacheDirectory::remove(const std::string& name) const {
    if (::unlinkat(directory_.get(), name.c_str(), 0) != 0 && errno != ENOENT) check_call(-1);
}

void CacheDirectory::trim(std::uint64_t space) const {
    remove_abandoned_drafts(directory_, starts_as_entry);
    Descriptor again{check_call(open(".", O_RDONLY | O_DIRECTORY).release())};
    const std::unique_ptr<DIR, int (*)(DIR*)> listing{::fdopendir(again.get()), ::closedir};
    check_call(listing ? again.release() : -1);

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
        if (const std::string_view name = item->d_name; starts_as_entry(name) && name.ends_with(entry_suffix)) {
            entries.push_back(
                {{status.st_mtim.tv_sec, status.st_mtim.tv_nsec}, space_for(status.st_size), item->d_name});
            total += entries.back().space;
        }
    }

    std::ranges::sort(entries, {}, &Entry::used);
    for (auto entry = entries.begin(); total > space; total -= entry++->space) remove(entry->name);
}

}  // namespace oribi::service
