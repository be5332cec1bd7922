#pragma once

#include "tools/chain/types.hpp"

#include <filesystem>

namespace oribi::replay {

/// A transaction to try on top of a block.
struct Trial {
    std::size_t line = 0;
    std::uint32_t after_block = 0;
    antelope::Blob packed;
    std::optional<antelope::ErrorCode> error;  ///< The outcome.
};

/// Reads lines of JSON with `after_block` and `packed_trx` from a file or a pipe, and orders them by block. Throws
/// `InputError`.
[[nodiscard]] std::vector<Trial> read_trials(const std::filesystem::path& path);

/// A line of JSON for each outcome, in the order of the file.
[[nodiscard]] std::string format_outcomes(std::vector<Trial> trials);

}  // namespace oribi::replay
