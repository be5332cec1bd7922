#pragma once

// A file of a state-history log, in a node's format of version 0. An entry is a header, a body, and the offset of the
// header. The index beside the file has one such offset for each block. At a fork a node appends the new entries and
// leaves the old ones in the file, so only the index and the order of the entries say which count.

#include "support/input_file.hpp"
#include "support/output_file.hpp"
#include "tools/history/buffer.hpp"
#include "tools/history/options.hpp"

namespace oribi::history {

/// An entry whose framing is sound. Its body may be anything.
struct Entry {
    antelope::Digest id{};
    std::uint64_t start = 0;
    std::uint64_t body_size = 0;

    [[nodiscard]] std::uint32_t block() const noexcept;
    [[nodiscard]] std::uint64_t end() const noexcept;
};

/// What a file holds. Its functions throw `InputError` and `std::system_error`.
struct LogPart {
    /// In `unindexed`, for a block whose entry damage has made impossible to find.
    static constexpr std::uint64_t lost = ~std::uint64_t{0};

    std::filesystem::path path;
    std::uint32_t first = 0;
    std::uint32_t count = 0;
    std::uint64_t end = 0;      ///< Where the last whole entry ends. A killed writer leaves a part of one after it.
    std::uint32_t indexed = 0;  ///< So many entries at the start are in the index.
    std::vector<std::uint64_t> unindexed;  ///< The offsets of the rest.

    /// Changes nothing. A file that does not exist is empty.
    [[nodiscard]] static LogPart inspect(const std::filesystem::path& path);

    [[nodiscard]] std::uint32_t last() const noexcept { return first + count - 1; }
    [[nodiscard]] BlockRange range() const noexcept { return {first - 1, last()}; }
    [[nodiscard]] std::filesystem::path index_path() const;
    /// The file and its index hold exactly what this says, so a `PartWriter` would have nothing to mend.
    [[nodiscard]] bool is_tidy() const;

    /// Forgets the entries after this block, which is not before `first`. A `PartWriter` then cuts them off.
    void end_with(std::uint32_t block);

    // Wherever these are killed, `inspect` still finds every entry of a log that is left.
    void rename(const std::filesystem::path& to);
    void remove() const;
};

/// Finds and reads entries. Any thread may use it.
class PartReader {
public:
    explicit PartReader(LogPart part);

    [[nodiscard]] const LogPart& part() const noexcept { return part_; }

    /// Nothing if the framing of the entry, or its place in the index, is damaged.
    [[nodiscard]] std::optional<Entry> find(std::uint32_t block) const;
    /// The entry that follows another in the file, if it is of the next block.
    [[nodiscard]] std::optional<Entry> after(const Entry& entry) const;
    /// Throws if `find` gives nothing.
    [[nodiscard]] Entry get(std::uint32_t block) const;

    /// Fills `out` from an offset into the body, or less of it at the body's end.
    Bytes read(const Entry& entry, std::uint64_t offset, std::span<std::byte> out) const;
    /// Hands the inflated body to `take` in pieces, until that returns false. Returns false if it found damage.
    [[nodiscard]] bool inflate(const Entry& entry, const std::function<bool(Bytes)>& take) const;
    /// The same into `out`, which must have the inflated size.
    [[nodiscard]] bool inflate(const Entry& entry, std::span<std::byte> out) const;
    /// The entries of older nodes do not state it, and are inflated to find it.
    [[nodiscard]] std::uint64_t inflated_size(const Entry& entry) const;

private:
    LogPart part_;
    InputFile log_;
    std::optional<InputFile> index_;
};

/// Adds entries to a file, after cutting off a torn one and completing the index.
class PartWriter {
public:
    explicit PartWriter(LogPart part);

    /// `deflated` is in zlib's format.
    void append(const antelope::Digest& id, std::uint64_t inflated_size, Bytes deflated);
    /// The same for the first entry of a file, when that is too large for memory. `produce` hands it to a function in
    /// deflated pieces, and returns the inflated size.
    void append_first(const antelope::Digest& id, const std::function<std::uint64_t(const ByteSink&)>& produce);
    /// Copies an entry of another file as it is.
    void copy(const PartReader& from, const Entry& entry);
    /// Copies those entries of another file that come after the last one here.
    void append_rest(const LogPart& other);

    void flush();
    /// Waits for the disk.
    void sync();

    /// As it will be once flushed.
    [[nodiscard]] const LogPart& part() const noexcept { return part_; }

private:
    void end_entry(const antelope::Digest& id);

    LogPart part_;
    OutputFile log_;
    OutputFile index_;
    antelope::Blob buffer_;
};

}  // namespace oribi::history
