#pragma once

#include <cstdint>

namespace oribi::chain {

/// How much of a block is checked. Each includes the one before it.
enum class Validation : std::uint8_t {
    unsigned_blocks,  ///< Links, roots and the rules of a header.
    signed_blocks,    ///< The producer's signature, and the form of a quorum certificate.
    everything,       ///< A certificate's BLS signatures, and all that a node checks of a transaction.
};

}  // namespace oribi::chain
