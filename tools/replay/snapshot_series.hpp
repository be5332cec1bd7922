#pragma once

#include "tools/replay/manifest.hpp"
#include "tools/replay/output.hpp"
#include "tools/replay/replay.hpp"

namespace oribi::replay {

/// Cuts a replay into slices, by writing a snapshot every so many blocks. The manifest in their folder covers the
/// whole replay from the start: its last slice has no hash until the replay gets there.
class SnapshotSeries final : public Output {
public:
    /// `last` is the block that the replay will end with.
    SnapshotSeries(const ReplayOptions& options, const Origin& origin, std::uint32_t last);

    [[nodiscard]] std::string_view name() const override { return "--snapshot-every"; }
    [[nodiscard]] bool reaches(const Point& point) override;
    void open(const chain::ChainState& chain, bool is_resumed) override;
    [[nodiscard]] Json mark(std::uint32_t block) override;
    void finish() override;
    void abandon(std::uint32_t sound, std::uint32_t checkpoint) override;

    /// The block of the next snapshot.
    [[nodiscard]] std::uint32_t next_cut() const noexcept;
    void cut(const chain::ChainState& chain);
    /// Ends the last slice. Returns the integrity hash, which it computes unless it is given.
    antelope::Digest close(const chain::ChainState& chain, std::optional<antelope::Digest> hash);

private:
    [[nodiscard]] std::filesystem::path file_of(std::uint32_t block) const;
    /// The slices of a manifest, or none if it is missing or damaged.
    [[nodiscard]] std::vector<Slice> read(const std::filesystem::path& file) const;
    /// Takes the slices up to a block from a manifest. False unless it has each cut, and each has its snapshot.
    bool take_over(const std::filesystem::path& file, std::uint32_t block);
    antelope::Digest save(const chain::ChainState& chain);
    void write_manifest() const;
    void remove_partial_files() const;

    const ReplayOptions& options_;
    std::uint32_t start_;
    std::uint32_t last_;
    std::filesystem::path manifest_;
    std::vector<Slice> closed_;
    Slice open_;
    /// The manifest waits under its partial name, and so do the snapshots that would replace different ones.
    bool is_partial_ = false;
    bool is_open_ = false;
};

}  // namespace oribi::replay
