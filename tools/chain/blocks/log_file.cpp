// An entry is a block and then the offset at which the block starts. That offset lets a search recognise the end of an
// entry from anywhere in the file, so neither a missing index nor a torn tail needs a pass over all of it.

#include "tools/chain/blocks/log_file.hpp"

#include "executor/antelope/sha256.hpp"
#include "tools/chain/input_stream.hpp"

namespace oribi::chain {
namespace {

using Offset = std::uint64_t;
using PrunedCount = std::uint32_t;

constexpr std::uint32_t pruned_flag = 0x8000'0000;
constexpr std::size_t window_size = 64 * 1024;
/// A header with no extensions, a signature, two empty lists and the offset.
constexpr std::size_t smallest_entry = 116 + 66 + 2 + sizeof(Offset);

}  // namespace

LogFile::LogFile(const std::filesystem::path& path) : InputFile{path} {
    Blob buffer(window_size);
    Reader in{read(0, buffer)};
    try {
        read_preamble(in);
    } catch (const Error& error) {
        if (const std::optional<std::string> packing = packing_of(path))
            reject(concat("it is ", *packing, "; unpack it first, since a block log is searched"));
        reject(concat("offset ", in.position() - buffer.data(), ": not a block log: ", error.what()));
    }
    start_ = in.since(buffer.data()).size();
    find_end();
}

void LogFile::read_preamble(Reader& in) {
    const auto flagged = unpacked<std::uint32_t>(in);
    const std::uint32_t version = flagged & ~pruned_flag;
    pruned_ = version != flagged;
    require(version >= 1 && version <= 3, ErrorCode::assert_exception, "its version is ", version, ", not 1 to 3");
    base_ = version == 1 ? 1 : unpacked<std::uint32_t>(in);
    require(base_ != 0, ErrorCode::assert_exception, "its first block is 0");
    if (version < 3 || base_ == 1) genesis_ = unpacked<Genesis>(in);
    chain_id_ = genesis_ ? hash_of(*genesis_) : unpacked<Digest>(in);
    require(version == 1 || unpacked<std::int64_t>(in) == -1, ErrorCode::assert_exception,
            "its preamble does not end where it should");
}

void LogFile::find_end() {
    const std::uint64_t intact_end = std::max(start_, size() - (pruned_ ? sizeof(PrunedCount) : 0));
    const std::optional<Entry> whole = last_entry(start_, size());
    if (!whole && size() - start_ > BlockDecoder::max_block_size) reject("its last 256 MiB hold no whole block");
    first_ = base_;
    last_ = whole ? whole->block : base_ - 1;
    end_ = whole ? whole->end : start_;
    // A block whose offset follows it was written in full. The reader will say what is wrong with it.
    if (end_ + smallest_entry <= intact_end && value_at<Offset>(intact_end - sizeof(Offset)) == end_) {
        end_ = intact_end;
        ++last_;
    }
    torn_ = end_ != intact_end && end_ != size();
    if (!pruned_) return;
    const std::uint32_t stored = last_ - base_ + 1;
    if (end_ + sizeof(PrunedCount) == size()) first_ += stored - std::min(stored, value_at<PrunedCount>(end_));
}

template <class T>
T LogFile::value_at(std::uint64_t offset) const {
    T value{};
    read(offset, std::as_writable_bytes(std::span{&value, 1}));
    return value;
}

std::optional<std::uint32_t> LogFile::number_at(std::uint64_t offset) const {
    constexpr std::size_t previous_id = sizeof(BlockSlot) + sizeof(Name) + sizeof(Header::confirmed);
    if (offset < start_ || offset >= size()) return std::nullopt;
    const std::uint32_t number = Header::number_of(value_at<Digest>(offset + previous_id)) + 1;
    const bool fits =
        offset == start_ ? number == base_ : number > base_ && number - base_ <= (offset - start_) / smallest_entry;
    return fits ? std::optional{number} : std::nullopt;
}

bool LogFile::is_entry(std::uint64_t start, std::uint64_t end) const {
    // Most false leads fail early, so the read grows only as the parser asks for more.
    const std::uint64_t length = end - start - sizeof(Offset);
    for (Blob buffer; buffer.size() < length;) {
        buffer.resize(std::min<std::uint64_t>(length, 8 * buffer.size() + 4096));
        Reader in{read(start, buffer)};
        try {
            BlockBatch batch;
            (void)BlockDecoder::split(in, batch);
            return in.since(buffer.data()).size() == length;
        } catch (const Error& error) {
            if (error.code() != ErrorCode::out_of_range_exception) break;
        }
    }
    return false;
}

std::optional<LogFile::Entry> LogFile::last_entry(std::uint64_t low, std::uint64_t high) const {
    // Crafted bytes could otherwise have each position parsed as a block.
    constexpr int most_false_leads = 1000;
    int false_leads = 0;
    low = std::max(
        {low, start_ + smallest_entry - 1, high - std::min<std::uint64_t>(high, BlockDecoder::max_block_size)});
    for (Blob buffer(window_size + sizeof(Offset)); high > low;) {
        const std::uint64_t stop = high - std::min<std::uint64_t>(high - low, window_size);
        const std::uint64_t origin = stop - sizeof(Offset);
        const Bytes window = read(origin, buffer);
        for (; high > stop; --high) {
            const auto start = from_bytes<Offset>(window.subspan(high - sizeof(Offset) - origin));
            if (start < start_ || start > high - smallest_entry || high - start > BlockDecoder::max_block_size)
                continue;
            const std::optional<std::uint32_t> number = number_at(start);
            // Before the end, once that is known, the next block must follow.
            if (!number || (high < end_ && number_at(high) != *number + 1)) continue;
            if (is_entry(start, high)) return Entry{start, high, *number};
            if (++false_leads == most_false_leads) reject(concat("offset ", high, ": the log is damaged around here"));
        }
    }
    return std::nullopt;
}

std::optional<std::uint64_t> LogFile::ask_index(std::uint32_t block) const try {
    const InputFile index{std::filesystem::path{path()}.replace_extension(".index")};
    Offset offset = 0;
    index.read(std::uint64_t{block - base_} * sizeof offset, std::as_writable_bytes(std::span{&offset, 1}));
    return number_at(offset) == block ? std::optional{offset} : std::nullopt;
} catch (const InputError&) {
    return std::nullopt;
}

std::uint64_t LogFile::locate(std::uint32_t block) const {
    if (block == base_ && (!pruned_ || value_at<BlockSlot>(start_) != 0)) return start_;
    if (const std::optional<std::uint64_t> offset = ask_index(block)) return *offset;
    for (std::uint64_t low = start_, high = end_; low < high;) {
        const std::uint64_t middle = high - (high - low) / 2;
        const std::optional<Entry> entry = last_entry(low, middle);
        if (!entry || entry->block + 1 < block)
            low = middle;
        else if (entry->block > block)
            high = entry->start;
        else
            return entry->block == block ? entry->start : entry->end;
    }
    reject(concat("block ", block, " cannot be found: it was ", pruned_ ? "pruned or " : "", "damaged"));
}

}  // namespace oribi::chain
