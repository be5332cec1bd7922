#include "tools/chain/input_stream.hpp"

#include "support/input_file.hpp"
#include "tools/chain/decompressor.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <functional>

namespace oribi::chain {
namespace {

constexpr std::size_t chunk_size = 256 * 1024;
constexpr ErrorCode malformed = ErrorCode::assert_exception;

/// The files of a tar archive, over bytes that a function supplies.
class Unpacker {
public:
    /// It gives nothing at the end.
    using Source = std::function<Bytes()>;

    explicit Unpacker(Source source) : source_{std::move(source)} {
        if (!reader_) throw std::bad_alloc{};
        check(archive_read_support_format_tar(reader_.get()));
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
        fail(malformed, "the tar archive ", drained_ ? "ends too early or " : "",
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
    explicit Inflater(std::filesystem::path path) : file_{InputFile::or_pipe(std::move(path))} {
        refill();
        decompressor_ = Decompressor::for_content(unread_);
    }

    /// Gives nothing at the end, and only once every checksum has been proved.
    Bytes read() {
        if (!decompressor_) return refill() ? std::exchange(unread_, {}) : Bytes{};
        std::span<std::byte> room{output_};
        while (!room.empty() && (in_member_ || find_member())) {
            const bool has_input = refill();
            const std::size_t room_before = room.size();
            in_member_ = !decompressor_->decode(unread_, room);
            require(has_input || !in_member_ || room.size() != room_before, malformed, "the ", decompressor_->name(),
                    " data ends too early");
        }
        const Bytes bytes = Bytes{output_}.first(output_.size() - room.size());
        // An inner layer would be given far more input than the file has, and could spend any time on it.
        if (const auto inner = inflated_ == 0 ? Decompressor::for_content(bytes) : nullptr)
            fail(malformed, "it is compressed twice, with ", inner->name(), " and then ", decompressor_->name(),
                 "; unpack it first");
        check_growth(inflated_ += bytes.size());
        return bytes;
    }

    /// Throws if `size` bytes are too many to have come from what was read of the file.
    void check_growth(std::uint64_t size) const {
        require(size <= InputStream::allowance + InputStream::max_ratio * stored_, malformed, "it inflates to over ",
                InputStream::max_ratio, " times its size; if that is right, unpack it first");
    }

    /// Null for a file that is not compressed.
    [[nodiscard]] const Decompressor* decompressor() const noexcept { return decompressor_.get(); }

    [[nodiscard]] double part_read() const noexcept {
        return file_.size() == 0 ? 0 : static_cast<double>(stored_) / static_cast<double>(file_.size());
    }

private:
    /// Returns whether any of the file is left.
    bool refill() {
        if (!unread_.empty()) return true;
        unread_ = file_.read_next(input_);
        stored_ += unread_.size();
        return !unread_.empty();
    }

    /// Passes over zeros, with which tapes and xz pad a file. Anything else must be another member.
    bool find_member() {
        while (refill()) {
            unread_ = {std::ranges::find_if(unread_, [](std::byte byte) { return byte != std::byte{}; }),
                       unread_.end()};
            if (unread_.empty()) continue;
            decompressor_->start_member();
            return true;
        }
        return false;
    }

    InputFile file_;
    Blob input_ = Blob(chunk_size);
    Blob output_ = Blob(chunk_size);
    Bytes unread_;
    std::unique_ptr<Decompressor> decompressor_;
    bool in_member_ = false;
    std::uint64_t stored_ = 0;
    std::uint64_t inflated_ = 0;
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
        if (const Bytes bytes = read_file(); !bytes.empty()) return bytes;
        require(next_candidate().empty(), malformed, "this tar archive holds more than one snapshot");
        // The checksum comes after the padding of an archive.
        while (!inflater_.read().empty()) {
        }
        ended_ = true;
        return {};
    }

    [[nodiscard]] const Inflater& inflater() const noexcept { return inflater_; }

private:
    /// The holes of a sparse file take no room in its archive, so the files have a count of their own.
    Bytes read_file() {
        const Bytes bytes = container_.read();
        inflater_.check_growth(extracted_ += bytes.size());
        return bytes;
    }

    /// The start of the next file that may be the one.
    Bytes next_candidate() {
        while (container_.next_file()) {
            const Bytes start = read_file();
            if (!container_.is_tar() || (start.size() >= sizeof magic_ && from_bytes<std::uint32_t>(start) == magic_))
                return start;
        }
        return {};
    }

    std::uint32_t magic_;
    std::uint64_t extracted_ = 0;
    bool started_ = false;
    bool ended_ = false;
    Inflater inflater_;
    Unpacker container_{[this] { return inflater_.read(); }};
};

std::optional<std::string> packing_of(const std::filesystem::path& file) try {
    Inflater inflater{file};
    if (const Decompressor* decompressor = inflater.decompressor())
        return concat("compressed with ", decompressor->name());
    Unpacker container{[&] { return inflater.read(); }};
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
