// Reading a directory.
#include "executor/wasi/host.hpp"

#include <dirent.h>

#include <algorithm>

namespace oribi::wasi {
namespace {

/// The entries from one of the kernel's positions on.
class Entries {
public:
    Entries(const Call& call, int directory, std::int64_t position) : call_{call}, directory_{directory} {
        checked(::lseek(directory, position, SEEK_SET));
    }

    /// Null at the end. Valid until the next call.
    [[nodiscard]] const dirent64* next() {
        if (offset_ == size_) {
            call_.caller.poll();
            size_ = checked(::getdents64(directory_, batch_.data(), sizeof batch_));
            offset_ = 0;
            if (size_ == 0) return nullptr;
        }
        const auto* item = reinterpret_cast<const dirent64*>(reinterpret_cast<const char*>(batch_.data()) + offset_);
        offset_ += item->d_reclen;
        return item;
    }

private:
    const Call& call_;
    int directory_;
    std::array<dirent64, 16> batch_{};
    ssize_t size_ = 0, offset_ = 0;
};

/// The kernel's position for a cookie. One that is not remembered is a count from the start, and may be past the end.
std::optional<std::int64_t> find(const Call& call, int directory, Cookies& cookies, std::uint64_t cookie) {
    if (const auto known = cookies.position(cookie)) return known;
    std::int64_t position = 0;
    Entries entries{call, directory, position};
    for (std::uint64_t count = 0; count < cookie; ++count) {
        const dirent64* const item = entries.next();
        if (item == nullptr) return std::nullopt;
        position = item->d_off;
    }
    cookies.restart(cookie, position);
    return position;
}

/// Fills `room`, cutting the last entry short if need be.
void fd_readdir(const Call& call, Fd fd, std::span<std::byte> room, std::uint64_t cookie, Address out) {
    struct Entry {
        std::uint64_t next;
        std::uint64_t inode;
        std::uint32_t name_length;
        std::uint32_t type;
    };
    const int directory = call.granted(fd, right::readdir);
    File& file = call.file(fd);
    require(file.type == FileType::directory, ENOTDIR);
    Cookies& cookies = file.cookies ? *file.cookies : file.cookies.emplace();
    const auto position = find(call, directory, cookies, cookie);
    if (!position) return call.store(out, 0U);

    std::uint32_t used = 0;
    const auto append = [&](Bytes bytes) {
        bytes = bytes.first(std::min(bytes.size(), room.size() - used));
        std::ranges::copy(bytes, room.begin() + used);
        used += bytes.size();
    };
    for (Entries entries{call, directory, *position}; used < room.size();) {
        const dirent64* const item = entries.next();
        if (item == nullptr) break;
        cookie = cookies.after(cookie, item->d_off);
        require(cookie <= INT32_MAX, EOVERFLOW);
        const std::string_view name = item->d_name;
        const Entry entry{cookie, item->d_ino, static_cast<std::uint32_t>(name.size()),
                          static_cast<std::uint32_t>(file_type(DTTOIF(item->d_type)))};
        append(std::as_bytes(std::span{&entry, 1}));
        append(std::as_bytes(std::span{name}));
    }
    call.store(out, used);
}

}  // namespace

void define_listing_functions(Imports& imports) { define<fd_readdir>(imports, "fd_readdir"); }

}  // namespace oribi::wasi
