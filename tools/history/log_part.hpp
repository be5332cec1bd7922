#pragma once

// A file of a state-history log, in a node's format of version 0. An entry is a header, a body, and the offset of the
// header. The index beside the file has those offsets alone.

#include "support/output_file.hpp"
#include "tools/chain/input_file.hpp"
#include "tools/history/buffer.hpp"

namespace oribi::history {

/// What a file holds. Its functions throw `InputError` and `std::system_error`.
struct LogPart {
    std::filesystem::path path;
    std::uint32_t first = 0;
    std::uint32_t count = 0;
    std::uint64_t end = 0;                 ///< Of the last whole entry. A killed writer leaves a part of one after it.
    std::uint32_t indexed = 0;             ///< So many entries at the start are in the index.
    std::vector<std::uint64_t> unindexed;  ///< The offsets of the rest.

    /// Changes nothing. A file that does not exist is empty.
    [[nodiscard]] static LogPart inspect(const std::filesystem::path& path);

    [[nodiscard]] std::uint32_t last() const noexcept { return first + count - 1; }
    [[nodiscard]] Digest id_of(std::uint32_t block) const;

    // Wherever these are killed, `inspect` still finds every entry of a log that is left.
    void rename(const std::filesystem::path& to);
    void remove() const;
};

/// Adds entries to a file, after cutting off a torn one and completing the index.
class PartWriter {
public:
    explicit PartWriter(LogPart part);

    /// `deflated` is in zlib's format.
    void append(const Digest& id, std::uint64_t inflated_size, Bytes deflated);
    /// The same for the first entry of a file, when that is too large for memory. `produce` hands it to a function in
    /// deflated pieces, and returns the inflated size.
    void append_first(const Digest& id, const std::function<std::uint64_t(const ByteSink&)>& produce);
    /// Copies those entries of another file that come after the last one here.
    void append_rest(const LogPart& other);

    void flush();
    /// Waits for the disk.
    void sync();

    /// As it will be once flushed.
    [[nodiscard]] const LogPart& part() const noexcept { return part_; }

private:
    void end_entry(const Digest& id);

    LogPart part_;
    OutputFile log_;
    OutputFile index_;
};

}  // namespace oribi::history
