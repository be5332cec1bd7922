#include "tools/replay/snapshot_series.hpp"

#include "tools/chain/input_file.hpp"
#include "tools/replay/shown_task.hpp"

namespace oribi::replay {

SnapshotSeries::SnapshotSeries(const ReplayOptions& options, const ChainState& chain, bool resumed, std::uint32_t last)
    : progress_{options.progress}, every_{*options.snapshot_every}, manifest_{options.snapshots / "manifest.json"} {
    create_directories(options.snapshots);
    const std::uint32_t block = chain.block();
    if (!resumed || !resume(block)) {
        open_ = {.start = block};
        if (block == 1) {
            open_.start = 0;
        } else if (!resumed && is_regular_file(options.snapshot)) {
            open_.snapshot = canonical(options.snapshot);
        } else {
            // A pipe cannot be read again, and a checkpoint will go.
            save(chain);
            open_.snapshot = file_of(block);
        }
    }
    open_.end = last;
    plan_after(block);
    write_manifest();
}

std::filesystem::path SnapshotSeries::file_of(std::uint32_t block) const {
    return manifest_.parent_path() / concat("snapshot-", block, ".bin");
}

bool SnapshotSeries::resume(std::uint32_t block) {
    if (!exists(manifest_)) return false;
    for (const Slice& slice : parse_manifest(InputFile{manifest_}.text(), manifest_)) {
        if (slice.start > block) break;
        open_ = {.start = slice.start, .snapshot = slice.snapshot};
        if (slice.end > block || !slice.expected_hash || !exists(file_of(slice.end))) return true;
        closed_.push_back(slice);
        open_ = {.start = slice.end, .snapshot = file_of(slice.end)};
    }
    return !closed_.empty();
}

Digest SnapshotSeries::save(const ChainState& chain) const {
    DraftFile draft{file_of(chain.block())};
    const Digest hash = write_snapshot(chain, draft, ShownTask{progress_, Progress::Task::writing}.report());
    draft.commit();
    return hash;
}

void SnapshotSeries::plan_after(std::uint32_t block) {
    next_cut_ = static_cast<std::uint32_t>(std::min<std::uint64_t>((std::uint64_t{block} / every_ + 1) * every_, -1U));
}

void SnapshotSeries::cut(const ChainState& chain) {
    const std::uint32_t block = chain.block();
    closed_.push_back({open_.start, block, open_.snapshot, save(chain)});
    open_ = {block, open_.end, file_of(block)};
    plan_after(block);
    write_manifest();
}

Digest SnapshotSeries::finish(const ChainState& chain, std::optional<Digest> hash) {
    if (!closed_.empty() && closed_.back().end == chain.block()) return *closed_.back().expected_hash;
    open_.expected_hash = hash ? *hash : integrity_hash(chain, ShownTask{progress_, Progress::Task::hashing}.report());
    write_manifest();
    return *open_.expected_hash;
}

void SnapshotSeries::write_manifest() const {
    std::vector<Slice> slices = closed_;
    if (slices.empty() || open_.start != open_.end) slices.push_back(open_);
    DraftFile draft{manifest_};
    draft.append(format_manifest(slices, manifest_));
    draft.commit();
}

}  // namespace oribi::replay
