#pragma once

#include "tools/chain/blocks/block_log.hpp"
#include "tools/chain/chain_state.hpp"
#include "tools/replay/replay.hpp"

namespace oribi::replay {

/// The snapshot or the genesis that a replay's options name. It is loaded only if that cannot be avoided, since a
/// checkpoint may take its place. Its methods throw `InputError`.
class FirstState {
public:
    /// Without a log, the options must name a snapshot.
    FirstState(const ReplayOptions& options, const chain::BlockLog* log) : options_{options}, log_{log} {}

    /// False if the snapshot has gone, or if there is none and the log no longer starts at genesis.
    [[nodiscard]] bool is_at_hand() const;
    /// It is one of `known` if the stamp shows that. Only a state that `is_hashed` can be recognised later.
    [[nodiscard]] Origin identify(std::span<const Origin> known, bool is_hashed = true);
    /// Frees the memory for another state.
    void release() noexcept { chain_.reset(); }
    [[nodiscard]] std::unique_ptr<chain::ChainState> take();

private:
    const ReplayOptions& options_;
    const chain::BlockLog* log_;
    std::unique_ptr<chain::ChainState> chain_;
    bool was_read_ = false;
};

/// Refuses a state from `file` that the replay cannot go on from.
void check_start(const chain::ChainState& chain, const std::filesystem::path& file, const ReplayOptions& options,
                 const chain::BlockLog* log);

/// Adds Leap's hash to Spring's, if that is not the expected one and the state has such a hash.
[[nodiscard]] StateHashes hashes_of(const chain::ChainState& chain, const antelope::Digest& spring,
                                    const std::optional<antelope::Digest>& expected, Progress* progress);

}  // namespace oribi::replay
