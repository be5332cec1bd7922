#pragma once

#include "tools/chain/blocks/log_writer.hpp"

namespace oribi::devnode {

/// The blocks of a development chain, and the transactions of its open block. It throws `InputError` and
/// `std::system_error`.
class BlockStore {
public:
    /// A store in `folder` survives a crash. Without one, the log has no name any more and goes with the process.
    BlockStore(chain::BlockLogWriter log, const std::optional<std::filesystem::path>& folder);

    [[nodiscard]] std::uint32_t first() const noexcept { return log_.first(); }
    [[nodiscard]] std::uint32_t last() const noexcept { return log_.last(); }
    /// Empty if there is no such block. Any thread may call it.
    [[nodiscard]] antelope::Blob find(std::uint32_t block) const { return log_.find(block); }

    /// Puts transactions of the open block on the disk, after those that it was given before. If this throws, they are
    /// not there.
    void add_to_open_block(const chain::Block& open, chain::Receipts receipts);
    /// Adds a sealed block, which takes the place of the open one.
    void append(const chain::Block& block, chain::Receipts receipts);
    /// Waits until all blocks are on the disk.
    void sync();
    void drop_after(std::uint32_t block);

    [[nodiscard]] static std::filesystem::path log_in(const std::filesystem::path& folder) {
        return folder / "blocks" / "blocks.log";
    }
    [[nodiscard]] static std::filesystem::path open_block_in(const std::filesystem::path& folder) {
        return folder / "open-block.bin";
    }

    /// What `add_to_open_block` left in a folder, as a block for each call. A last call that did not finish is left
    /// out.
    [[nodiscard]] static std::unique_ptr<chain::BlockBatch> read_open_block(const std::filesystem::path& folder);

private:
    void clear_open_block();

    chain::BlockLogWriter log_;
    std::optional<ReadWriteFile> open_block_;
    std::uint64_t open_size_;
    bool is_synced_ = true;
};

}  // namespace oribi::devnode
