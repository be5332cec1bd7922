#pragma once

#include "support/sha256.hpp"

namespace oribi::sha {

inline constexpr std::size_t wide_lanes = 16;

/// Hashes messages of one length, each in a lane of AVX-512's registers.
void hash_wide(const std::array<Job, wide_lanes>& jobs) noexcept;

}  // namespace oribi::sha
