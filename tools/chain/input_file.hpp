#pragma once

#include "support/descriptor.hpp"
#include "tools/chain/types.hpp"

#include <filesystem>

namespace oribi::chain {

/// A regular file, open for reading only. Any thread may read it. It throws `InputError`.
class InputFile {
public:
    explicit InputFile(std::filesystem::path path);

    [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }
    /// As it was when the file was opened.
    [[nodiscard]] std::uint64_t size() const noexcept { return size_; }

    /// Fills `out`, or less of it at the end of the file, and returns what was filled.
    Bytes read(std::uint64_t offset, std::span<std::byte> out) const;
    /// The whole file.
    [[nodiscard]] std::string text() const;

    [[noreturn]] void reject(std::string_view cause) const;

private:
    std::filesystem::path path_;
    Descriptor descriptor_;
    std::uint64_t size_ = 0;
};

}  // namespace oribi::chain
