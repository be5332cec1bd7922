#pragma once

// Which checkpoint a replay may go on from, and which are still good after it has diverged.

#include "tools/chain/snapshot/checkpoints.hpp"
#include "tools/replay/first_state.hpp"
#include "tools/replay/output.hpp"

namespace oribi::replay {

using chain::Checkpoints;

/// Finds where a replay starts. Its methods throw `InputError`.
class Resumption {
public:
    /// `log` and `checkpoints` may be null.
    Resumption(const ReplayOptions& options, const chain::BlockLog* log, Checkpoints* checkpoints);

    /// That which the options name or, if it is no longer at hand, that of the checkpoints.
    [[nodiscard]] Origin find_origin();

    /// The latest sound checkpoint of that origin which every output reaches. Null if there is none.
    [[nodiscard]] std::unique_ptr<chain::ChainState> resume(Origin& origin, std::span<Output* const> outputs);
    [[nodiscard]] std::unique_ptr<chain::ChainState> start_afresh();

private:
    /// Why the replay cannot go on from it, or nothing.
    [[nodiscard]] static std::string objection(const Checkpoints::Entry& entry, const Origin& origin,
                                               std::span<Output* const> outputs);

    const ReplayOptions& options_;
    const chain::BlockLog* log_;
    Checkpoints* checkpoints_;
    FirstState first_;
    std::vector<Checkpoints::Entry> entries_;
};

/// The last block up to which the replay was right, given that it has diverged. A snapshot can be wrong in a way that
/// shows only much later, so after one it is 0 unless the log is damaged there.
[[nodiscard]] std::uint32_t last_sound_block(const chain::Divergence& divergence, const chain::BlockLog& log,
                                             const Origin& origin, std::uint32_t confirmed);

}  // namespace oribi::replay
