#pragma once

#include "tools/replay/state/state.hpp"

namespace oribi::contract {

/// What a local chain holds besides its `State`.
struct ChainExtras {
    std::uint32_t block = 1;
    replay::BlockSlot slot = 0;
    std::map<antelope::Name, std::string> abis;  ///< As JSON.
};

[[nodiscard]] antelope::Blob save_state(const replay::State& state, const ChainExtras& extras);

/// Fills a new state. Throws `std::invalid_argument`.
[[nodiscard]] ChainExtras load_state(Bytes file, replay::State& state);

}  // namespace oribi::contract
