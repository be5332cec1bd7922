#pragma once

#include "support/draft_file.hpp"
#include "tools/chain/snapshot/layout.hpp"

#include <functional>

namespace oribi::chain {

/// Reads a Spring snapshot of version 2 to 6 or 8, plain or packed, from a file or a pipe. Throws `InputError`.
[[nodiscard]] std::unique_ptr<ChainState> load_snapshot(const std::filesystem::path& file);

/// Writes version 8, and returns the integrity hash.
Digest write_snapshot(const ChainState& chain, DraftFile& file);

/// Spring's hash over all of the state.
[[nodiscard]] Digest integrity_hash(const ChainState& chain);

/// Shows each row that a snapshot would have in a section. A contract table's rows come with two of their own.
void for_each_row(const ChainState& chain, layout::Section section, const std::function<void(Bytes)>& visit);

}  // namespace oribi::chain
