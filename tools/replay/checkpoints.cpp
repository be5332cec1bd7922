#include "tools/replay/checkpoints.hpp"

#include "tools/chain/snapshot/snapshot.hpp"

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

std::unique_ptr<ChainState> Checkpoints::resume(std::uint32_t last) {
    for (const Entry& entry : list()) {
        if (entry.block > last) continue;
        try {
            std::unique_ptr<ChainState> chain = load_snapshot(entry.file);
            if (chain->block() != entry.block || integrity_hash(*chain) != entry.hash)
                throw InputError{entry.file.string() + ": it does not have the block and hash in its name"};
            latest_ = entry;
            return chain;
        } catch (const InputError& error) {
            log_(LogLevel::warning, concat("passing over a damaged checkpoint: ", error.what()));
        }
    }
    return nullptr;
}

void Checkpoints::save(const ChainState& chain) {
    if (chain.block() == latest_.block) return;
    DraftFile draft{folder_ / concat(prefix, chain.block())};
    const Digest hash = write_snapshot(chain, draft);
    const fs::path file = folder_ / file_name(chain.block(), hash);
    draft.commit(file);
    const Entry previous = std::exchange(latest_, {chain.block(), hash, file});
    for (const Entry& entry : list())
        if (entry.block < previous.block) remove(entry.file);
    log_(LogLevel::debug, concat("wrote ", file.string()));
}

void Checkpoints::clear() {
    for (const Entry& entry : list()) remove(entry.file);
    latest_ = {};
}

}  // namespace oribi::replay
