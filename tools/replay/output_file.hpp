#pragma once

#include <oribi/types.hpp>

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string_view>

namespace oribi::replay {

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

    /// Makes it a sink for `pack`.
    void append(const void* data, std::size_t size);
    void append(std::string_view text) { append(text.data(), text.size()); }
    void overwrite(std::uint64_t offset, Bytes bytes);
    void flush();
    /// Waits until the content is on the disk.
    void sync();

    [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }
    [[nodiscard]] std::uint64_t size() const noexcept { return size_; }

private:
    void check(bool succeeded) const;

    std::filesystem::path path_;
    FileHandle file_;
    std::uint64_t size_;
};

/// A file that takes its real name only once it is whole and on the disk. Otherwise it is removed.
class DraftFile : public OutputFile {
public:
    static constexpr std::string_view suffix = ".draft";

    /// It is made beside `place`, which need not exist.
    explicit DraftFile(const std::filesystem::path& place);
    DraftFile(const DraftFile&) = delete;
    DraftFile& operator=(const DraftFile&) = delete;
    ~DraftFile();

    void commit(const std::filesystem::path& name);
};

}  // namespace oribi::replay
