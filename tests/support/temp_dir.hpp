#pragma once

#include "support/input_file.hpp"
#include "support/temporary_folder.hpp"

#include <filesystem>
#include <span>
#include <string>

namespace oribi::test {

/// A temporary folder that a test fills.
class TempDir : public TemporaryFolder {
public:
    [[nodiscard]] std::filesystem::path operator/(std::string_view name) const { return path() / name; }

    /// Makes or replaces a file, and returns its path.
    std::string write(std::string_view name, std::string_view content);
    std::string write(std::string_view name, std::span<const std::byte> content);
};

}  // namespace oribi::test
