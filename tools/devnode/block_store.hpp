#pragma once

#include "support/folder_lock.hpp"
#include "support/output_file.hpp"
#include "tools/chain/blocks/block_log.hpp"

#include <functional>

namespace oribi::node {

/// The blocks of a local chain, in memory and, given a folder, in a block log there. It throws `InputError` and
/// `std::system_error`.
class BlockStore {
public:
    using Receipts = std::span<const chain::TransactionReceipt>;

    /// The log starts at block `first`, and `origin` is its genesis or else its chain id, serialised.
    BlockStore(std::uint32_t first, Bytes origin);

    /// Takes the blocks that the folder has, and shows each to `apply`. From then on it writes there.
    void open(const std::filesystem::path& folder, const std::function<void(const chain::Block&, Receipts)>& apply);

    /// When it returns, the block is with the kernel. If it throws, the block is in neither place.
    void append(const chain::Block& block, Receipts receipts);
    void drop_after(std::uint32_t block);

    [[nodiscard]] std::uint32_t first() const noexcept { return first_; }
    [[nodiscard]] std::uint32_t last() const noexcept {
        return first_ + static_cast<std::uint32_t>(starts_.size()) - 1;
    }
    /// Empty if there is no such block. The view lasts until the next change.
    [[nodiscard]] Bytes find(std::uint32_t block) const noexcept;

    /// The log of a data directory.
    [[nodiscard]] static std::filesystem::path log_in(const std::filesystem::path& folder) {
        return folder / "blocks" / "blocks.log";
    }

private:
    /// Makes both files equal to what is in memory, of which the log has the first `kept` bytes.
    void rewrite(std::uint64_t kept);

    std::uint32_t first_;
    antelope::Writer log_;
    std::vector<std::uint64_t> starts_;
    std::filesystem::path path_;
    std::optional<FolderLock> lock_;
    std::optional<OutputFile> log_file_;
    std::optional<OutputFile> index_file_;
};

}  // namespace oribi::node
