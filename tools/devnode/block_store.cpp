#include "tools/devnode/block_store.hpp"

#include "support/draft_file.hpp"

namespace oribi::node {

using namespace chain;

BlockStore::BlockStore(std::uint32_t first, Bytes origin) : first_{first} {
    constexpr std::uint32_t version = 3;
    pack(log_, version, first, Verbatim{origin}, std::int64_t{-1});
}

void BlockStore::open(const std::filesystem::path& folder, const std::function<void(const Block&, Receipts)>& apply) {
    const std::filesystem::path path = log_in(folder);
    if (!lock_.emplace(path.parent_path(), FolderLock::Wait::briefly))
        throw InputError{concat(folder.string(), ": another process is using it")};
    if (exists(path)) {
        const BlockLog log{path};
        Blob start(log_.bytes.size());
        if (!std::ranges::equal(log.oldest().read(0, start), log_.bytes))
            log.reject("it is the log of another chain, or of a fork at another block");
        BlockBatch batch;
        for (BlockReader reader{log, last() + 1}; last() < log.last();) {
            reader.read(batch, log.last());
            for (const Block& block : batch.blocks) {
                apply(block, batch.transactions_of(block));
                append(block, batch.transactions_of(block));
            }
        }
        if (log.newest().end() != log_.bytes.size()) log.reject("it was not written by a local chain");
    } else {
        // A log that exists is thus whole up to here.
        DraftFile draft{path};
        draft.append(log_.bytes);
        draft.commit();
    }
    path_ = path;
    rewrite(log_.bytes.size());
}

void BlockStore::rewrite(std::uint64_t kept) {
    log_file_.reset();
    index_file_.reset();
    if (path_.empty()) return;
    index_file_.emplace(std::filesystem::path{path_}.replace_extension(".index"));
    index_file_->append(std::as_bytes(std::span{starts_}));
    index_file_->flush();
    log_file_.emplace(path_, kept);
}

void BlockStore::append(const Block& block, Receipts receipts) {
    constexpr VarUint packed_form{1};
    const std::uint64_t start = log_.bytes.size();
    if (!log_file_) rewrite(start);
    pack(log_, block.header, block.signature);
    pack_count(log_, receipts.size());
    for (const TransactionReceipt& receipt : receipts) {
        require(receipt.packed.has_value(), ErrorCode::unsupported_feature,
                "a local chain runs no deferred transaction");
        const PackedTransaction& packed = *receipt.packed;
        pack(log_, receipt.status, receipt.cpu, receipt.net_words, packed_form, VarUint{packed.signature_count},
             Verbatim{packed.signatures}, packed.compression, packed.context_free_data, packed.transaction);
    }
    pack(log_, block.extensions, start);
    starts_.push_back(start);
    if (!log_file_) return;
    try {
        // The index may lag: it is made again at every start, here and by a node.
        pack(*index_file_, start);
        log_file_->append(Bytes{log_.bytes}.subspan(start));
        log_file_->flush();
    } catch (const std::system_error&) {
        starts_.pop_back();
        log_.bytes.resize(start);
        log_file_.reset();
        throw;
    }
}

void BlockStore::drop_after(std::uint32_t block) {
    if (block >= last()) return;
    const std::size_t count = block + 1 - first_;
    log_.bytes.resize(starts_[count]);
    starts_.resize(count);
    rewrite(log_.bytes.size());
}

Bytes BlockStore::find(std::uint32_t block) const noexcept {
    if (block < first_ || block > last()) return {};
    return Bytes{log_.bytes}.subspan(starts_[block - first_]);
}

}  // namespace oribi::node
