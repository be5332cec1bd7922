#include "tools/chain/snapshot/checkpoints.hpp"

#include "support/memory_left.hpp"
#include "support/record.hpp"

#include <fcntl.h>

#include <charconv>

namespace oribi::chain {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view prefix = "checkpoint-";
constexpr std::string_view record_prefix = "record-";

std::string file_name(std::uint32_t block, const Digest& hash) {
    return concat(prefix, block, "-", to_hex(hash), ".bin");
}

std::optional<Checkpoints::Entry> parse(const fs::path& file) {
    const std::string stem = file.stem().string();
    if (!stem.starts_with(prefix)) return std::nullopt;
    std::uint32_t block = 0;
    std::from_chars(stem.data() + prefix.size(), stem.data() + stem.size(), block);
    const std::optional<Digest> hash = parse_digest(std::string_view{stem}.substr(stem.rfind('-') + 1));
    if (!hash || file.filename() != file_name(block, *hash)) return std::nullopt;
    return {{block, *hash, file}};
}

fs::path record_of(const fs::path& file) {
    return file.parent_path() / concat(record_prefix, file.stem().string().substr(prefix.size()), ".json");
}

void read_record_of(Checkpoints::Entry& entry) {
    const Json record = read_record(record_of(entry.file));
    entry.origin = Origin::from(record["origin"]);
    entry.marks = record["outputs"];
    if (!entry.origin && record.kind != Json::Kind::null)
        throw InputError{record_of(entry.file).string() + ": it names no origin"};
}

/// The record goes last, since a checkpoint without one would pass for that of an early release.
void remove_with_record(const Checkpoints::Entry& entry) {
    remove(entry.file);
    remove(record_of(entry.file));
}

}  // namespace

Checkpoints::Checkpoints(fs::path folder, LogSink log)
    : folder_{std::move(folder)}, log_{std::move(log)}, lock_{folder_, FolderLock::Wait::briefly} {
    if (!lock_) throw InputError{folder_.string() + ": another replay or node keeps its checkpoints here"};
    remove_abandoned_drafts(Descriptor{::open(folder_.c_str(), O_PATH | O_CLOEXEC)}, [](std::string_view name) {
        return name.starts_with(prefix) || name.starts_with(record_prefix);
    });
    for (const fs::path& file : fs::directory_iterator{folder_}) {
        const std::string name = file.stem().string();
        if (!name.starts_with(record_prefix) || file.extension() != ".json") continue;
        const fs::path snapshot = folder_ / concat(prefix, name.substr(record_prefix.size()), ".bin");
        if (parse(snapshot) && !exists(snapshot)) remove(file);
    }
}

std::vector<Checkpoints::Entry> Checkpoints::files() const {
    std::vector<Entry> entries;
    for (const fs::path& file : fs::directory_iterator{folder_})
        if (std::optional<Entry> entry = parse(file)) entries.push_back(std::move(*entry));
    std::ranges::sort(entries, std::greater{}, &Entry::block);
    return entries;
}

std::vector<Checkpoints::Entry> Checkpoints::list() const {
    std::vector<Entry> entries;
    for (Entry& entry : files()) {
        try {
            read_record_of(entry);
            entries.push_back(std::move(entry));
        } catch (const InputError& error) {
            log_(LogLevel::warning, concat("passing over a damaged checkpoint: ", error.what()));
        }
    }
    return entries;
}

bool Checkpoints::is_ours(Entry entry) const try {
    read_record_of(entry);
    return entry.origin ? entry.origin->key() == origin.key() : origin.is_assumed;
} catch (const InputError&) {
    return false;
}

std::unique_ptr<ChainState> Checkpoints::resume(const Entry& entry, const fs::path& state_folder,
                                                const OnProgress& progress) try {
    const auto half = [&](double start) {
        return [&progress, start](double part) {
            if (progress) progress(start + part / 2);
        };
    };
    std::unique_ptr<ChainState> chain = load_snapshot(entry.file, state_folder, half(0));
    if (chain->block() != entry.block || integrity_hash(*chain, half(0.5)) != entry.hash)
        throw InputError{entry.file.string() + ": it does not have the block and hash in its name"};
    latest_ = entry.block;
    return chain;
} catch (const InputError& error) {
    log_(LogLevel::warning, concat("passing over a damaged checkpoint: ", error.what()));
    return nullptr;
}

Digest Checkpoints::write(const ChainState& chain, const Json& marks, const OnProgress& progress) const {
    DraftFile draft{folder_ / concat(prefix, chain.block())};
    const Digest hash = write_snapshot(chain, draft, progress);
    const fs::path file = folder_ / file_name(chain.block(), hash);
    write_record(record_of(file), Json::object().add("origin", origin.to_json()).add("outputs", marks));
    draft.commit(file);
    for (const Entry& entry : files())
        if (entry.block < latest_ && is_ours(entry)) remove_with_record(entry);
    return hash;
}

void Checkpoints::note_saved(std::uint32_t block, const Digest& hash) {
    latest_ = block;
    log_(LogLevel::debug, concat("wrote ", (folder_ / file_name(block, hash)).string()));
}

void Checkpoints::save(const ChainState& chain, const Json& marks, const OnProgress& progress) {
    finish_saving();
    if (chain.block() != latest_) note_saved(chain.block(), write(chain, marks, progress));
}

void Checkpoints::start_saving(const ChainState& chain, const Json& marks, const OnProgress& progress) {
    constexpr std::uint64_t quickly_written = 32 << 20;
    finish_saving();
    // A copy would share a state that is in a file, and see it change.
    const Pool& pool = chain.state.pool;
    if (pool.size() <= quickly_written || pool.slabs.in_file()) return save(chain, marks, progress);
    try {
        writer_.emplace([&] { return to_hex(write(chain, marks, {})); });
        writers_block_ = chain.block();
    } catch (const std::system_error& error) {
        log_(LogLevel::warning, concat("the chain stops for a checkpoint, as it cannot fork: ", error.what()));
        save(chain, marks, progress);
    }
}

bool Checkpoints::should_finish() {
    using namespace std::chrono_literals;
    constexpr std::uint64_t margin = 512 << 20;
    if (!writer_ || writer_->done()) return writer_.has_value();
    const auto now = std::chrono::steady_clock::now();
    if (now < next_look_at_memory_) return false;
    if (memory_left() < margin) return true;
    next_look_at_memory_ = now + 50ms;
    return false;
}

void Checkpoints::finish_saving() {
    if (!writer_) return;
    const std::optional<Digest> hash = parse_digest(writer_->result().value_or(""));
    writer_.reset();
    if (!hash) throw std::runtime_error{folder_.string() + ": the process that wrote a checkpoint was killed"};
    note_saved(writers_block_, *hash);
}

std::uint32_t Checkpoints::remove_after(std::uint32_t block) {
    if (writers_block_ > block) writer_.reset();
    finish_saving();
    for (const Entry& entry : files()) {
        if (!is_ours(entry)) continue;
        if (entry.block <= block) return latest_ = entry.block;
        remove_with_record(entry);
    }
    return latest_ = 0;
}

void Checkpoints::clear() {
    finish_saving();
    for (const Entry& entry : files()) remove_with_record(entry);
    latest_ = 0;
}

}  // namespace oribi::chain
