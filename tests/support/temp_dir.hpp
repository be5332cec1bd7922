#pragma once

#include "support/input_file.hpp"

#include <filesystem>
#include <span>
#include <string>

namespace oribi::test {

/// A new folder, removed with all that is in it.
class TempDir {
public:
    TempDir();
    TempDir(const TempDir&) = delete;
    TempDir& operator=(const TempDir&) = delete;
    ~TempDir();

    [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }
    [[nodiscard]] std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

    /// Makes or replaces a file, and returns its path.
    std::string write(std::string_view name, std::string_view content);
    std::string write(std::string_view name, std::span<const std::byte> content);

private:
    std::filesystem::path path_;
};

}  // namespace oribi::test
