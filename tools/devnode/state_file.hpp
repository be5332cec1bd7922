#pragma once

// `state.bin`: a development chain between two blocks. docs/formats.md has its versions.

#include "tools/chain/chain_state.hpp"

namespace oribi::devnode {

/// Where a fork left the real chain.
struct ForkPoint {
    antelope::Digest block_id{};
    antelope::Digest chain_id{};

    friend bool operator==(const ForkPoint&, const ForkPoint&) = default;

    /// A transaction that is signed for this id is valid on no real chain.
    [[nodiscard]] antelope::Digest own_chain_id() const { return antelope::hash_of(std::string{"oribi fork"}, *this); }
};

struct SavedChain {
    std::unique_ptr<chain::ChainState> chain;
    std::optional<ForkPoint> fork;
    bool is_outdated = false;  ///< The file is of an earlier version, and its header state was made up.
};

inline constexpr std::string_view state_file_magic = "oribi state\n";
inline constexpr std::uint32_t state_file_version = 4;

/// Reads any version. Throws `InputError`.
[[nodiscard]] SavedChain load_state_file(const std::filesystem::path& file);
/// Replaces the file by a rename. Throws `std::system_error`.
void save_state_file(const std::filesystem::path& file, const chain::ChainState& chain,
                     const std::optional<ForkPoint>& fork);

/// Reads a whole file of version 1 to 3. Throws `Error`.
[[nodiscard]] SavedChain migrate_state_file(Bytes file, std::uint32_t version);

}  // namespace oribi::devnode
