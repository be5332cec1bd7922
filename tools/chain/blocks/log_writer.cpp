#include "tools/chain/blocks/log_writer.hpp"

#include "support/draft_file.hpp"
#include "tools/chain/consensus/legacy_state.hpp"

namespace oribi::chain {
namespace {

constexpr std::uint32_t written_version = 3;
constexpr std::int64_t end_of_preamble = -1;

std::filesystem::path index_of(std::filesystem::path log) { return log.replace_extension(".index"); }

BlockLogWriter start_log(const std::filesystem::path& file, Bytes content) {
    // The index of another log could pass for this one's.
    remove(index_of(file));
    DraftFile draft{file};
    draft.append(content);
    draft.commit();
    return BlockLogWriter{file};
}

}  // namespace

BlockLogWriter BlockLogWriter::create(const std::filesystem::path& file, const Genesis& genesis) {
    const Blob preamble = to_bytes(written_version, std::uint32_t{1}, genesis, end_of_preamble);
    const Blob first = block_bytes({.header = LegacyState::first(genesis).header}, {});
    return start_log(file, to_bytes(Verbatim{preamble}, Verbatim{first}, std::uint64_t{preamble.size()}));
}

BlockLogWriter BlockLogWriter::create(const std::filesystem::path& file, std::uint32_t first, const Digest& chain_id) {
    return start_log(file, to_bytes(written_version, first, chain_id, end_of_preamble));
}

BlockLogWriter::BlockLogWriter(const std::filesystem::path& file) : log_{file}, index_{index_of(file)} {
    const LogFile log{file};
    if (log.pruned()) log.reject("it is a pruned log, which Oribi cannot add to");
    first_ = log.first();
    last_ = log.last();
    end_ = log.end();
    if (log.torn()) log_.resize(end_);
    rebuild_index(log);
}

// Each entry ends with its own offset, so the log can be walked backwards. The walk stops where the index has agreed
// with it for longer than a power cut can have lost.
void BlockLogWriter::rebuild_index(const LogFile& log) {
    constexpr std::uint32_t enough = 4096;
    const std::uint32_t count = last_ + 1 - first_;
    index_.resize(std::uint64_t{count} * sizeof end_);
    std::uint64_t end = end_;
    for (std::uint32_t left = count, agreed = 0; left != 0 && agreed < enough; --left) {
        std::uint64_t start = 0;
        log_.read(end - sizeof start, std::as_writable_bytes(std::span{&start, 1}));
        if (start < sizeof start || start >= end)
            log.reject(concat("block ", first_ + left - 1, " has a damaged offset"));
        agreed = start_of(first_ + left - 1) == start ? agreed + 1 : 0;
        if (agreed == 0) index_.write(std::uint64_t{left - 1} * sizeof start, to_bytes(start));
        end = start;
    }
}

std::uint64_t BlockLogWriter::start_of(std::uint32_t block) const {
    std::uint64_t start = end_;
    if (block <= last_)
        index_.read(std::uint64_t{block - first_} * sizeof start, std::as_writable_bytes(std::span{&start, 1}));
    return start;
}

void BlockLogWriter::append(Bytes block) {
    const std::uint64_t index_end = std::uint64_t{last_ + 1 - first_} * sizeof end_;
    try {
        log_.write(end_, to_bytes(Verbatim{block}, end_));
        index_.write(index_end, to_bytes(end_));
    } catch (const std::system_error&) {
        log_.resize(end_);
        index_.resize(index_end);
        throw;
    }
    const std::scoped_lock lock{*mutex_};
    end_ += block.size() + sizeof end_;
    ++last_;
}

void BlockLogWriter::drop_after(std::uint32_t block) {
    if (block >= last_) return;
    const std::scoped_lock lock{*mutex_};
    const std::uint64_t end = start_of(block + 1);
    log_.resize(end);
    end_ = end;
    last_ = block;
    index_.resize(std::uint64_t{last_ + 1 - first_} * sizeof end_);
}

void BlockLogWriter::sync() const { log_.sync(); }

Blob BlockLogWriter::find(std::uint32_t block) const {
    const std::shared_lock lock{*mutex_};
    if (block < first_ || block > last_) return {};
    const std::uint64_t start = start_of(block), end = start_of(block + 1) - sizeof start;
    if (end - start > BlockDecoder::max_block_size)
        throw InputError{
            concat(index_.path().string(), ": it is damaged at block ", block, "; remove it, and it is made again")};
    Blob bytes(end - start);
    log_.read(start, bytes);
    return bytes;
}

}  // namespace oribi::chain
