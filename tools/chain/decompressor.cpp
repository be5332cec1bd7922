#include "tools/chain/decompressor.hpp"

#include <bzlib.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

namespace oribi::chain {
namespace {

/// Makes one call on a stream of zlib, bzip2 or xz, whose fields have the same names.
template <class Stream>
auto advance(Stream& stream, Bytes& in, std::span<std::byte>& out, const auto& call) {
    // Two of the libraries leave out the `const`, but none writes to its input.
    stream.next_in = reinterpret_cast<decltype(Stream::next_in)>(const_cast<std::byte*>(in.data()));
    stream.avail_in = static_cast<unsigned>(in.size());
    stream.next_out = reinterpret_cast<decltype(Stream::next_out)>(out.data());
    stream.avail_out = static_cast<unsigned>(out.size());
    const auto result = call();
    in = in.last(stream.avail_in);
    out = out.last(stream.avail_out);
    return result;
}

class Gzip final : public Decompressor {
public:
    Gzip() {
        constexpr int gzip_wrapper = 16;
        if (inflateInit2(&stream_, MAX_WBITS + gzip_wrapper) != Z_OK) throw std::bad_alloc{};
    }
    ~Gzip() override { inflateEnd(&stream_); }

    std::string_view name() const noexcept override { return "gzip"; }

    void start_member() override {
        if (inflateReset(&stream_) != Z_OK) throw std::logic_error{"zlib has lost its state"};
    }

    bool decode(Bytes& in, std::span<std::byte>& out) override {
        const int result = advance(stream_, in, out, [&] { return inflate(&stream_, Z_NO_FLUSH); });
        if (result == Z_MEM_ERROR) throw std::bad_alloc{};
        if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR) damaged();
        return result == Z_STREAM_END;
    }

private:
    z_stream stream_{};
};

class Bzip2 final : public Decompressor {
public:
    ~Bzip2() override { BZ2_bzDecompressEnd(&stream_); }

    std::string_view name() const noexcept override { return "bzip2"; }

    void start_member() override {
        // This library has no call to reset a stream. Ending one that never started does nothing.
        BZ2_bzDecompressEnd(&stream_);
        if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc{};
    }

    bool decode(Bytes& in, std::span<std::byte>& out) override {
        const int result = advance(stream_, in, out, [&] { return BZ2_bzDecompress(&stream_); });
        if (result == BZ_MEM_ERROR) throw std::bad_alloc{};
        if (result != BZ_OK && result != BZ_STREAM_END) damaged();
        return result == BZ_STREAM_END;
    }

private:
    bz_stream stream_{};
};

class Xz final : public Decompressor {
public:
    ~Xz() override { lzma_end(&stream_); }

    std::string_view name() const noexcept override { return "xz"; }

    void start_member() override {
        // The dictionary takes memory only as the output fills it, and the output has its own limit.
        if (lzma_stream_decoder(&stream_, UINT64_MAX, LZMA_TELL_UNSUPPORTED_CHECK) != LZMA_OK) throw std::bad_alloc{};
    }

    bool decode(Bytes& in, std::span<std::byte>& out) override {
        const lzma_ret result = advance(stream_, in, out, [&] { return lzma_code(&stream_, LZMA_RUN); });
        if (result == LZMA_MEM_ERROR) throw std::bad_alloc{};
        if (result != LZMA_OK && result != LZMA_STREAM_END && result != LZMA_BUF_ERROR) damaged();
        return result == LZMA_STREAM_END;
    }

private:
    lzma_stream stream_{};
};

class Zstd final : public Decompressor {
public:
    Zstd() {
        if (!context_) throw std::bad_alloc{};
        check(ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, window_bits));
    }

    std::string_view name() const noexcept override { return "zstd"; }

    void start_member() override { check(ZSTD_DCtx_reset(context_.get(), ZSTD_reset_session_only)); }

    bool decode(Bytes& in, std::span<std::byte>& out) override {
        ZSTD_inBuffer from{in.data(), in.size(), 0};
        ZSTD_outBuffer to{out.data(), out.size(), 0};
        const std::size_t result = ZSTD_decompressStream(context_.get(), &to, &from);
        check(result);
        in = in.subspan(from.pos);
        out = out.subspan(to.pos);
        return result == 0;
    }

private:
    static constexpr int window_bits = 27;

    void check(std::size_t result) const {
        switch (ZSTD_getErrorCode(result)) {
        case ZSTD_error_no_error: return;
        case ZSTD_error_memory_allocation: throw std::bad_alloc{};
        case ZSTD_error_frameParameter_windowTooLarge:
            fail(ErrorCode::assert_exception, "its zstd window is over the limit of ", (1 << window_bits) >> 20,
                 " MiB; unpack it with `zstd -d --long=31`, to a file or into a pipe");
        default: damaged();
        }
    }

    std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

}  // namespace

std::unique_ptr<Decompressor> Decompressor::for_content(Bytes start) {
    const std::string_view text{reinterpret_cast<const char*>(start.data()), start.size()};
    if (text.starts_with("\x1f\x8b")) return std::make_unique<Gzip>();
    if (text.starts_with("BZh")) return std::make_unique<Bzip2>();
    if (text.starts_with("\3757zXZ")) return std::make_unique<Xz>();
    if (start.size() < sizeof(std::uint32_t)) return nullptr;
    // pzstd puts a skippable frame first.
    const auto magic = from_bytes<std::uint32_t>(start);
    if (magic == ZSTD_MAGICNUMBER || (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START)
        return std::make_unique<Zstd>();
    return nullptr;
}

void Decompressor::damaged() const {
    fail(ErrorCode::assert_exception, "the ", name(),
         " data is damaged: it cannot be decoded, or has a wrong checksum");
}

}  // namespace oribi::chain
