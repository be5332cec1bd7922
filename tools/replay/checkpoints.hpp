#pragma once

#include "support/folder_lock.hpp"
#include "tools/chain/chain_state.hpp"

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

    /// The latest sound one up to block `last`, or null.
    [[nodiscard]] std::unique_ptr<ChainState> resume(std::uint32_t last);
    void save(const ChainState& chain);
    /// Removes them all.
    void clear();

    /// The one that was last resumed or saved.
    [[nodiscard]] const Entry& latest() const noexcept { return latest_; }

private:
    /// The latest first.
    [[nodiscard]] std::vector<Entry> list() const;

    std::filesystem::path folder_;
    LogSink log_;
    FolderLock lock_;
    Entry latest_;
};

}  // namespace oribi::replay
