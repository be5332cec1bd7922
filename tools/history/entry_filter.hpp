#pragma once

#include "tools/history/buffer.hpp"

namespace oribi::history {

/// The contracts and tables that a stream is limited to. Its functions throw `Error` for a malformed entry.
struct EntryFilter {
    struct Wanted {
        antelope::Name contract{};
        std::optional<antelope::Name> table;  ///< Without one, all of its tables.
    };

    /// Reads `CONTRACT` or `CONTRACT:TABLE`.
    [[nodiscard]] static std::optional<Wanted> parse(std::string_view text);

    /// Keeps the transactions in which a wanted contract is called or notified, whole.
    [[nodiscard]] antelope::Blob traces(Bytes entry) const;
    /// Keeps the rows and keys of the wanted tables, and their contracts' ABIs and metadata. `produce` hands the entry
    /// over in pieces, since it may hold the whole state.
    [[nodiscard]] antelope::Blob deltas(const std::function<void(const ByteSink&)>& produce) const;

    std::vector<Wanted> wanted;  ///< With none, nothing is to be filtered.
};

}  // namespace oribi::history
