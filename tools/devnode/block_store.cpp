// The file of the open block is a run of records: a version, a block that holds some of the open block's transactions,
// and the SHA-256 of that block.

#include "tools/devnode/block_store.hpp"

#include "support/folder_lock.hpp"

namespace oribi::devnode {
namespace {

using namespace chain;

constexpr std::uint8_t open_block_version = 1;

}  // namespace

BlockStore::BlockStore(BlockLogWriter log, const std::optional<std::filesystem::path>& folder)
    : log_{std::move(log)}, open_size_{0} {
    if (!folder) return;
    open_size_ = file_size(open_block_.emplace(open_block_in(*folder)).path());
    sync_folder(*folder);
}

void BlockStore::add_to_open_block(const Block& open, Receipts receipts) {
    if (!open_block_) return;
    // The blocks before the open one must be there for it to follow them.
    sync();
    const Blob block = block_bytes(open, receipts);
    const Blob record = to_bytes(open_block_version, Verbatim{block}, sha256(block));
    try {
        open_block_->write(open_size_, record);
        open_block_->sync();
    } catch (const std::system_error&) {
        open_block_->resize(open_size_);
        throw;
    }
    open_size_ += record.size();
}

void BlockStore::append(const Block& block, Receipts receipts) {
    log_.append(block_bytes(block, receipts));
    is_synced_ = false;
    if (open_size_ == 0) return;
    try {
        sync();
        clear_open_block();
    } catch (const std::system_error&) {
        log_.drop_after(block.header.number() - 1);
        throw;
    }
}

void BlockStore::sync() {
    if (open_block_ && !is_synced_) log_.sync();
    is_synced_ = true;
}

void BlockStore::drop_after(std::uint32_t block) {
    // Records that a crash brought back could follow the shorter log.
    clear_open_block();
    if (open_block_) open_block_->sync();
    log_.drop_after(block);
    is_synced_ = false;
    sync();
}

void BlockStore::clear_open_block() {
    if (open_block_) open_block_->resize(0);
    open_size_ = 0;
}

std::unique_ptr<BlockBatch> BlockStore::read_open_block(const std::filesystem::path& folder) {
    auto batch = std::make_unique<BlockBatch>();
    const std::filesystem::path file = open_block_in(folder);
    if (exists(file)) batch->bytes = read_file(file);
    try {
        for (Reader in{batch->bytes}; !in.rest().empty();) {
            const auto version = unpacked<std::uint8_t>(in);
            if (version > open_block_version && batch->blocks.empty())
                throw InputError{file.string() + ": it is of a later release, or damaged"};
            const std::byte* const start = in.position();
            Block block = BlockDecoder::split(in, *batch);
            if (const Digest hash = sha256(in.since(start)); unpacked<Digest>(in) != hash) break;
            batch->blocks.push_back(std::move(block));
        }
    } catch (const Error&) {
        return batch;
    }
    return batch;
}

}  // namespace oribi::devnode
