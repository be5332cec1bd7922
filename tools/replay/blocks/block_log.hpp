#pragma once

#include "tools/replay/blocks/block.hpp"
#include "tools/replay/input_file.hpp"
#include "tools/replay/state/genesis.hpp"

namespace oribi::replay {

/// A place between two blocks.
struct LogPosition {
    std::uint64_t offset = 0;
    std::uint32_t block = 0;  ///< The number of the next one.
};

/// A blocks.log file. It throws `InputError`.
class BlockLog {
public:
    /// Takes the file or the directory that holds it.
    explicit BlockLog(const std::filesystem::path& path);

    [[nodiscard]] const InputFile& file() const noexcept { return file_; }
    [[nodiscard]] const std::optional<Genesis>& genesis() const noexcept { return genesis_; }
    [[nodiscard]] LogPosition start() const noexcept { return start_; }

private:
    void read_preamble(Reader& in);

    InputFile file_;
    std::optional<Genesis> genesis_;
    Digest chain_id_{};
    LogPosition start_;
};

/// Reads a log forwards, a batch at a time. It holds no more of the log than that.
class BlockReader {
public:
    BlockReader(const BlockLog& log, LogPosition position) : position{position}, log_{log} {}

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

}  // namespace oribi::replay
