#pragma once

#include <oribi/antelope/digest.hpp>

#include <filesystem>

namespace oribi::replay {

/// A range of blocks to replay and check by itself.
struct Slice {
    std::uint32_t start = 0;  ///< The block of the snapshot.
    std::uint32_t end = 0;
    std::filesystem::path snapshot;  ///< Empty to start from genesis.
    std::optional<antelope::Digest> expected_hash;

    /// Such as `110-810`.
    [[nodiscard]] std::string range() const { return std::to_string(start) + '-' + std::to_string(end); }
};

/// Reads the JSON of eosnetworkfoundation/replay-test, which came from `file`. Throws `std::runtime_error` with the
/// file, slice and field.
[[nodiscard]] std::vector<Slice> parse_manifest(std::string_view text, const std::filesystem::path& file);

/// A snapshot that is beside `file` goes by its name alone, so that the folder can move.
[[nodiscard]] std::string format_manifest(std::span<const Slice> slices, const std::filesystem::path& file);

}  // namespace oribi::replay
