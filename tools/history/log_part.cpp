#include "tools/history/log_part.hpp"

#include "tools/chain/blocks/block.hpp"

namespace oribi::history {
namespace {

namespace fs = std::filesystem;
using Offset = std::uint64_t;

/// The low half holds the version and the features, of which a pruned log has one.
constexpr auto log_magic = static_cast<std::uint64_t>("ship"_n);

struct EntryHeader {
    std::uint64_t magic = log_magic;
    Digest id{};
    std::uint64_t body_size = 0;
};

/// A body starts with this mark and its inflated size.
constexpr std::uint32_t states_size = 1;
constexpr std::size_t body_prefix = sizeof states_size + sizeof(std::uint64_t);
constexpr std::size_t framing = sizeof(EntryHeader) + sizeof(Offset);

fs::path index_of(fs::path log) { return log.replace_extension(".index"); }

/// Bytes past the end are 0.
template <class T>
T value_at(const InputFile& file, Offset offset) {
    std::array<std::byte, sizeof(T)> bytes{};
    file.read(offset, bytes);
    return from_bytes<T>(bytes);
}

struct Entry {
    EntryHeader header;
    Offset start = 0;

    [[nodiscard]] std::uint32_t block() const noexcept { return Header::number_of(header.id); }
    [[nodiscard]] Offset end() const noexcept { return start + framing + header.body_size; }
    [[nodiscard]] bool fits(const InputFile& log) const noexcept {
        return start <= log.size() && header.body_size <= log.size() && end() <= log.size();
    }
    [[nodiscard]] bool whole(const InputFile& log) const {
        return header.magic == log_magic && fits(log) && value_at<Offset>(log, end() - sizeof(Offset)) == start;
    }
};

Entry entry_at(const InputFile& log, Offset start) { return {value_at<EntryHeader>(log, start), start}; }

/// Finds entries by their blocks.
class PartReader {
public:
    explicit PartReader(const LogPart& part) : log{part.path}, part_{part} {
        if (part.indexed != 0) index_.emplace(index_of(part.path));
    }

    [[nodiscard]] Entry entry(std::uint32_t block) const {
        const std::uint32_t place = block - part_.first;
        const Entry found = entry_at(log, place < part_.indexed ? value_at<Offset>(*index_, place * sizeof(Offset))
                                                                : part_.unindexed.at(place - part_.indexed));
        if (!found.whole(log) || found.block() != block)
            log.reject(concat("the entry of block ", block, " or its index is damaged"));
        return found;
    }

    InputFile log;

private:
    const LogPart& part_;
    std::optional<InputFile> index_;
};

/// What follows the last whole entry must be the start of one more, and the end of the file.
void check_torn(const InputFile& log, Offset start) {
    const Entry next = entry_at(log, start);
    std::array<std::byte, sizeof log_magic> magic{};
    const Bytes found = log.read(start, magic);
    const bool begins = std::ranges::equal(found, Bytes{to_bytes(log_magic)}.first(found.size()));
    if (!begins && start == 0) log.reject("it is not a state-history log, or it is pruned or of another version");
    const Entry final = entry_at(log, value_at<Offset>(log, log.size() - sizeof(Offset)));
    if (!begins || next.fits(log) || (final.start > start && final.whole(log)))
        log.reject(concat("offset ", start, ": the log is damaged here"));
}

}  // namespace

LogPart LogPart::inspect(const fs::path& path) {
    LogPart part{path};
    if (!exists(path)) return part;
    const InputFile log{path};
    part.first = entry_at(log, 0).block();
    const auto is_entry = [&](const Entry& entry, std::uint32_t place) {
        return entry.whole(log) && entry.block() == part.first + place;
    };

    // The two files are flushed apart, so either may be ahead.
    if (exists(index_of(path))) {
        const InputFile index{index_of(path)};
        auto count = static_cast<std::uint32_t>(std::min(index.size() / sizeof(Offset), log.size() / framing));
        for (; count != 0 && part.indexed == 0; --count) {
            const Entry entry = entry_at(log, value_at<Offset>(index, (count - 1) * sizeof(Offset)));
            if (!is_entry(entry, count - 1)) continue;
            part.count = part.indexed = count;
            part.end = entry.end();
        }
    }
    for (Entry entry; is_entry(entry = entry_at(log, part.end), part.count); ++part.count)
        part.unindexed.push_back(std::exchange(part.end, entry.end()));
    if (part.end != log.size()) check_torn(log, part.end);
    return part;
}

Digest LogPart::id_of(std::uint32_t block) const { return PartReader{*this}.entry(block).header.id; }

void LogPart::rename(const fs::path& to) {
    if (to == path) return;
    create_directories(to.parent_path());
    fs::rename(index_of(path), index_of(to));
    fs::rename(path, to);
    path = to;
}

void LogPart::remove() const {
    fs::remove(index_of(path));
    fs::remove(path);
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

void PartWriter::append_rest(const LogPart& other) {
    const PartReader reader{other};
    Blob buffer(1024 * 1024);
    for (std::uint32_t block = part_.last() + 1; block <= other.last(); ++block) {
        const Entry entry = reader.entry(block);
        const Offset stop = entry.end() - sizeof(Offset);
        for (Offset at = entry.start; at < stop; at += buffer.size())
            log_.append(reader.log.read(at, std::span{buffer}.first(std::min<Offset>(buffer.size(), stop - at))));
        end_entry(entry.header.id);
    }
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
