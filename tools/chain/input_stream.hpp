#pragma once

#include "tools/chain/types.hpp"

#include <filesystem>

namespace oribi::chain {

/// A source for `unpack` that reads a file or a pipe once. It inflates gzip, bzip2, xz and zstd, and opens a tar
/// archive, all by their content. Bad content throws `Error`, and a failing file `InputError`.
class InputStream {
public:
    /// Compressed or sparse input may grow to this allowance plus `max_ratio` times its size. Real snapshots stay under
    /// 20 times.
    static constexpr std::uint64_t allowance = 64 * 1024 * 1024;
    static constexpr std::uint64_t max_ratio = 200;

    /// From an archive, the stream reads the one file that starts with `magic`.
    InputStream(const std::filesystem::path& path, std::uint32_t magic);
    ~InputStream();

    void read(void* out, std::size_t size) {
        if (size > unread_.size()) [[unlikely]]
            return read_across(static_cast<std::byte*>(out), size);
        std::memcpy(out, unread_.data(), size);
        unread_ = unread_.subspan(size);
    }

    void skip(std::uint64_t size);
    /// Reaching the end makes compressed input prove its checksum.
    [[nodiscard]] bool at_end() { return unread_.empty() && !refill(); }
    /// In the inflated bytes.
    [[nodiscard]] std::uint64_t offset() const noexcept { return produced_ - unread_.size(); }
    /// How much of the file has been read, from 0 to 1. A pipe stays at 0.
    [[nodiscard]] double part_read() const noexcept;

private:
    class Layers;

    bool refill();
    Bytes take_some(std::uint64_t most);
    void read_across(std::byte* out, std::size_t size);

    std::unique_ptr<Layers> layers_;
    Bytes unread_;
    std::uint64_t produced_ = 0;
};

/// Such as `compressed with zstd`, if `InputStream` would unpack the file.
[[nodiscard]] std::optional<std::string> packing_of(const std::filesystem::path& file);

}  // namespace oribi::chain
