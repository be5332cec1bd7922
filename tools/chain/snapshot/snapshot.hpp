#pragma once

#include "support/draft_file.hpp"
#include "tools/chain/input_stream.hpp"
#include "tools/chain/snapshot/layout.hpp"
#include "tools/chain/snapshot/version.hpp"

#include <functional>

namespace oribi::chain {

/// Is told now and then how much of the work is done, from 0 to 1.
using OnProgress = std::function<void(double)>;

/// Reads a Spring snapshot of version 2 to 6 or 8, plain or packed, from a file or a pipe. The state is kept
/// in `folder`, if there is one. Throws `InputError`.
[[nodiscard]] std::unique_ptr<ChainState> load_snapshot(const std::filesystem::path& file,
                                                        const std::filesystem::path& folder = {},
                                                        const OnProgress& progress = {});

/// Reads a snapshot that is part of a longer stream. Throws `Error`.
[[nodiscard]] std::unique_ptr<ChainState> read_snapshot(InputStream& in, const std::filesystem::path& folder = {},
                                                        const OnProgress& progress = {});

/// Whether a snapshot of `version` can hold the state. Version 6 holds only a state from before Savanna.
[[nodiscard]] bool fits(const ChainState& chain, SnapshotVersion version);

/// Returns the integrity hash of that version. Throws `InputError` if the state does not fit.
Digest write_snapshot(const ChainState& chain, DraftFile& file, const OnProgress& progress = {},
                      SnapshotVersion version = SnapshotVersion::spring);

/// The hash over all of the state, as a node that writes `version` reports it. Throws `InputError` if the state does
/// not fit.
[[nodiscard]] Digest integrity_hash(const ChainState& chain, const OnProgress& progress = {},
                                    SnapshotVersion version = SnapshotVersion::spring);

/// The log line for the hash with which a chain has `started` or `stopped`. Scripts for nodeos look for these words,
/// and take what follows the fourth colon of the line.
[[nodiscard]] inline std::string hash_line(std::uint32_t block, std::string_view when, const Digest& hash) {
    return concat("block ", block, ": chain database ", when, " with hash: ", to_hex(hash));
}

/// Shows each row that a snapshot would have in a section. A contract table's rows come with two of their own.
void for_each_row(const ChainState& chain, layout::Section section, const std::function<void(Bytes)>& visit);

}  // namespace oribi::chain
