#include "tools/replay/checkpoints.hpp"

#include "support/memory_left.hpp"

#include <fcntl.h>

#include <charconv>

namespace oribi::replay {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view prefix = "checkpoint-";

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

}  // namespace

Checkpoints::Checkpoints(fs::path folder, LogSink log)
    : folder_{std::move(folder)}, log_{std::move(log)}, lock_{folder_, FolderLock::Wait::briefly} {
    if (!lock_) throw InputError{folder_.string() + ": another replay keeps its checkpoints here"};
    remove_abandoned_drafts(Descriptor{::open(folder_.c_str(), O_PATH | O_CLOEXEC)},
                            [](std::string_view name) { return name.starts_with(prefix); });
}

std::vector<Checkpoints::Entry> Checkpoints::list() const {
    std::vector<Entry> entries;
    for (const fs::path& file : fs::directory_iterator{folder_})
        if (std::optional<Entry> entry = parse(file)) entries.push_back(std::move(*entry));
    std::ranges::sort(entries, std::greater{}, &Entry::block);
    return entries;
}

std::unique_ptr<ChainState> Checkpoints::resume(std::uint32_t last, const fs::path& state_folder,
                                                const OnProgress& progress) {
    for (const Entry& entry : list()) {
        if (entry.block > last) continue;
        try {
            const auto half = [&](double start) {
                return [&progress, start](double part) {
                    if (progress) progress(start + part / 2);
                };
            };
            std::unique_ptr<ChainState> chain = load_snapshot(entry.file, state_folder, half(0));
            if (chain->block() != entry.block || integrity_hash(*chain, half(0.5)) != entry.hash)
                throw InputError{entry.file.string() + ": it does not have the block and hash in its name"};
            latest_ = entry;
            return chain;
        } catch (const InputError& error) {
            log_(LogLevel::warning, concat("passing over a damaged checkpoint: ", error.what()));
        }
    }
    return nullptr;
}

Digest Checkpoints::write(const ChainState& chain, const OnProgress& progress) const {
    DraftFile draft{folder_ / concat(prefix, chain.block())};
    const Digest hash = write_snapshot(chain, draft, progress);
    draft.commit(folder_ / file_name(chain.block(), hash));
    for (const Entry& entry : list())
        if (entry.block < latest_.block) remove(entry.file);
    return hash;
}

void Checkpoints::record(std::uint32_t block, const Digest& hash) {
    latest_ = {block, hash, folder_ / file_name(block, hash)};
    log_(LogLevel::debug, concat("wrote ", latest_.file.string()));
}

void Checkpoints::save(const ChainState& chain, const OnProgress& progress) {
    finish_saving();
    if (chain.block() != latest_.block) record(chain.block(), write(chain, progress));
}

void Checkpoints::start_saving(const ChainState& chain, const OnProgress& progress) {
    constexpr std::uint64_t quickly_written = 32 << 20;
    finish_saving();
    // A copy would share a state that is in a file, and see it change.
    const Pool& pool = chain.state.pool;
    if (pool.size() <= quickly_written || pool.slabs.in_file()) return save(chain, progress);
    try {
        writer_.emplace([&] { return to_hex(write(chain, {})); });
        writers_block_ = chain.block();
    } catch (const std::system_error& error) {
        log_(LogLevel::warning, concat("the replay stops for a checkpoint, as it cannot fork: ", error.what()));
        save(chain, progress);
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
    record(writers_block_, *hash);
}

void Checkpoints::clear() {
    finish_saving();
    for (const Entry& entry : list()) remove(entry.file);
    latest_ = {};
}

}  // namespace oribi::replay
