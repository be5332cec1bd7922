#pragma once

#include "support/descriptor.hpp"

#include <filesystem>

namespace oribi {

/// Keeps other processes out of a folder, which it makes if need be, through a file `lock` that lasts as long as it
/// does. Where the file system has no locks it keeps nobody out. It throws `std::system_error`.
class FolderLock {
public:
    enum class Wait : std::uint8_t {
        never,
        briefly,  ///< For a process that was just killed to let go.
        forever,
    };

    FolderLock(const std::filesystem::path& folder, Wait wait);
    FolderLock(const FolderLock&) = delete;
    FolderLock& operator=(const FolderLock&) = delete;
    ~FolderLock();

    /// False if another process has kept it.
    explicit operator bool() const noexcept { return static_cast<bool>(file_); }

private:
    std::filesystem::path path_;
    Descriptor file_;
};

/// Waits until the names in a folder are on the disk. Throws `std::system_error`.
void sync_folder(const std::filesystem::path& folder);

}  // namespace oribi
