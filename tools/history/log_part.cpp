#include "tools/history/log_part.hpp"

#include "tools/chain/blocks/block.hpp"
#include "tools/history/deflate.hpp"

#include <algorithm>

namespace oribi::history {
namespace {

using namespace chain;
namespace fs = std::filesystem;
using Offset = std::uint64_t;

/// The low half holds the version and the features, of which a pruned log has one.
constexpr auto log_magic = static_cast<std::uint64_t>("ship"_n);

struct EntryHeader {
    std::uint64_t magic = log_magic;
    Digest id{};
    std::uint64_t body_size = 0;
};

/// A body starts with this mark and its inflated size. Older nodes wrote only its deflated size, or 0.
constexpr std::uint32_t states_size = 1;
constexpr std::size_t body_prefix = sizeof states_size + sizeof(std::uint64_t);
constexpr std::size_t framing = sizeof(EntryHeader) + sizeof(Offset);

constexpr std::size_t piece_size = 1024 * 1024;

fs::path index_of(fs::path log) { return log.replace_extension(".index"); }

/// Bytes past the end are 0.
template <class T>
T value_at(const InputFile& file, Offset offset) {
    std::array<std::byte, sizeof(T)> bytes{};
    file.read(offset, bytes);
    return from_bytes<T>(bytes);
}

std::optional<Entry> entry_at(const InputFile& log, Offset start) {
    if (start > log.size() || log.size() - start < framing) return std::nullopt;
    const auto header = value_at<EntryHeader>(log, start);
    const Entry entry{header.id, start, header.body_size};
    const bool whole = header.magic == log_magic && header.body_size <= log.size() - start - framing &&
                       entry.block() != 0 && value_at<Offset>(log, entry.end() - sizeof(Offset)) == start;
    return whole ? std::optional{entry} : std::nullopt;
}

/// Whether the file ends in the start of one more entry, as a writer that was killed leaves it.
bool is_torn_at(const InputFile& log, Offset start) {
    std::array<std::byte, sizeof log_magic> magic{};
    const Bytes found = log.read(start, magic);
    if (!std::ranges::equal(found, Bytes{to_bytes(log_magic)}.first(found.size()))) return false;
    if (log.size() - start < framing) return true;
    // A size that is damaged runs past the end too, but then the file's last entry is whole.
    const auto last = value_at<Offset>(log, log.size() - sizeof(Offset));
    return value_at<EntryHeader>(log, start).body_size > log.size() - start - framing &&
           !(last > start && entry_at(log, last));
}

/// Searches past damage. An entry holds its own offset, so bytes within a body do not pass for one by chance.
std::optional<Entry> entry_after(const InputFile& log, Offset damage) {
    const Blob magic = to_bytes(log_magic);
    Blob buffer(std::min<Offset>(piece_size, log.size() - damage) + magic.size());
    for (Offset at = damage + 1; at < log.size(); at += buffer.size() - magic.size()) {
        const Bytes piece = log.read(at, buffer);
        for (auto found = piece.begin();
             (found = std::search(found, piece.end(), magic.begin(), magic.end())) != piece.end(); ++found)
            if (const std::optional<Entry> entry = entry_at(log, at + (found - piece.begin()))) return entry;
    }
    return std::nullopt;
}

/// Takes the index as far as its last offset that leads to the right entry. The two files are flushed apart, so either
/// may be ahead.
void follow_index(LogPart& part, const InputFile& log) {
    const InputFile index{part.index_path()};
    const std::optional<Entry> opening = entry_at(log, 0);
    for (auto count = static_cast<std::uint32_t>(std::min(index.size() / sizeof(Offset), log.size() / framing));
         count != 0; --count) {
        const std::optional<Entry> entry = entry_at(log, value_at<Offset>(index, (count - 1) * sizeof(Offset)));
        if (!entry || entry->block() < count) continue;
        const std::uint32_t first = entry->block() - (count - 1);
        // The first entry may be the damaged one, and the one before this then vouches for the index.
        const auto before =
            count < 2 ? std::nullopt : entry_at(log, value_at<Offset>(index, (count - 2) * sizeof(Offset)));
        const auto second = count < 2 ? std::nullopt : entry_at(log, value_at<Offset>(index, sizeof(Offset)));
        if (!(opening && opening->block() == first) &&
            !(second && second->block() == first + 1 && before && before->block() + 1 == entry->block()))
            continue;
        part.first = first;
        part.count = part.indexed = count;
        part.end = entry->end();
        return;
    }
}

void keep_entries(LogPart& part, std::uint32_t count) {
    part.indexed = std::min(part.indexed, count);
    part.unindexed.resize(count - part.indexed, LogPart::lost);
    part.count = count;
}

/// Adds the next entry of the file. One of an earlier block starts a fork, and one of a later block follows damage.
/// An entry whose number is itself damaged is left out.
void add_entry(LogPart& part, const Entry& entry, const InputFile& log) {
    if (part.count == 0) part.first = entry.block();
    const std::uint32_t place = entry.block() - part.first;
    if (place != part.count) {
        if (entry.block() < part.first || place > part.count + (entry.start - part.end) / framing) return;
        // A fork goes on from its own block, and the log from a damaged number goes on as before.
        if (const std::optional<Entry> next = entry_at(log, entry.end());
            next && place + 1 < part.count && next->block() == part.last() + 2)
            return;
    }
    keep_entries(part, place);
    part.unindexed.push_back(entry.start);
    ++part.count;
    part.end = entry.end();
}

}  // namespace

std::uint32_t Entry::block() const noexcept { return Header::number_of(id); }
std::uint64_t Entry::end() const noexcept { return start + framing + body_size; }

LogPart LogPart::inspect(const fs::path& path) {
    LogPart part{path};
    if (!exists(path)) return part;
    const InputFile log{path};
    if (const auto magic = value_at<std::uint64_t>(log, 0); magic != log_magic && magic >> 32 == log_magic >> 32)
        log.reject("it is a pruned state-history log, or one of another version");
    if (exists(part.index_path())) follow_index(part, log);

    for (Offset at = part.end; at != log.size();) {
        std::optional<Entry> entry = entry_at(log, at);
        if (!entry && is_torn_at(log, at)) break;
        if (!entry) entry = entry_after(log, at);
        if (!entry && part.count == 0) log.reject("it is not a state-history log");
        if (!entry) break;
        // Nothing tells how many entries the damage at the start has taken.
        if (part.count == 0 && entry->start != 0)
            log.reject(concat("offset 0: the log is damaged up to the entry of block ", entry->block(),
                              ", and has no index that says where it starts"));
        add_entry(part, *entry, log);
        at = entry->end();
    }
    return part;
}

fs::path LogPart::index_path() const { return index_of(path); }

bool LogPart::is_tidy() const {
    std::error_code absent;
    return indexed == count && file_size(path, absent) == end &&
           file_size(index_path(), absent) == count * sizeof(Offset);
}

void LogPart::end_with(std::uint32_t block) {
    end = PartReader{*this}.get(block).end();
    keep_entries(*this, block - first + 1);
}

void LogPart::rename(const fs::path& to) {
    if (to == path) return;
    create_directories(to.parent_path());
    // An index can be made again, but a wrong one would mislead a node.
    fs::remove(index_of(to));
    fs::rename(path, to);
    if (exists(index_path())) fs::rename(index_path(), index_of(to));
    path = to;
}

void LogPart::remove() const {
    fs::remove(index_path());
    fs::remove(path);
}

PartReader::PartReader(LogPart part) : part_{std::move(part)}, log_{part_.path} {
    if (part_.indexed != 0) index_.emplace(part_.index_path());
}

std::optional<Entry> PartReader::find(std::uint32_t block) const {
    const std::uint32_t place = block - part_.first;
    if (place >= part_.count) return std::nullopt;
    const std::optional<Entry> found =
        entry_at(log_, place < part_.indexed ? value_at<Offset>(*index_, place * sizeof(Offset))
                                             : part_.unindexed[place - part_.indexed]);
    return found && found->block() == block ? found : std::nullopt;
}

std::optional<Entry> PartReader::after(const Entry& entry) const {
    const std::optional<Entry> next = entry_at(log_, entry.end());
    return next && next->block() == entry.block() + 1 ? next : std::nullopt;
}

Entry PartReader::get(std::uint32_t block) const {
    const std::optional<Entry> found = find(block);
    if (!found)
        log_.reject(concat("the entry of block ", block,
                           " or its place in the index is damaged; a replay that covers that block writes it again"));
    return *found;
}

Bytes PartReader::read(const Entry& entry, std::uint64_t offset, std::span<std::byte> out) const {
    const std::uint64_t left = entry.body_size - std::min(offset, entry.body_size);
    return log_.read(entry.start + sizeof(EntryHeader) + offset, out.first(std::min<std::uint64_t>(out.size(), left)));
}

bool PartReader::inflate(const Entry& entry, const std::function<bool(Bytes)>& take) const {
    if (entry.body_size < body_prefix) return false;
    const Offset body = entry.start + sizeof(EntryHeader);
    const auto mark = value_at<std::uint32_t>(log_, body);
    if (mark > states_size && mark != entry.body_size - sizeof mark) return false;
    std::uint64_t offset = mark == states_size ? body_prefix : sizeof mark, size = 0;
    Blob buffer(std::min<std::uint64_t>(piece_size, entry.body_size));
    const auto next = [&] {
        const Bytes piece = read(entry, offset, buffer);
        offset += piece.size();
        return piece;
    };
    bool wanted = true;
    const bool whole = inflate_stream(next, [&](Bytes piece) {
        size += piece.size();
        return wanted = take(piece);
    });
    return !wanted || (whole && (mark != states_size || size == value_at<std::uint64_t>(log_, body + sizeof mark)));
}

bool PartReader::inflate(const Entry& entry, std::span<std::byte> out) const {
    Blob body(entry.body_size);
    if (body.size() < body_prefix || read(entry, 0, body).size() != body.size()) return false;
    return inflate_whole(
        Bytes{body}.subspan(from_bytes<std::uint32_t>(body) == states_size ? body_prefix : sizeof states_size), out);
}

std::uint64_t PartReader::inflated_size(const Entry& entry) const {
    const auto [mark, stated] =
        value_at<std::pair<std::uint32_t, std::uint64_t>>(log_, entry.start + sizeof(EntryHeader));
    if (mark == states_size) return stated;
    std::uint64_t size = 0;
    (void)inflate(entry, [&](Bytes piece) {
        size += piece.size();
        return true;
    });
    return size;
}

PartWriter::PartWriter(LogPart part)
    : part_{std::move(part)},
      log_{part_.path, part_.end},
      index_{index_of(part_.path), part_.indexed * sizeof(Offset)} {
    for (const Offset start : std::exchange(part_.unindexed, {})) pack(index_, start);
    part_.indexed = part_.count;
}

void PartWriter::append(const Digest& id, std::uint64_t inflated_size, Bytes deflated) {
    pack(log_, EntryHeader{.id = id, .body_size = body_prefix + deflated.size()}, states_size, inflated_size,
         Verbatim{deflated});
    end_entry(id);
}

void PartWriter::append_first(const Digest& id, const std::function<std::uint64_t(const ByteSink&)>& produce) {
    // Until it has its real size, the entry runs past the end of the file and so counts as torn.
    constexpr std::uint64_t unknown = ~std::uint64_t{0};
    pack(log_, EntryHeader{.id = id, .body_size = unknown}, states_size, unknown);
    const std::uint64_t inflated_size = produce([&](Bytes piece) { log_.append(piece); });
    log_.overwrite(
        0, to_bytes(EntryHeader{.id = id, .body_size = log_.size() - sizeof(EntryHeader)}, states_size, inflated_size));
    end_entry(id);
}

void PartWriter::copy(const PartReader& from, const Entry& entry) {
    buffer_.resize(std::max<std::size_t>(buffer_.size(), std::min<std::uint64_t>(piece_size, entry.body_size)));
    pack(log_, EntryHeader{.id = entry.id, .body_size = entry.body_size});
    for (std::uint64_t offset = 0; offset < entry.body_size; offset += buffer_.size())
        log_.append(from.read(entry, offset, buffer_));
    end_entry(entry.id);
}

void PartWriter::append_rest(const LogPart& other) {
    const PartReader reader{other};
    for (std::uint32_t block = part_.last(); block++ < other.last();) copy(reader, reader.get(block));
}

void PartWriter::end_entry(const Digest& id) {
    pack(log_, part_.end);
    pack(index_, part_.end);
    if (part_.count == 0) part_.first = Header::number_of(id);
    part_.indexed = ++part_.count;
    part_.end = log_.size();
}

void PartWriter::flush() {
    log_.flush();
    index_.flush();
}

void PartWriter::sync() {
    log_.sync();
    index_.sync();
}

}  // namespace oribi::history
