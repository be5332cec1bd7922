#include "tools/chain/input_stream.hpp"

#include "support/output_file.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <libdeflate.h>

#include <functional>

namespace oribi::chain {
namespace {

constexpr std::size_t chunk_size = 256 * 1024;
constexpr ErrorCode malformed = ErrorCode::assert_exception;

/// One libarchive reader, over bytes that a function supplies.
class Unpacker {
public:
    /// It gives nothing at the end.
    using Source = std::function<Bytes()>;
    enum class Layer : std::uint8_t { compression, container };

    Unpacker(Layer layer, Source source) : source_{std::move(source)} {
        if (!reader_) throw std::bad_alloc{};
        // Some of the other filters would run a program that the content chooses.
        if (layer == Layer::compression) {
            for (const auto support : {archive_read_support_filter_bzip2, archive_read_support_filter_gzip,
                                       archive_read_support_filter_xz, archive_read_support_filter_zstd})
                check(support(reader_.get()));
        } else {
            check(archive_read_support_format_tar(reader_.get()));
        }
        check(archive_read_support_format_raw(reader_.get()));
        check(archive_read_support_format_empty(reader_.get()));
        check(archive_read_open(reader_.get(), this, nullptr, supply, nullptr));
    }
    Unpacker(const Unpacker&) = delete;
    Unpacker& operator=(const Unpacker&) = delete;
    ~Unpacker() = default;

    /// What is no archive counts as one file, or as none if it is empty.
    bool next_file() {
        archive_entry* entry = nullptr;
        return in_file_ = check(archive_read_next_header(reader_.get(), &entry)) != ARCHIVE_EOF;
    }

    /// The next part of that file.
    Bytes read() {
        if (!in_file_) return {};
        // Only a member of an archive can have holes, which this fills.
        if (is_tar())
            return Bytes{buffer_}.first(check(archive_read_data(reader_.get(), buffer_.data(), buffer_.size())));
        const void* data = nullptr;
        std::size_t size = 0;
        la_int64_t offset = 0;
        in_file_ = check(archive_read_data_block(reader_.get(), &data, &size, &offset)) != ARCHIVE_EOF;
        return {static_cast<const std::byte*>(data), size};
    }

    [[nodiscard]] int compression() const { return archive_filter_code(reader_.get(), 0); }
    [[nodiscard]] const char* compression_name() const { return archive_filter_name(reader_.get(), 0); }
    [[nodiscard]] bool is_tar() const {
        return (archive_format(reader_.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR;
    }

private:
    static la_ssize_t supply(archive* /*reader*/, void* context, const void** data) noexcept {
        auto& self = *static_cast<Unpacker*>(context);
        try {
            const Bytes bytes = self.source_();
            *data = bytes.data();
            self.drained_ = bytes.empty();
            return std::ssize(bytes);
        } catch (...) {
            self.failure_ = std::current_exception();
            return ARCHIVE_FATAL;
        }
    }

    /// A warning is about a member's name or owner.
    la_ssize_t check(la_ssize_t result) const {
        if (failure_) std::rethrow_exception(failure_);
        if (result >= 0 || result == ARCHIVE_WARN) return std::max<la_ssize_t>(result, 0);
        const char* cause = archive_error_string(reader_.get());
        fail(malformed, "the packed data ", drained_ ? "ends too early or " : "",
             "is damaged: ", cause != nullptr ? cause : "it cannot be read");
    }

    Source source_;
    std::exception_ptr failure_;
    bool drained_ = false;
    bool in_file_ = false;
    Blob buffer_ = Blob(chunk_size);
    std::unique_ptr<archive, decltype(&archive_read_free)> reader_{archive_read_new(), archive_read_free};
};

/// A file as it is without its compression.
class Inflater {
public:
    explicit Inflater(std::filesystem::path path) : path_{std::move(path)} { unpacker_.next_file(); }

    Bytes read() {
        const Bytes bytes = unpacker_.read();
        inflated_ += bytes.size();
        require(inflated_ <= InputStream::allowance + InputStream::max_ratio * stored_, malformed,
                "it inflates to over ", InputStream::max_ratio, " times its size; if that is right, unpack it first");
        if (unpacker_.compression() == ARCHIVE_FILTER_GZIP) check_gzip(bytes);
        return bytes;
    }

    [[nodiscard]] const Unpacker& unpacker() const noexcept { return unpacker_; }

    [[nodiscard]] double part_read() const noexcept {
        std::error_code no_size;
        const std::uintmax_t size = file_size(path_, no_size);
        return no_size || size == 0 ? 0 : static_cast<double>(stored_) / static_cast<double>(size);
    }

private:
    Bytes read_stored() {
        const Bytes bytes{buffer_.data(), file_ ? std::fread(buffer_.data(), 1, buffer_.size(), file_.get()) : 0};
        if (!file_ || std::ferror(file_.get()) != 0)
            throw InputError{concat(path_.string(), ": ", std::generic_category().message(errno))};
        stored_ += bytes.size();
        for (const std::byte byte : bytes.last(std::min(bytes.size(), sizeof tail_)))
            tail_ = tail_ >> 8 | std::to_integer<std::uint64_t>(byte) << 56;
        return bytes;
    }

    /// libarchive passes over gzip's checksum and size, which end the file. Another size means several members.
    void check_gzip(Bytes inflated) {
        if (!inflated.empty())
            checksum_ = libdeflate_crc32(checksum_, inflated.data(), inflated.size());
        else if (tail_ >> 32 == static_cast<std::uint32_t>(inflated_))
            require(static_cast<std::uint32_t>(tail_) == checksum_, malformed, "the gzip data has a wrong checksum");
    }

    std::filesystem::path path_;
    Blob buffer_ = Blob(chunk_size);
    FileHandle file_{std::fopen(path_.c_str(), "rbe")};
    std::uint64_t stored_ = 0;
    std::uint64_t inflated_ = 0;
    std::uint64_t tail_ = 0;  ///< The last eight bytes that were read.
    std::uint32_t checksum_ = 0;
    Unpacker unpacker_{Unpacker::Layer::compression, [this] { return read_stored(); }};
};

}  // namespace

class InputStream::Layers {
public:
    Layers(const std::filesystem::path& path, std::uint32_t magic) : magic_{magic}, inflater_{path} {}

    Bytes read() {
        if (ended_) return {};
        if (!std::exchange(started_, true)) {
            const Bytes first = next_candidate();
            require(!first.empty() || !container_.is_tar(), malformed, "no file in this tar archive is a snapshot");
            return first;
        }
        if (const Bytes bytes = container_.read(); !bytes.empty()) return bytes;
        require(next_candidate().empty(), malformed, "this tar archive holds more than one snapshot");
        // The checksum comes after the padding of an archive.
        while (!inflater_.read().empty()) {
        }
        ended_ = true;
        return {};
    }

    [[nodiscard]] const Inflater& inflater() const noexcept { return inflater_; }

private:
    /// The start of the next file that may be the one.
    Bytes next_candidate() {
        while (container_.next_file()) {
            const Bytes start = container_.read();
            if (!container_.is_tar() || (start.size() >= sizeof magic_ && from_bytes<std::uint32_t>(start) == magic_))
                return start;
        }
        return {};
    }

    std::uint32_t magic_;
    bool started_ = false;
    bool ended_ = false;
    Inflater inflater_;
    Unpacker container_{Unpacker::Layer::container, [this] { return inflater_.read(); }};
};

std::optional<std::string> packing_of(const std::filesystem::path& file) try {
    Inflater inflater{file};
    if (const Unpacker& outer = inflater.unpacker(); outer.compression() != ARCHIVE_FILTER_NONE)
        return concat("compressed with ", outer.compression_name());
    Unpacker container{Unpacker::Layer::container, [&] { return inflater.read(); }};
    if (container.next_file() && container.is_tar()) return "a tar archive";
    return std::nullopt;
} catch (const Error&) {
    return std::nullopt;
}

InputStream::InputStream(const std::filesystem::path& path, std::uint32_t magic) try
    : layers_{std::make_unique<Layers>(path, magic)} {
} catch (const Error& error) {
    throw InputError{concat(path.string(), ": ", error.what())};
}

InputStream::~InputStream() = default;

double InputStream::part_read() const noexcept { return layers_->inflater().part_read(); }

bool InputStream::refill() {
    unread_ = layers_->read();
    produced_ += unread_.size();
    return !unread_.empty();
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
