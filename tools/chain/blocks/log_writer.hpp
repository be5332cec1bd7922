#pragma once

#include "support/read_write_file.hpp"
#include "tools/chain/blocks/log_file.hpp"

#include <mutex>
#include <shared_mutex>

namespace oribi::chain {

/// Writes a block log in one file with its index, as nodeos reads them, and reads single blocks back. Failures throw
/// `std::system_error` with the file's name. One thread writes, and any may `find`.
class BlockLogWriter {
public:
    /// Starts a log with block 1 of a genesis. The file is replaced only once that is on the disk.
    [[nodiscard]] static BlockLogWriter create(const std::filesystem::path& file, const Genesis& genesis);
    /// Starts an empty log that follows a snapshot.
    [[nodiscard]] static BlockLogWriter create(const std::filesystem::path& file, std::uint32_t first,
                                               const Digest& chain_id);

    /// Goes on with a log that exists, after cutting off a torn last block and making the index fit. Throws
    /// `InputError`.
    explicit BlockLogWriter(const std::filesystem::path& file);

    [[nodiscard]] std::uint32_t first() const noexcept { return first_; }
    /// It is before the first if there is none.
    [[nodiscard]] std::uint32_t last() const noexcept { return last_; }

    [[nodiscard]] std::uint64_t size() const noexcept { return end_; }

    /// Hands the next block, serialised, to the kernel. If that fails, the log is as it was.
    void append(Bytes block);
    void drop_after(std::uint32_t block);
    /// Waits until the log is on the disk. The index need not be, since it can be made again.
    void sync() const;

    /// The serialised block, or nothing if the log does not have it.
    [[nodiscard]] Blob find(std::uint32_t block) const;

private:
    /// Where a block starts, or for the one after `last` where it would.
    [[nodiscard]] std::uint64_t start_of(std::uint32_t block) const;
    void rebuild_index(const LogFile& log);

    ReadWriteFile log_;
    ReadWriteFile index_;
    std::uint32_t first_ = 1;
    std::uint32_t last_ = 0;
    std::uint64_t end_ = 0;
    std::unique_ptr<std::shared_mutex> mutex_ = std::make_unique<std::shared_mutex>();
};

}  // namespace oribi::chain
