#pragma once

#include "tools/chain/state/state.hpp"

namespace oribi::node {

/// What a local chain holds besides its `State`.
struct ChainExtras {
    std::uint32_t block = 1;
    chain::BlockSlot slot = 0;
    std::map<antelope::Name, std::string> abis;  ///< As JSON.
};

[[nodiscard]] antelope::Blob save_state(const chain::State& state, const ChainExtras& extras);

/// Fills a new state. Throws `std::invalid_argument`.
[[nodiscard]] ChainExtras load_state(Bytes file, chain::State& state);

}  // namespace oribi::node
