#pragma once

// Recovery of public keys from ECDSA signatures: K1 by libsecp256k1, R1 (P-256) by OpenSSL.

#include <oribi/antelope/digest.hpp>

namespace oribi::antelope::crypto {

using CompressedPoint = std::array<std::byte, 33>;
using UncompressedPoint = std::array<std::byte, 65>;

struct CompactSignature {
    std::uint8_t header;
    std::array<std::byte, 32> r;
    std::array<std::byte, 32> s;

    [[nodiscard]] bool has_valid_header() const noexcept { return header >= 27 && header < 35; }
    [[nodiscard]] bool asks_for_compression() const noexcept { return header >= 31; }
    [[nodiscard]] int recovery_id() const noexcept { return (header - 27) & 3; }
};

/// `Encoding` is one of the two kinds of point.
template <class Encoding>
[[nodiscard]] std::optional<Encoding> recover_k1(const CompactSignature& signature, const Digest& digest) noexcept;

[[nodiscard]] CompressedPoint compress(const UncompressedPoint& point) noexcept;

/// As on a node, s may be 0, r and s may exceed the order, and a key at infinity is all zeros.
[[nodiscard]] std::optional<CompressedPoint> recover_r1(const CompactSignature& signature, const Digest& digest);

/// Whether s is at most half the order of R1.
[[nodiscard]] bool has_low_r1_s(const CompactSignature& signature);

[[nodiscard]] bool is_r1_point(const CompressedPoint& point);

}  // namespace oribi::antelope::crypto
