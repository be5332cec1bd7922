#include "tools/replay/snapshot_series.hpp"

#include "support/input_file.hpp"
#include "support/sha256.hpp"
#include "tools/replay/shown_task.hpp"

namespace oribi::replay {
namespace {

using namespace chain;
namespace fs = std::filesystem;

constexpr std::string_view prefix = "snapshot-";

bool have_same_bytes(const fs::path& one, const fs::path& other) {
    const InputFile first{one}, second{other};
    if (first.size() != second.size()) return false;
    Blob ours(std::size_t{1} << 20), theirs(ours.size());
    for (std::uint64_t at = 0; at < first.size(); at += ours.size())
        if (!std::ranges::equal(first.read(at, ours), second.read(at, theirs))) return false;
    return true;
}

}  // namespace

SnapshotSeries::SnapshotSeries(const ReplayOptions& options, const Origin& origin, std::uint32_t last)
    : options_{options},
      start_{origin.block > 1 ? origin.block : 0},
      last_{last},
      manifest_{options.snapshots / "manifest.json"} {}

fs::path SnapshotSeries::file_of(std::uint32_t block) const {
    return manifest_.parent_path() / concat(prefix, block, ".bin");
}

std::uint32_t SnapshotSeries::next_cut() const noexcept {
    const std::uint64_t every = *options_.snapshot_every;
    return static_cast<std::uint32_t>(std::min<std::uint64_t>((std::max(open_.start, 1U) / every + 1) * every, -1U));
}

std::vector<Slice> SnapshotSeries::read(const fs::path& file) const try {
    return exists(file) ? parse_manifest(read_text(file), manifest_) : std::vector<Slice>{};
} catch (const std::runtime_error&) {
    return {};
}

bool SnapshotSeries::take_over(const fs::path& file, std::uint32_t block) {
    const std::vector<Slice> slices = read(file);
    is_partial_ = file != manifest_;
    const auto is_there = [&](const fs::path& snapshot) {
        return exists(snapshot) || (is_partial_ && exists(partial(snapshot)));
    };
    if (slices.empty() || slices[0].start != start_) return false;
    closed_.clear();
    open_ = {start_, last_, slices[0].snapshot};
    if (start_ != 0 && is_regular_file(options_.snapshot))
        open_.snapshot = canonical(options_.snapshot);
    else if (open_.snapshot == file_of(start_) && !is_there(open_.snapshot))
        return false;
    for (auto slice = slices.begin(); next_cut() <= block; ++slice) {
        if (slice == slices.end() || slice->end != next_cut() || !slice->expected_hash ||
            !is_there(file_of(slice->end)))
            return false;
        closed_.push_back({open_.start, slice->end, open_.snapshot, slice->expected_hash});
        open_ = {slice->end, last_, file_of(slice->end)};
    }
    return true;
}

// Snapshots are only replaced along with the manifest, so the hashes in that vouch for them.
bool SnapshotSeries::reaches(const Point& point) {
    return std::ranges::any_of(std::array{partial(manifest_), manifest_}, [&](const fs::path& file) {
        return take_over(file, point.block) && (point.mark == nullptr || point.mark->text == mark(point.block).text);
    });
}

void SnapshotSeries::open(const ChainState& chain, bool is_resumed) {
    create_directories(options_.snapshots);
    if (!is_resumed || !is_partial_) {
        remove_partial_files();
        const std::vector<Slice> found = read(manifest_);
        is_partial_ = exists(manifest_) && (!is_resumed || found.empty() || found.back().expected_hash);
    }
    is_open_ = true;
    if (!is_resumed) {
        closed_.clear();
        open_ = {start_, last_};
        if (start_ != 0 && is_regular_file(options_.snapshot)) {
            open_.snapshot = canonical(options_.snapshot);
        } else if (start_ != 0) {
            // A pipe cannot be read again.
            open_.snapshot = file_of(start_);
            save(chain);
        }
    }
    write_manifest();
}

Json SnapshotSeries::mark(std::uint32_t /*block*/) {
    sha::Sha256 hasher;
    pack(hasher, start_, *options_.snapshot_every);
    for (const Slice& slice : closed_) pack(hasher, slice.end, *slice.expected_hash);
    return Json::string(to_hex(hasher.finish()));
}

Digest SnapshotSeries::save(const ChainState& chain) {
    const fs::path file = file_of(chain.block());
    const bool is_taken = exists(file);
    DraftFile draft{file};
    const Digest hash = write_snapshot(chain, draft, ShownTask{options_.progress, Progress::Task::writing}.report());
    // A partial snapshot belongs to the partial manifest, and to no other.
    if (is_taken && !is_partial_) {
        rename(manifest_, partial(manifest_));
        is_partial_ = true;
    }
    draft.commit(is_taken ? partial(file) : file);
    if (!is_taken || have_same_bytes(file, partial(file))) remove(partial(file));
    return hash;
}

void SnapshotSeries::cut(const ChainState& chain) {
    const std::uint32_t block = chain.block();
    closed_.push_back({open_.start, block, open_.snapshot, save(chain)});
    open_ = {block, last_, file_of(block)};
    write_manifest();
}

Digest SnapshotSeries::close(const ChainState& chain, std::optional<Digest> hash) {
    if (!closed_.empty() && closed_.back().end == chain.block()) return *closed_.back().expected_hash;
    if (!hash) hash = integrity_hash(chain, ShownTask{options_.progress, Progress::Task::hashing}.report());
    open_.expected_hash = hash;
    return *hash;
}

void SnapshotSeries::finish() {
    write_manifest();
    is_open_ = false;
    if (!is_partial_) return;
    remove(manifest_);
    std::vector<fs::path> snapshots{file_of(start_)};
    for (const Slice& slice : closed_) snapshots.push_back(file_of(slice.end));
    for (const fs::path& file : snapshots)
        if (exists(partial(file))) rename(partial(file), file);
    rename(partial(manifest_), manifest_);
    remove_partial_files();
}

void SnapshotSeries::abandon(std::uint32_t sound, std::uint32_t checkpoint) {
    if (!is_open_) return;
    const std::vector<Slice> earlier = is_partial_ ? read(manifest_) : std::vector<Slice>{};
    std::vector<std::uint32_t> wrong;
    for (; !closed_.empty() && closed_.back().end > sound; closed_.pop_back()) {
        open_ = {closed_.back().start, last_, closed_.back().snapshot};
        wrong.push_back(closed_.back().end);
    }
    open_.expected_hash.reset();
    const bool is_of_use = checkpoint != 0 || (sound != 0 && !is_partial_);
    if (is_of_use) write_manifest();
    if (!is_of_use && !is_partial_) remove(manifest_);
    for (const std::uint32_t block : wrong) {
        const bool is_earlier = std::ranges::count(earlier, block, &Slice::end) != 0;
        if (!remove(partial(file_of(block))) && !is_earlier) remove(file_of(block));
    }
    if (!is_of_use) remove_partial_files();
}

void SnapshotSeries::write_manifest() const {
    std::vector<Slice> slices = closed_;
    if (slices.empty() || open_.start != open_.end) slices.push_back(open_);
    DraftFile draft{manifest_};
    draft.append(format_manifest(slices, manifest_));
    draft.commit(is_partial_ ? partial(manifest_) : manifest_);
}

void SnapshotSeries::remove_partial_files() const {
    remove(partial(manifest_));
    for (const fs::path& file : fs::directory_iterator{options_.snapshots})
        if (file.filename().string().starts_with(prefix) && file == partial(fs::path{file}.replace_extension()))
            remove(file);
}

}  // namespace oribi::replay
