#pragma once

// Modular arithmetic on numbers of any size, by GMP.

#include "executor/antelope/crypto/poll.hpp"

#include <oribi/types.hpp>

namespace oribi::antelope::crypto {

using Limb = std::uint64_t;

/// Replaces `value` by its inverse, or by 0 if it has none. Both spans have the same size, the lowest limb first.
void invert(std::span<Limb> value, std::span<const Limb> modulus);

/// All numbers are big-endian, and `out` is as long as `modulus`. A modulus of 0 gives 0.
void mod_exp(Bytes base, Bytes exponent, Bytes modulus, std::span<std::byte> out, const Poll& poll);

}  // namespace oribi::antelope::crypto
