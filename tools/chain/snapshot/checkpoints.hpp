#pragma once

#include "support/folder_lock.hpp"
#include "support/forked_task.hpp"
#include "tools/chain/snapshot/origin.hpp"
#include "tools/chain/snapshot/snapshot.hpp"

#include <oribi/engine.hpp>

namespace oribi::chain {

/// A folder with the two latest snapshots of a replay or a follower. A name holds the block and the integrity hash,
/// which shows damage. Beside each is a record of its origin, and of what the replay's outputs held at that block. One
/// process uses a folder at a time. It throws `InputError` and `std::system_error`.
class Checkpoints {
public:
    struct Entry {
        std::uint32_t block = 0;
        antelope::Digest hash{};
        std::filesystem::path file;
        std::optional<Origin> origin;  ///< The first releases wrote no record.
        Json marks;
    };

    Checkpoints(std::filesystem::path folder, LogSink log);

    /// The latest first. One whose record is damaged is left out, with a warning.
    [[nodiscard]] std::vector<Entry> list() const;
    /// Null, with a warning, if it is damaged. The other two are as for `load_snapshot`.
    [[nodiscard]] std::unique_ptr<ChainState> resume(const Entry& entry, const std::filesystem::path& state_folder = {},
                                                     const OnProgress& progress = {});
    void save(const ChainState& chain, const Json& marks = {}, const OnProgress& progress = {});
    /// The same, but a large state that is in memory is written by a copy of the process, while the chain goes on.
    void start_saving(const ChainState& chain, const Json& marks = {}, const OnProgress& progress = {});
    [[nodiscard]] bool saving() const noexcept { return writer_.has_value(); }
    /// Whether the writer has ended, or the pages that the chain has changed since it started are filling the memory.
    [[nodiscard]] bool should_finish();
    /// Waits for the writer, if there is one, and throws its failure.
    void finish_saving();
    /// Removes those of this origin that are after a block. Returns the block of the latest one that is left, or 0.
    std::uint32_t remove_after(std::uint32_t block);
    /// Removes those of every origin.
    void clear();

    /// What those that are saved came from. Only its checkpoints make way for them.
    Origin origin;

private:
    /// Only what the names say.
    [[nodiscard]] std::vector<Entry> files() const;
    [[nodiscard]] bool is_ours(Entry entry) const;
    /// Also removes those before the latest one. It changes nothing in this process.
    [[nodiscard]] antelope::Digest write(const ChainState& chain, const Json& marks, const OnProgress& progress) const;
    void note_saved(std::uint32_t block, const antelope::Digest& hash);

    std::filesystem::path folder_;
    LogSink log_;
    FolderLock lock_;
    std::uint32_t latest_ = 0;  ///< The block of the one that was last resumed or saved.
    std::optional<ForkedTask> writer_;
    std::uint32_t writers_block_ = 0;
    std::chrono::steady_clock::time_point next_look_at_memory_;
};

}  // namespace oribi::chain
