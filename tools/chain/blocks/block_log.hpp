#pragma once

#include "tools/chain/blocks/log_file.hpp"
#include "tools/chain/blocks/log_folders.hpp"

namespace oribi::chain {

/// A place between two blocks.
struct LogPosition {
    std::uint32_t block = 0;              ///< The number of the next one.
    std::shared_ptr<const LogFile> file;  ///< Null until a reader has looked the block up.
    std::uint64_t offset = 0;
};

/// A block log in one file or split over many, of which only those in use are open. A running node may move the
/// files among its folders meanwhile; `last` stays what it was at the start. It throws `InputError`.
class BlockLog {
public:
    /// Takes a file, the folder that holds the files, or the data directory of a node.
    explicit BlockLog(const std::filesystem::path& path, const LogFolders& folders = {});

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
        /// Set for a file whose name gives no range. It is held open, since a node soon gives that name to another.
        std::shared_ptr<const LogFile> held;
    };

    struct Listing {
        std::vector<Part> parts;
        std::vector<std::filesystem::path> others;  ///< Files named like a part, which may be packed ones.
    };

    void look_in(const std::filesystem::path& folder, const LogFolders& named);
    [[nodiscard]] Listing list() const;
    /// The file that `pick` opens, from the first listing or, if files have moved, from a new one. It may be null.
    [[nodiscard]] std::shared_ptr<const LogFile> search(const auto& pick) const;

    std::filesystem::path path_;
    std::filesystem::path live_;                  ///< The file that a node appends to.
    std::vector<std::filesystem::path> folders_;  ///< In the order in which a node moves a file through them.
    Listing listing_;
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
    std::size_t weight_ = 0;  ///< The bytes that the batch holds so far.
};

}  // namespace oribi::chain
