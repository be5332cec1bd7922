#pragma once

#include "support/json.hpp"
#include "tools/chain/state/network.hpp"
#include "tools/chain/validation.hpp"

#include <oribi/antelope/digest.hpp>

namespace oribi::chain {

/// The integrity hashes of one state.
struct StateHashes {
    antelope::Digest spring{};
    std::optional<antelope::Digest> leap;  ///< It is only computed when the other is not the one that was expected.

    [[nodiscard]] bool include(const antelope::Digest& hash) const { return hash == spring || hash == leap; }

    void add_to(Json& record) const;
    [[nodiscard]] static std::optional<StateHashes> in(const Json& record);
};

/// The state that a replay began with, before any checkpoint. Whatever the replay leaves for a later one names it.
struct Origin {
    antelope::Digest chain_id{};
    Network network = Network::antelope;
    std::uint32_t block = 0;  ///< The snapshot's block, or 0 for genesis.
    StateHashes hashes;       ///< The snapshot's hashes, or 0 for a replay that no other can carry on.
    std::string stamp;        ///< If the snapshot's file still has it, the file need not be read to be recognised.
    bool is_assumed = false;  ///< The replay went through a checkpoint that did not name its origin.
    Validation validation{};  ///< The least that any block since has had.

    /// Equal exactly for the same state.
    [[nodiscard]] std::string key() const;
    /// No snapshot can have misled the replay.
    [[nodiscard]] bool is_genesis() const noexcept { return block == 0 && !is_assumed; }
    /// The first block that the replay applies.
    [[nodiscard]] std::uint32_t first() const noexcept { return std::max(block, 1U) + 1; }

    [[nodiscard]] Json to_json() const;
    [[nodiscard]] static std::optional<Origin> from(const Json& json);
};

}  // namespace oribi::chain
