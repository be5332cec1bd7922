#pragma once

#include "tools/chain/consensus/finality_tree.hpp"
#include "tools/chain/consensus/header_state.hpp"
#include "tools/chain/state/state.hpp"

namespace oribi::chain {

/// A chain between two blocks: all that a snapshot holds.
struct ChainState {
    /// As for `State`.
    explicit ChainState(std::filesystem::path folder = {}) : state{std::move(folder)} {}

    State state;
    SharedHeaderState head;
    FinalityTree finality;  ///< Empty before Savanna.

    [[nodiscard]] std::uint32_t block() const noexcept { return head->number(); }

    /// The chain at block 1.
    [[nodiscard]] static std::unique_ptr<ChainState> at(const Genesis& genesis, Network network = Network::antelope,
                                                        const std::filesystem::path& folder = {}) {
        auto chain = std::make_unique<ChainState>(folder);
        initialize(chain->state, genesis, network);
        chain->head = HeaderState::of(LegacyState::first(genesis), {}, {});
        chain->state.block_ids[1] = chain->head->id();
        return chain;
    }
};

}  // namespace oribi::chain
