#pragma once

#include "tools/chain/execution/block_runner.hpp"

namespace oribi::devnode {

/// A change to the state that no transaction makes, so that no signature, system contract or quota has a say.
struct Edit {
    enum class Kind : std::uint8_t {
        create_account,     ///< The actor, with the development key.
        create_permission,  ///< The level, which may then authorize the contract's actions.
        add_code,           ///< Lets the contract send actions with the level.
        set_code,           ///< The actor's.
        set_abi,            ///< The actor's.
        set_key,            ///< The bytes are a key, which replaces those of the level and is enough for it.
        edit_row,           ///< The bytes are a `RowEdit`.
    };

    Kind kind{};
    antelope::PermissionLevel level{};
    antelope::Name contract{};
    antelope::Blob bytes;

    /// Whether the state is already as this would leave it.
    [[nodiscard]] bool is_done(const chain::State& state) const;
    /// Does nothing if it is done. Throws `Error` if an account or a permission that it needs is missing.
    void apply(chain::State& state, const chain::PendingBlock& block) const;
};

/// What a block of the development chain has beyond the network's rules. It is kept in an extension of the block, which
/// no other node accepts.
struct LocalChanges {
    static constexpr std::uint16_t extension_id = 0x4f52;

    bool skips_onblock = false;  ///< It passed its bounds when the block was made, and so must never count.
    std::vector<Edit> edits;     ///< They come before the block's transactions.

    /// Throws `Error`.
    [[nodiscard]] static LocalChanges of(const chain::Block& block);
    /// No extension if there is nothing to say. Throws `std::invalid_argument` if it is too large for a block.
    [[nodiscard]] std::vector<antelope::Extension> extensions() const;
    /// It views this, and `block`, which says which block is running.
    [[nodiscard]] chain::Intervention intervention(const chain::PendingBlock& block, chain::Bounds onblock) const;
};

}  // namespace oribi::devnode
