#pragma once

#include "executor/antelope/crypto/poll.hpp"

#include <array>
#include <cstdint>

namespace oribi::antelope::crypto {

using Blake2State = std::array<std::uint64_t, 8>;

struct Blake2Block {
    std::array<std::uint64_t, 16> message;
    std::uint64_t offset_low;
    std::uint64_t offset_high;
    bool last;
};

/// The compression function F of BLAKE2b (RFC 7693), with any number of rounds as in EIP-152.
void blake2_compress(Blake2State& state, const Blake2Block& block, std::uint32_t rounds, const Poll& poll);

}  // namespace oribi::antelope::crypto
