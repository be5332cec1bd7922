#pragma once

#include "tools/chain/chain_state.hpp"
#include "tools/replay/manifest.hpp"
#include "tools/replay/replay.hpp"

namespace oribi::replay {

using namespace chain;

/// Cuts a replay into slices, by writing a snapshot every so many blocks. The manifest in their folder covers the
/// whole replay from the start: its last slice has no hash until the replay gets there.
class SnapshotSeries {
public:
    /// `last` is the block that the replay will end with.
    SnapshotSeries(const ReplayOptions& options, const ChainState& chain, bool resumed, std::uint32_t last);

    /// The block of the next snapshot.
    [[nodiscard]] std::uint32_t next_cut() const noexcept { return next_cut_; }
    void cut(const ChainState& chain);
    /// Returns the integrity hash, which it computes unless it is given.
    Digest finish(const ChainState& chain, std::optional<Digest> hash);

private:
    [[nodiscard]] std::filesystem::path file_of(std::uint32_t block) const;
    /// Takes over from the manifest of an interrupted run. False if there is none that reaches the block.
    bool resume(std::uint32_t block);
    Digest save(const ChainState& chain) const;
    void plan_after(std::uint32_t block);
    void write_manifest() const;

    Progress* progress_;
    std::uint32_t every_;
    std::filesystem::path manifest_;
    std::vector<Slice> closed_;
    Slice open_;
    std::uint32_t next_cut_ = 0;
};

}  // namespace oribi::replay
