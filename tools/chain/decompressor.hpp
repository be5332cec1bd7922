#pragma once

#include "tools/chain/types.hpp"

namespace oribi::chain {

/// Decodes one member of a compressed file after another. Each format's own library does that, and proves the checksum
/// of every member. libarchive's filter for gzip proves none, and its filters give no count of their work.
class Decompressor {
public:
    /// The decompressor for a file that begins with `start`, or null if that is not gzip, bzip2, xz or zstd.
    [[nodiscard]] static std::unique_ptr<Decompressor> for_content(Bytes start);

    Decompressor() = default;
    Decompressor(const Decompressor&) = delete;
    Decompressor& operator=(const Decompressor&) = delete;
    virtual ~Decompressor() = default;

    [[nodiscard]] virtual std::string_view name() const noexcept = 0;

    /// Must come before the first byte of each member.
    virtual void start_member() = 0;

    /// Takes from the front of `in` and fills the front of `out`, and shortens both, which must be under 4 GiB. Returns
    /// whether the member has ended. Throws `Error`.
    [[nodiscard]] virtual bool decode(Bytes& in, std::span<std::byte>& out) = 0;

protected:
    [[noreturn]] void damaged() const;
};

}  // namespace oribi::chain
