#pragma once

#include "tools/chain/blocks/log_file.hpp"

namespace oribi::chain {

/// A place between two blocks.
struct LogPosition {
    std::uint32_t block = 0;              ///< The number of the next one.
    std::shared_ptr<const LogFile> file;  ///< Null until a reader has looked the block up.
    std::uint64_t offset = 0;
};

/// A block log in one file or split over many, of which only those in use are open. It throws `InputError`.
class BlockLog {
public:
    /// Takes a file, the folder that holds the files, or the data directory of a node.
    explicit BlockLog(const std::filesystem::path& path);

    [[nodiscard]] const LogFile& oldest() const noexcept { return *oldest_; }
    [[nodiscard]] const LogFile& newest() const noexcept { return *newest_; }
    [[nodiscard]] std::uint32_t first() const noexcept { return oldest_->first(); }
    [[nodiscard]] std::uint32_t last() const noexcept { return newest_->last(); }

    /// Whether this is one of its files or their indexes.
    [[nodiscard]] bool uses(const std::filesystem::path& file) const;

    /// Finds a block from `first` to `last`.
    [[nodiscard]] LogPosition locate(std::uint32_t block) const;
    [[nodiscard]] Header header_of(std::uint32_t block) const;

    [[noreturn]] void reject(std::string_view cause) const;
    /// For blocks that it lacks. The message also names a packed file that may hold them.
    [[noreturn]] void reject_missing(std::string_view cause) const;

private:
    struct Part {
        std::filesystem::path file;
        std::uint32_t first = 0;
        std::uint32_t last = 0;
    };

    void find_parts(const std::filesystem::path& folder);
    void add_unnumbered(const std::filesystem::path& file);

    std::filesystem::path path_;
    std::vector<Part> parts_;
    std::filesystem::path packed_;
    std::shared_ptr<const LogFile> oldest_;
    std::shared_ptr<const LogFile> newest_;
};

/// Reads a log forwards, a batch at a time. It holds no more of the log than that.
class BlockReader {
public:
    BlockReader(const BlockLog& log, std::uint32_t first) : position{first}, log_{log} {}

    /// Refills `batch` with some of the blocks up to `last`, and leaves it empty when there are no more. A bad block
    /// throws `InputError` or `Divergence` when it would be the first of a batch, so all before it are delivered.
    void read(BlockBatch& batch, std::uint32_t last);

    LogPosition position;

private:
    /// False if the bytes end before the block does.
    bool read_block(Reader& in, BlockBatch& batch);
    [[noreturn]] void reject(std::string_view cause) const;

    const BlockLog& log_;
    BlockDecoder decoder_;
    std::size_t weight_ = 0;  ///< Of the batch, in bytes.
};

}  // namespace oribi::chain
