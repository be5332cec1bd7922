#include "tools/history/deflate.hpp"

#include <libdeflate.h>
#define ZLIB_CONST
#include <zlib.h>

namespace oribi::history {

using namespace chain;

Deflater::Deflater(unsigned level)
    : compressor_{libdeflate_alloc_compressor(static_cast<int>(level)), libdeflate_free_compressor} {
    if (!compressor_) throw std::bad_alloc{};
}

void Deflater::deflate(Bytes in, Buffer& out) {
    const std::size_t start = out.size();
    const std::span<std::byte> room = out.extend(libdeflate_zlib_compress_bound(compressor_.get(), in.size()));
    out.truncate(start + libdeflate_zlib_compress(compressor_.get(), in.data(), in.size(), room.data(), room.size()));
}

std::uint64_t deflate_stream(unsigned level, const std::function<void(const ByteSink&)>& produce,
                             const ByteSink& emit) {
    z_stream stream{};
    if (deflateInit(&stream, static_cast<int>(level)) != Z_OK) throw std::bad_alloc{};
    const std::unique_ptr<z_stream, decltype(&deflateEnd)> owner{&stream, deflateEnd};
    Blob out(1024 * 1024);
    const auto pump = [&](Bytes in, int mode) {
        stream.next_in = reinterpret_cast<const Bytef*>(in.data());
        stream.avail_in = static_cast<uInt>(in.size());
        do {
            stream.next_out = reinterpret_cast<Bytef*>(out.data());
            stream.avail_out = static_cast<uInt>(out.size());
            if (deflate(&stream, mode) == Z_STREAM_ERROR) throw std::logic_error{"zlib has lost its state"};
            emit(Bytes{out}.first(out.size() - stream.avail_out));
        } while (stream.avail_out == 0);
    };
    produce([&](Bytes piece) { pump(piece, Z_NO_FLUSH); });
    pump({}, Z_FINISH);
    return stream.total_in;
}

bool inflate_whole(Bytes in, std::span<std::byte> out) {
    const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> decompressor{
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor};
    if (!decompressor) throw std::bad_alloc{};
    return libdeflate_zlib_decompress(decompressor.get(), in.data(), in.size(), out.data(), out.size(), nullptr) ==
           LIBDEFLATE_SUCCESS;
}

bool inflate_stream(const std::function<Bytes()>& next, const std::function<bool(Bytes)>& take) {
    z_stream stream{};
    if (inflateInit(&stream) != Z_OK) throw std::bad_alloc{};
    const std::unique_ptr<z_stream, decltype(&inflateEnd)> owner{&stream, inflateEnd};
    std::array<std::byte, 32 * 1024> out;
    int status = Z_OK;
    while (status == Z_OK) {
        if (stream.avail_in == 0) {
            const Bytes in = next();
            stream.next_in = reinterpret_cast<const Bytef*>(in.data());
            stream.avail_in = static_cast<uInt>(in.size());
        }
        stream.next_out = reinterpret_cast<Bytef*>(out.data());
        stream.avail_out = static_cast<uInt>(out.size());
        status = inflate(&stream, Z_NO_FLUSH);
        if (status == Z_MEM_ERROR) throw std::bad_alloc{};
        if (!take(Bytes{out}.first(out.size() - stream.avail_out))) return false;
    }
    return status == Z_STREAM_END;
}

}  // namespace oribi::history
