#pragma once

#include "support/descriptor.hpp"

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string_view>

namespace oribi {

struct CloseFile {
    // Whoever cares about the outcome has flushed.
    void operator()(std::FILE* file) const noexcept { (void)std::fclose(file); }
};
using FileHandle = std::unique_ptr<std::FILE, CloseFile>;

/// A file that is written from start to end. It throws `std::system_error` with its name.
class OutputFile {
public:
    /// It starts empty, or with the first `kept` bytes that it had.
    explicit OutputFile(std::filesystem::path path, std::uint64_t kept = 0);

    [[nodiscard]] static OutputFile standard_output();

    /// Makes it a sink for `pack`.
    void append(const void* data, std::size_t size);
    void append(std::string_view text) { append(text.data(), text.size()); }
    void append(std::span<const std::byte> bytes) { append(bytes.data(), bytes.size()); }
    void overwrite(std::uint64_t offset, std::span<const std::byte> bytes);
    void flush();
    /// Waits until the content is on the disk.
    void sync();

    [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }
    [[nodiscard]] std::uint64_t size() const noexcept { return size_; }
    [[nodiscard]] int descriptor() const noexcept { return ::fileno(file_.get()); }

protected:
    /// Takes over an empty file, which messages call `path`.
    OutputFile(std::filesystem::path path, Descriptor file);

    void check(bool succeeded) const;

private:
    std::filesystem::path path_;
    FileHandle file_;
    std::uint64_t size_ = 0;
};

}  // namespace oribi
