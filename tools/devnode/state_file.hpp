#pragma once

#include "tools/chain/execution/action_runner.hpp"

namespace oribi::node {

/// What a local chain keeps of the head of the snapshot that it started from.
struct Origin {
    antelope::Digest block_id{};
    chain::Era era = chain::Era::savanna;
    chain::Schedule producers;
};

/// What a local chain holds besides its `State`.
struct ChainExtras {
    std::uint32_t block = 1;
    chain::BlockSlot slot = 0;
    std::map<antelope::Name, std::string> abis;  ///< As their files had them.
    std::optional<Origin> origin;
};

/// A chain that has no origin has every feature.
void activate_all_features(chain::State& state);

[[nodiscard]] antelope::Blob save_state(const chain::State& state, const ChainExtras& extras);

/// Fills a new state. Throws `std::invalid_argument`.
[[nodiscard]] ChainExtras load_state(Bytes file, chain::State& state);

}  // namespace oribi::node
