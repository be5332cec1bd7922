#pragma once

#include "tools/history/buffer.hpp"

struct libdeflate_compressor;

namespace oribi::history {

/// Compresses into zlib's format, at a level from 0 to 9.
class Deflater {
public:
    explicit Deflater(unsigned level);

    /// Appends to `out`.
    void deflate(Bytes in, Buffer& out);

private:
    std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor_;
};

/// The same, more slowly, for what `produce` hands over in pieces. Returns the size of that.
std::uint64_t deflate_stream(unsigned level, const std::function<void(const ByteSink&)>& produce, const ByteSink& emit);

/// Inflates a whole stream at once, which is faster. False unless it is sound and fills `out` exactly.
[[nodiscard]] bool inflate_whole(Bytes in, std::span<std::byte> out);

/// Inflates what `next` gives, until that is empty, and hands it to `take` in pieces until that returns false. True if
/// the stream came to its end with the right checksum.
[[nodiscard]] bool inflate_stream(const std::function<Bytes()>& next, const std::function<bool(Bytes)>& take);

}  // namespace oribi::history
