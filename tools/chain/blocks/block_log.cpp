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

using OpenLog = std::shared_ptr<const LogFile>;

/// Null if the file has been moved away.
OpenLog open_if_there(const fs::path& file) try { return std::make_shared<LogFile>(file); } catch (const InputError&) {
    if (std::error_code error; symlink_status(file, error).type() == fs::file_type::not_found) return nullptr;
    throw;
}

/// Null also for the empty file that a node leaves for a moment when it splits its log, or for good if it stops then.
OpenLog open_live(const fs::path& file) try { return std::make_shared<LogFile>(file); } catch (const InputError&) {
    if (std::error_code absent; !exists(file, absent) || file_size(file, absent) == 0) return nullptr;
    // The name may have passed to a new file since the first attempt.
    return open_if_there(file);
}

bool is_named(const std::optional<fs::path>& folder) { return folder && !folder->empty(); }

constexpr std::array places_of_blocks{"", "blocks", "data/blocks"};

/// The folder that relative paths start at. The split files may be anywhere, so they are no sign of it.
fs::path blocks_folder(const fs::path& path) {
    fs::path deepest = path;
    for (const char* below : places_of_blocks) {
        std::error_code absent;
        if (exists(path / below / live_name, absent)) return path / below;
        if (is_directory(path / below, absent)) deepest = path / below;
    }
    return deepest;
}

void require_folder(const fs::path& base, const std::optional<fs::path>& named, std::string_view option) {
    if (!is_named(named)) return;
    std::error_code error;
    const fs::path folder = base / *named;
    if (const fs::directory_iterator files{folder, error}; error)
        throw InputError{concat(folder.string(), ": the folder of ", option, " cannot be read: ", error.message(),
                                named->is_relative() ? "; a relative path starts at the folder of blocks.log" : "")};
}

}  // namespace

OpenLog BlockLog::search(const auto& pick) const {
    // After a listing a file can move twice more: to the retained files, and to the archive.
    constexpr int most_listings = 3;
    OpenLog file = pick(listing_.parts);
    for (int listings = 0; !file && listings < most_listings; ++listings) file = pick(list().parts);
    return file;
}

BlockLog::BlockLog(const fs::path& path, const LogFolders& folders) : path_{path} {
    const fs::path beside = path.has_parent_path() ? path.parent_path() : ".";
    if (std::error_code absent; !is_directory(path, absent)) {
        live_ = path;
        if (path.filename() == live_name && exists(path, absent)) {
            look_in(beside, folders);
        } else {
            const OpenLog file = std::make_shared<LogFile>(path);
            if (folders.retained || folders.archive) look_in(beside, folders);
            listing_.parts.push_back({path, file->first(), file->last(), file});
        }
    } else if (is_named(folders.retained) || is_named(folders.archive)) {
        const fs::path folder = blocks_folder(path);
        live_ = folder / live_name;
        look_in(folder, folders);
    } else {
        for (const char* below : places_of_blocks) {
            live_ = path / below / live_name;
            look_in(path / below, folders);
            if (!listing_.parts.empty()) break;
        }
    }

    const auto open_extreme = [&](auto is_before) {
        return search([&](std::span<const Part> parts) -> OpenLog {
            const auto part = std::ranges::min_element(parts, is_before);
            return part == parts.end() ? nullptr : part->held ? part->held : open_if_there(part->file);
        });
    };
    oldest_ = open_extreme([](const Part& a, const Part& b) { return a.first < b.first; });
    newest_ = open_extreme(
        [](const Part& a, const Part& b) { return std::pair{a.last, a.first} > std::pair{b.last, b.first}; });
    if (!oldest_ || !newest_) reject_missing("there is no blocks.log or blocks-FIRST-LAST.log here, nor in blocks/");
}

void BlockLog::look_in(const fs::path& folder, const LogFolders& named) {
    require_folder(folder, named.retained, "--blocks-retained-dir");
    require_folder(folder, named.archive, "--blocks-archive-dir");
    folders_ = {folder};
    for (const fs::path& below : {named.retained.value_or("retained"), named.archive.value_or("archive")})
        if (!below.empty()) folders_.push_back(folder / below);
    Listing found = list();
    // An empty file is no log by itself, and opening it says so.
    if (std::error_code absent; found.parts.empty() && exists(live_, absent)) (void)open_if_there(live_);
    listing_.parts = std::move(found.parts);
    listing_.others.insert(listing_.others.end(), found.others.begin(), found.others.end());
}

BlockLog::Listing BlockLog::list() const {
    // Files are sought in the direction in which they move, so one that moves meanwhile is still seen.
    const OpenLog live = open_live(live_);
    Listing found;
    for (const fs::path& folder : folders_) {
        std::error_code absent;
        for (const fs::path& file : fs::directory_iterator{folder, absent}) {
            const std::string name = file.filename().string();
            if (const auto range = range_in(name))
                found.parts.push_back({file, range->first, range->second});
            else if (name.starts_with("blocks") && file.extension() != ".index")
                found.others.push_back(file);
        }
    }
    if (live) found.parts.push_back({live_, live->first(), live->last(), live});
    return found;
}

bool BlockLog::uses(const fs::path& file) const {
    return std::ranges::any_of(listing_.parts, [&](const Part& part) {
        std::error_code absent;
        return equivalent(file, part.file, absent) ||
               equivalent(file, fs::path{part.file}.replace_extension(".index"), absent);
    });
}

LogPosition BlockLog::locate(std::uint32_t block) const {
    const OpenLog found = search([&](std::span<const Part> parts) -> OpenLog {
        for (const Part& part : parts) {
            if (block < part.first || block > part.last) continue;
            OpenLog file = part.held ? part.held : open_if_there(part.file);
            if (file && file->chain_id() != oldest_->chain_id())
                file->reject(concat("it is from another chain than ", oldest_->path().string()));
            if (file && block >= file->first() && block <= file->last()) return file;
        }
        // These two are open, so they can be read even if they have been deleted.
        for (const OpenLog& file : {oldest_, newest_})
            if (block >= file->first() && block <= file->last() && file->chain_id() == oldest_->chain_id()) return file;
        return nullptr;
    });
    if (found) return {block, found, found->locate(block)};

    std::uint32_t next = last() + 1;
    for (const Part& part : listing_.parts) {
        if (part.first > block) next = std::min(next, part.first);
        if (std::error_code absent; block >= part.first && block <= part.last && !exists(part.file, absent))
            reject_missing(concat(part.file.string(), ", which held block ", block,
                                  ", has been deleted or moved elsewhere; --blocks-retained-dir and "
                                  "--blocks-archive-dir name the folders that a node moves its files to"));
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
    for (const fs::path& file : listing_.others) {
        std::error_code absent;
        if (const auto packing = is_regular_file(file, absent) ? packing_of(file) : std::nullopt)
            reject(concat(cause, "; ", file.string(), " is ", *packing, ", so unpack it first"));
    }
    reject(cause);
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
