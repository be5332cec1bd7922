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

}  // namespace oribi::history
