#pragma once

#include "support/folder_lock.hpp"
#include "support/forked_task.hpp"
#include "tools/chain/snapshot/snapshot.hpp"

#include <oribi/engine.hpp>

namespace oribi::replay {

using namespace chain;

/// A folder with the two latest snapshots of a replay. A name holds the block and the integrity hash, which shows
/// damage. One process uses a folder at a time. It throws `InputError` and `std::system_error`.
class Checkpoints {
public:
    struct Entry {
        std::uint32_t block = 0;
        Digest hash{};
        std::filesystem::path file;
    };

    Checkpoints(std::filesystem::path folder, LogSink log);

    /// The latest sound one up to block `last`, or null. The other two are as for `load_snapshot`.
    [[nodiscard]] std::unique_ptr<ChainState> resume(std::uint32_t last, const std::filesystem::path& state_folder = {},
                                                     const OnProgress& progress = {});
    void save(const ChainState& chain, const OnProgress& progress = {});
    /// The same, but a large state that is in memory is written by a copy of the process, while the chain goes on.
    void start_saving(const ChainState& chain, const OnProgress& progress = {});
    [[nodiscard]] bool saving() const noexcept { return writer_.has_value(); }
    /// Whether the writer has ended, or the pages that the chain has changed since it started are filling the memory.
    [[nodiscard]] bool should_finish();
    /// Waits for the writer, if there is one, and throws its failure.
    void finish_saving();
    /// Removes them all.
    void clear();

    /// The one that was last resumed or saved.
    [[nodiscard]] const Entry& latest() const noexcept { return latest_; }

private:
    /// The latest first.
    [[nodiscard]] std::vector<Entry> list() const;
    /// Also removes those before the latest one. It changes nothing in this process.
    [[nodiscard]] Digest write(const ChainState& chain, const OnProgress& progress) const;
    void record(std::uint32_t block, const Digest& hash);

    std::filesystem::path folder_;
    LogSink log_;
    FolderLock lock_;
    Entry latest_;
    std::optional<ForkedTask> writer_;
    std::uint32_t writers_block_ = 0;
    std::chrono::steady_clock::time_point next_look_at_memory_;
};

}  // namespace oribi::replay
