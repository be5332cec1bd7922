#pragma once

#include "support/descriptor.hpp"

#include <filesystem>
#include <span>

namespace oribi {

/// A file that is read and written at any offset, with no buffer, so that a failed write leaves nothing behind in the
/// process. It is created if need be. It throws `std::system_error` with its name.
class ReadWriteFile {
public:
    explicit ReadWriteFile(std::filesystem::path path);

    [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }

    /// Fills all of `out`.
    void read(std::uint64_t offset, std::span<std::byte> out) const;
    void write(std::uint64_t offset, std::span<const std::byte> bytes);
    void resize(std::uint64_t size);
    /// Waits until the content is on the disk.
    void sync() const;

private:
    void check(bool succeeded) const;

    std::filesystem::path path_;
    Descriptor file_;
};

}  // namespace oribi
