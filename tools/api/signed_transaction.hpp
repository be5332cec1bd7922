#pragma once

#include "tools/chain/blocks/block.hpp"

namespace oribi::api {

/// A transaction as a client sends it.
struct SignedTransaction {
    std::uint32_t signature_count = 0;
    antelope::Blob signatures;
    std::uint8_t compression = 0;
    antelope::Blob context_free_data;
    antelope::Blob transaction;

    void add(const antelope::Signature& signature) {
        const antelope::Blob bytes = antelope::to_bytes(signature);
        signatures.insert(signatures.end(), bytes.begin(), bytes.end());
        ++signature_count;
    }

    /// A view of it.
    [[nodiscard]] chain::PackedTransaction packed() const noexcept {
        return {signature_count, signatures, compression, context_free_data, transaction};
    }
};

}  // namespace oribi::api
