#include "tools/replay/blocks/block_log.hpp"

#include "executor/antelope/sha256.hpp"

namespace oribi::replay {
namespace {

/// Enough work to be worth handing to another thread, and little enough to stay in its cache.
constexpr std::size_t batch_weight = 48 * 1024;
constexpr std::size_t first_read_size = 64 * 1024;

std::filesystem::path log_path(const std::filesystem::path& path) {
    std::error_code ignored;
    return std::filesystem::is_directory(path, ignored) ? path / "blocks.log" : path;
}

}  // namespace

BlockLog::BlockLog(const std::filesystem::path& path) : file_{log_path(path)} {
    Blob buffer(first_read_size);
    Reader in{file_.read(0, buffer)};
    try {
        read_preamble(in);
    } catch (const Error& error) {
        file_.reject(concat("offset ", in.position() - buffer.data(), ": not a block log: ", error.what()));
    }
    start_.offset = in.since(buffer.data()).size();
}

void BlockLog::read_preamble(Reader& in) {
    const auto version = unpacked<std::uint32_t>(in);
    require(version >= 1 && version <= 3, ErrorCode::assert_exception, "its version is ", version, ", not 1 to 3");
    start_.block = version == 1 ? 1 : unpacked<std::uint32_t>(in);
    require(start_.block != 0, ErrorCode::assert_exception, "its first block is 0");
    if (version < 3 || start_.block == 1) genesis_ = unpacked<Genesis>(in);
    chain_id_ = genesis_ ? hash_of(*genesis_) : unpacked<Digest>(in);
    require(version == 1 || unpacked<std::int64_t>(in) == -1, ErrorCode::assert_exception,
            "its preamble does not end where it should");
}

void BlockReader::read(BlockBatch& batch, std::uint32_t last) {
    batch.clear();
    weight_ = 0;
    if (position.block > last || position.offset == log_.file().size()) return;

    // Entries have no length, so the only way to learn that the buffer is too small is to try.
    for (std::size_t size = std::max(first_read_size, batch.bytes.size());; size *= 2) {
        batch.bytes.resize(size);
        const Bytes bytes = log_.file().read(position.offset, batch.bytes);
        Reader in{bytes};
        try {
            while (position.block <= last && weight_ < batch_weight && !in.rest().empty() && read_block(in, batch)) {
            }
        } catch (const std::runtime_error&) {
            if (batch.blocks.empty()) throw;
        }
        if (!batch.blocks.empty()) return;
        if (position.offset + bytes.size() == log_.file().size()) reject("the log ends in the middle of this block");
        if (size >= BlockDecoder::max_block_size) reject("the block is over 256 MiB");
        batch.clear();
    }
}

bool BlockReader::read_block(Reader& in, BlockBatch& batch) {
    const std::byte* start = in.position();
    bool whole = false;
    try {
        Block block = BlockDecoder::split(in, batch);
        const auto offset = unpacked<std::uint64_t>(in);
        whole = true;
        if (offset != position.offset) reject(concat("the entry is damaged: it gives its offset as ", offset));
        if (block.header.number() != position.block) reject(concat("the entry holds block ", block.header.number()));
        weight_ += in.since(start).size() + decoder_.expand(block, batch);
        batch.blocks.push_back(std::move(block));
    } catch (const Error& error) {
        if (!whole && error.code() == ErrorCode::out_of_range_exception) return false;
        reject(error.what());
    }
    position = {position.offset + in.since(start).size(), position.block + 1};
    return true;
}

void BlockReader::reject(std::string_view cause) const {
    log_.file().reject(concat("block ", position.block, " at offset ", position.offset, ": ", cause));
}

}  // namespace oribi::replay
