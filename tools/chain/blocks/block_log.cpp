#include "tools/chain/blocks/block_log.hpp"

#include "tools/chain/input_stream.hpp"

#include <charconv>

namespace oribi::chain {
namespace {

namespace fs = std::filesystem;

/// Enough work to be worth handing to another thread, and little enough to stay in its cache.
constexpr std::size_t batch_weight = 48 * 1024;
constexpr std::size_t first_read_size = 64 * 1024;
constexpr std::string_view live_name = "blocks.log";

/// The range in a name such as blocks-1-1000.log.
std::optional<std::pair<std::uint32_t, std::uint32_t>> range_in(std::string_view name) {
    constexpr std::string_view prefix = "blocks-";
    if (!name.starts_with(prefix)) return std::nullopt;
    std::pair<std::uint32_t, std::uint32_t> range;
    const char* const end = name.data() + name.size();
    const auto first = std::from_chars(name.data() + prefix.size(), end, range.first);
    if (first.ec != std::errc{} || first.ptr == end || *first.ptr != '-') return std::nullopt;
    const auto last = std::from_chars(first.ptr + 1, end, range.second);
    if (last.ec != std::errc{} || std::string_view{last.ptr, end} != ".log") return std::nullopt;
    return range;
}

}  // namespace

BlockLog::BlockLog(const fs::path& path) : path_{path} {
    if (std::error_code absent; is_directory(path, absent)) {
        for (const char* below : {"", "blocks", "data/blocks"})
            if (parts_.empty()) find_parts(path / below);
    } else if (path.filename() == live_name && exists(path, absent)) {
        find_parts(path.has_parent_path() ? path.parent_path() : ".");
    } else {
        add_unnumbered(path);
    }
    if (parts_.empty()) reject_missing("there is no blocks.log or blocks-FIRST-LAST.log here, nor in blocks/");
    oldest_ = std::make_shared<LogFile>(std::ranges::min(parts_, {}, &Part::first).file);
    newest_ = std::make_shared<LogFile>(
        std::ranges::max(parts_, {}, [](const Part& part) { return std::pair{part.last, part.first}; }).file);
}

void BlockLog::find_parts(const fs::path& folder) {
    std::error_code absent;
    const std::size_t before = parts_.size();
    for (const char* below : {"", "retained", "archive"}) {
        for (const fs::path& file : fs::directory_iterator{folder / below, absent}) {
            const std::string name = file.filename().string();
            if (const auto range = range_in(name))
                parts_.push_back({file, range->first, range->second});
            else if (name.starts_with("blocks") && file.extension() != ".index" && packed_.empty() &&
                     is_regular_file(file, absent) && packing_of(file))
                packed_ = file;
        }
    }
    // A node that stops just as it splits its log leaves an empty one.
    if (const fs::path live = folder / live_name; exists(live, absent))
        if (parts_.size() == before || file_size(live, absent) != 0) add_unnumbered(live);
}

void BlockLog::add_unnumbered(const fs::path& file) {
    const LogFile log{file};
    parts_.push_back({file, log.first(), log.last()});
}

bool BlockLog::uses(const fs::path& file) const {
    return std::ranges::any_of(parts_, [&](const Part& part) {
        std::error_code absent;
        return equivalent(file, part.file, absent) ||
               equivalent(file, fs::path{part.file}.replace_extension(".index"), absent);
    });
}

LogPosition BlockLog::locate(std::uint32_t block) const {
    std::uint32_t next = last() + 1;
    for (const Part& part : parts_) {
        if (part.first > block) next = std::min(next, part.first);
        if (block < part.first || block > part.last) continue;
        const auto file = std::make_shared<LogFile>(part.file);
        if (file->chain_id() != oldest_->chain_id())
            file->reject(concat("it is from another chain than ", oldest_->path().string()));
        if (block >= file->first() && block <= file->last()) return {block, file, file->locate(block)};
    }
    reject_missing(concat("there is a gap in the log: no file holds blocks ", block, " to ", next - 1));
}

Header BlockLog::header_of(std::uint32_t block) const {
    BlockBatch batch;
    BlockReader{*this, block}.read(batch, block);
    return batch.blocks.at(0).header;
}

void BlockLog::reject(std::string_view cause) const { throw InputError{concat(path_.string(), ": ", cause)}; }

void BlockLog::reject_missing(std::string_view cause) const {
    if (packed_.empty()) reject(cause);
    reject(
        concat(cause, "; ", packed_.string(), " is ", packing_of(packed_).value_or("packed"), ", so unpack it first"));
}

void BlockReader::read(BlockBatch& batch, std::uint32_t last) {
    batch.clear();
    weight_ = 0;
    if (position.block > std::min(last, log_.last())) return;
    if (!position.file || position.block > position.file->last()) position = log_.locate(position.block);
    const LogFile& file = *position.file;
    last = std::min(last, file.last());

    // Entries have no length, so the only way to learn that the buffer is too small is to try.
    for (std::size_t size = std::max(first_read_size, batch.bytes.size());; size *= 2) {
        batch.bytes.resize(size);
        const Bytes bytes = file.read(position.offset, batch.bytes);
        Reader in{bytes};
        try {
            while (position.block <= last && weight_ < batch_weight && !in.rest().empty() && read_block(in, batch)) {
            }
        } catch (const std::runtime_error&) {
            if (batch.blocks.empty()) throw;
        }
        if (!batch.blocks.empty()) return;
        if (position.offset + bytes.size() >= file.size())
            reject("the entry is damaged: it runs past the end of the file");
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
    position.offset += in.since(start).size();
    ++position.block;
    return true;
}

void BlockReader::reject(std::string_view cause) const {
    position.file->reject(concat("block ", position.block, " at offset ", position.offset, ": ", cause));
}

}  // namespace oribi::chain
