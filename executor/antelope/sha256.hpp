#pragma once

#include "executor/antelope/serial.hpp"
#include "support/sha256.hpp"

#include <oribi/antelope/digest.hpp>

// SHA-256 of serialised values.
namespace oribi::antelope {

using sha::best_sha_unit;
using sha::Sha256;
using sha::ShaUnit;

/// The hash of the values, end to end.
[[nodiscard]] Digest hash_of(const auto&... values) {
    Sha256 sha;
    pack(sha, values...);
    return sha.finish();
}

struct Sha256Batch : sha::Sha256Batch {
    using sha::Sha256Batch::Sha256Batch;

    /// Copies the values now, and stores their hash in `out` by the time `flush` returns.
    void add(Digest& out, const auto&... values) {
        const std::size_t size = packed_size(values...);
        if (size > max_message) [[unlikely]] {
            out = hash_of(values...);
            return;
        }
        Cursor cursor{reserve(out, size)};
        pack(cursor, values...);
    }
};

}  // namespace oribi::antelope
