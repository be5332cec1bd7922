#include "tools/replay/first_state.hpp"

#include "tools/chain/start.hpp"
#include "tools/replay/shown_task.hpp"

#include <sys/stat.h>

namespace oribi::replay {
namespace {

using namespace chain;
namespace fs = std::filesystem;
using Task = Progress::Task;

/// Any write changes it. It is empty for a pipe, and for a file so new that its clock may not tick before the next one.
std::string stamp_of(const fs::path& file) {
    constexpr std::time_t coarsest_tick = 2;
    struct stat status{};
    if (::stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_ctim.tv_sec + coarsest_tick >= std::time(nullptr))
        return {};
    return concat(status.st_ino, "-", status.st_size, "-", status.st_ctim.tv_sec, ".", status.st_ctim.tv_nsec);
}

}  // namespace

bool FirstState::is_at_hand() const {
    std::error_code absent;
    return options_.snapshot.empty() ? starts_at_genesis(*log_) : exists(options_.snapshot, absent);
}

Origin FirstState::identify(std::span<const Origin> known, bool is_hashed) {
    if (options_.snapshot.empty() && is_at_hand()) return {log_->oldest().chain_id(), options_.network};
    const std::string stamp = stamp_of(options_.snapshot);
    const std::optional<Digest> expected = options_.slice ? options_.slice->expected_start : std::nullopt;
    for (Origin origin : known) {
        origin.is_assumed = false;
        if (!stamp.empty() && origin.stamp == stamp && origin.network == options_.network &&
            (!options_.slice || options_.slice->start == origin.block) &&
            (!expected || origin.hashes.include(*expected)))
            return origin;
    }
    chain_ = take();
    Origin origin{chain_->state.chain_id, options_.network, chain_->block(), {}, stamp};
    if (is_hashed) {
        const Digest hash = integrity_hash(*chain_, ShownTask{options_.progress, Task::hashing}.report());
        origin.hashes = hashes_of(*chain_, hash, expected, options_.progress);
    }
    return origin;
}

std::unique_ptr<ChainState> FirstState::take() {
    if (chain_) return std::move(chain_);
    const fs::path& file = options_.snapshot;
    if (file.empty()) return start_from_genesis(*log_, options_.network, options_.state_folder);
    if (std::exchange(was_read_, true) && !is_regular_file(file))
        throw InputError{concat(file.string(), ": it cannot be read twice, so remove the damaged checkpoints first")};
    std::unique_ptr<ChainState> chain =
        load_snapshot(file, options_.state_folder, ShownTask{options_.progress, Task::loading}.report());
    if (options_.slice && options_.slice->start != chain->block())
        throw InputError{concat(file.string(), ": it is of block ", chain->block(), ", not ", options_.slice->start)};
    check_start(*chain, file, options_, log_);
    return chain;
}

void check_start(const ChainState& chain, const fs::path& file, const ReplayOptions& options, const BlockLog* log) {
    if (!chain.state.allows_imports(options.network))
        throw InputError{file.string() + ": it is not of a WAX chain: its state does not allow WAX's imports"};
    if (log != nullptr) check_continuity(chain, file, *log);
    if (options.to.value_or(chain.block()) < chain.block())
        throw InputError{concat(file.string(), ": its block ", chain.block(), " is after block ", *options.to)};
    if (!fits(chain, options.snapshot_version))
        throw InputError{file.string() + ": Savanna has begun in it, and snapshot version 6 cannot hold that"};
}

StateHashes hashes_of(const ChainState& chain, const Digest& spring, const std::optional<Digest>& expected,
                      Progress* progress) {
    if (expected.value_or(spring) == spring || !fits(chain, SnapshotVersion::leap)) return {spring};
    return {spring, integrity_hash(chain, ShownTask{progress, Task::hashing}.report(), SnapshotVersion::leap)};
}

}  // namespace oribi::replay
