#pragma once

// Reading files. Everything here throws `InputError`.

#include "support/descriptor.hpp"
#include "support/input_error.hpp"

#include <filesystem>
#include <span>
#include <vector>

namespace oribi {

inline constexpr std::uint64_t max_file_size = std::uint64_t{1} << 30;

/// A file that is open for reading only.
class InputFile {
public:
    /// Opens a regular file.
    explicit InputFile(std::filesystem::path path);
    /// Opens a file that may also be a pipe or a device. Those can only be read from start to end.
    [[nodiscard]] static InputFile or_pipe(std::filesystem::path path);
    /// Messages call it `name`.
    [[nodiscard]] static InputFile standard_input(std::filesystem::path name);

    [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }
    /// The size that the file had when it was opened. A pipe has 0.
    [[nodiscard]] std::uint64_t size() const noexcept { return size_; }

    /// Fills `out` from a regular file, or less of it at the file's end, and returns what was filled. Several threads
    /// may call this at once.
    std::span<const std::byte> read(std::uint64_t offset, std::span<std::byte> out) const;
    /// Fills `out` with the bytes that follow those of the last such call, or less of it at the file's end.
    std::span<const std::byte> read_next(std::span<std::byte> out);
    /// Appends what `read_next` has left to `content`. If that would pass `limit` it refuses `what`, and does so before
    /// reading unless the file is a pipe.
    void read_rest(std::vector<std::byte>& content, std::uint64_t limit, std::string_view what = "");

    [[noreturn]] void reject(std::string_view cause) const;

private:
    InputFile(std::filesystem::path path, const auto& open);

    std::filesystem::path path_;
    Descriptor descriptor_;
    std::uint64_t size_ = 0;
    bool is_regular_ = false;
};

/// All of a file or a pipe.
[[nodiscard]] std::vector<std::byte> read_file(const std::filesystem::path& file, std::uint64_t limit = max_file_size);

/// All of a file or a pipe, without a UTF-8 byte order mark.
[[nodiscard]] std::string read_text(const std::filesystem::path& file, std::uint64_t limit = max_file_size);

}  // namespace oribi
