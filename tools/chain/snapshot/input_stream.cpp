#include "tools/chain/snapshot/input_stream.hpp"

#include "support/output_file.hpp"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

namespace oribi::chain {

class InputStream::Codec {
public:
    Codec() = default;
    Codec(const Codec&) = delete;
    Codec& operator=(const Codec&) = delete;
    virtual ~Codec() = default;

    /// Takes bytes off the front of `in`, and returns how many it put in `out`.
    virtual std::size_t inflate(Bytes& in, std::span<std::byte> out) = 0;

    bool between_frames = false;  ///< The input may end here.
};

namespace {

constexpr std::size_t chunk_size = 256 * 1024;
constexpr ErrorCode malformed = ErrorCode::assert_exception;

class Gzip final : public InputStream::Codec {
public:
    Gzip() {
        constexpr int with_gzip_header = 16;
        if (inflateInit2(&stream_, MAX_WBITS + with_gzip_header) != Z_OK) throw std::bad_alloc{};
    }
    ~Gzip() override { inflateEnd(&stream_); }

    std::size_t inflate(Bytes& in, std::span<std::byte> out) override {
        stream_.next_in = reinterpret_cast<const Bytef*>(in.data());
        stream_.avail_in = static_cast<uInt>(in.size());
        stream_.next_out = reinterpret_cast<Bytef*>(out.data());
        stream_.avail_out = static_cast<uInt>(out.size());
        const int result = ::inflate(&stream_, Z_NO_FLUSH);
        between_frames = result == Z_STREAM_END && inflateReset(&stream_) == Z_OK;
        require(between_frames || result == Z_OK || result == Z_BUF_ERROR, malformed, "the gzip data is damaged");
        in = in.last(stream_.avail_in);
        return out.size() - stream_.avail_out;
    }

private:
    z_stream stream_{};
};

/// The library refuses a window over 128 MiB.
class Zstd final : public InputStream::Codec {
public:
    Zstd() {
        if (!context_) throw std::bad_alloc{};
    }

    std::size_t inflate(Bytes& in, std::span<std::byte> out) override {
        ZSTD_inBuffer source{in.data(), in.size(), 0};
        ZSTD_outBuffer target{out.data(), out.size(), 0};
        const std::size_t result = ZSTD_decompressStream(context_.get(), &target, &source);
        require(ZSTD_isError(result) == 0, malformed, "zstd cannot read it: ", ZSTD_getErrorName(result));
        between_frames = result == 0;
        in = in.subspan(source.pos);
        return target.pos;
    }

private:
    std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

std::unique_ptr<InputStream::Codec> codec_for(Bytes start) {
    if (start.size() < sizeof(std::uint32_t)) return nullptr;
    const auto magic = from_bytes<std::uint32_t>(start);
    if ((magic & 0xffff) == 0x8b1f) return std::make_unique<Gzip>();
    if (magic == ZSTD_MAGICNUMBER || (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START)
        return std::make_unique<Zstd>();
    return nullptr;
}

}  // namespace

struct InputStream::File {
    std::filesystem::path path;
    FileHandle handle{std::fopen(path.c_str(), "rbe")};
    Blob buffer = Blob(chunk_size);
    Bytes unread;
    std::uint64_t total = 0;

    /// Leaves `unread` empty only at the end.
    void fill() {
        if (!unread.empty()) return;
        if (handle) unread = {buffer.data(), std::fread(buffer.data(), 1, buffer.size(), handle.get())};
        if (!handle || std::ferror(handle.get()) != 0)
            throw InputError{concat(path.string(), ": ", std::generic_category().message(errno))};
        total += unread.size();
    }
};

InputStream::InputStream(const std::filesystem::path& path) : file_{new File{path}} {
    file_->fill();
    codec_ = codec_for(file_->unread);
    if (codec_) inflated_.resize(chunk_size);
}

InputStream::~InputStream() = default;

bool InputStream::refill() {
    while (unread_.empty()) {
        file_->fill();
        const bool drained = file_->unread.empty();
        if (drained && (!codec_ || codec_->between_frames)) return false;
        unread_ = codec_ ? Bytes{inflated_}.first(codec_->inflate(file_->unread, inflated_))
                         : std::exchange(file_->unread, {});
        require(!drained || !unread_.empty(), malformed, "the compressed data ends too early");
    }
    produced_ += unread_.size();
    require(produced_ <= allowance + max_ratio * file_->total, malformed, "it inflates to over ", max_ratio,
            " times its size; if that is right, unpack it first");
    return true;
}

Bytes InputStream::take_some(std::uint64_t most) {
    require(!at_end(), ErrorCode::out_of_range_exception, "the file ends too early");
    const std::size_t size = std::min<std::uint64_t>(most, unread_.size());
    return std::exchange(unread_, unread_.subspan(size)).first(size);
}

void InputStream::read_across(std::byte* out, std::size_t size) {
    for (const std::byte* end = out + size; out != end;) out = std::ranges::copy(take_some(end - out), out).out;
}

void InputStream::skip(std::uint64_t size) {
    while (size != 0) size -= take_some(size).size();
}

}  // namespace oribi::chain
