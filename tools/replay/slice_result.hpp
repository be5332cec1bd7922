#pragma once

#include "tools/chain/blocks/block_log.hpp"
#include "tools/chain/snapshot/origin.hpp"
#include "tools/replay/manifest.hpp"

namespace oribi::replay {

using chain::Origin, chain::StateHashes;

/// What became of a slice. It holds only facts: the verdict also depends on the manifest and on the other slices.
struct SliceResult {
    std::optional<Origin> origin;    ///< Nothing if it did not get that far, or if an early release ran it.
    std::optional<StateHashes> end;  ///< Nothing if the replay failed.
    antelope::Digest end_id{};
    std::uint32_t confirmed = 0;
    Json history;  ///< Its mark.
    std::string error;
    bool diverged = false;  ///< The error is in the blocks, and not in the input or the machine.

    /// It reached its end, with the hash that the manifest gives, if any.
    [[nodiscard]] bool passes_alone(const Slice& slice) const;
    /// False if it is known to have applied other blocks than the log's.
    [[nodiscard]] bool is_of(const chain::BlockLog& log, const Slice& slice) const;

    [[nodiscard]] Json to_json() const;
    [[nodiscard]] static SliceResult from(const Json& json);
};

/// A folder with a file `START-END.json` for each slice. Without a path it keeps nothing.
class SliceResults {
public:
    explicit SliceResults(std::filesystem::path folder) : folder_{std::move(folder)} {}

    void create() const;
    void write(const Slice& slice, const SliceResult& result) const;
    /// A result that is missing or unreadable comes back as an error.
    [[nodiscard]] SliceResult latest(const Slice& slice) const;
    /// The same, but from before any failures that followed a success, so that a wrong command costs no work.
    [[nodiscard]] SliceResult last_success(const Slice& slice) const;

private:
    [[nodiscard]] Json read(const Slice& slice) const;

    std::filesystem::path folder_;
};

}  // namespace oribi::replay
