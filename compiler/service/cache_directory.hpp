#pragma once

#include "support/descriptor.hpp"
#include "support/sha256.hpp"

#include <filesystem>
#include <optional>
#include <vector>

namespace oribi::service {

/// The files of a code cache. It takes no lock: a file appears whole or not at all, and may vanish at any time. It
/// leaves alone files whose names are not its own. Every function may throw `std::runtime_error`.
class CacheDirectory {
public:
    /// Creates the directory if need be. Its files hold code that will run, so a directory that another user can write
    /// to is refused.
    explicit CacheDirectory(const std::filesystem::path& path);

    [[nodiscard]] static std::string name_of(const sha::Digest& key);
    /// Returns the disk space that a file of this size takes.
    [[nodiscard]] static std::uint64_t space_for(std::uint64_t size) noexcept;

    /// Reads an entry and marks it as recently used. Throws `FormatError` for a file that cannot be trusted.
    [[nodiscard]] std::optional<std::vector<std::byte>> read(const sha::Digest& key, std::uint64_t max_size) const;
    void write(const sha::Digest& key, Bytes content) const;
    /// Removes a file. It is no error if the file is already gone.
    void remove(const std::string& name) const;

    /// Removes what dead writers left, and the least recently used entries until the rest fit in `space`.
    void trim(std::uint64_t space) const;

private:
    [[nodiscard]] Descriptor open(const std::string& name, int flags) const;

    Descriptor directory_;
};

/// The first `size` bytes of a file, or all that it has.
[[nodiscard]] std::vector<std::byte> read_start(const Descriptor& file, std::size_t size);

}  // namespace oribi::service
