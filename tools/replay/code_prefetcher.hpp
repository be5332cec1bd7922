#pragma once

#include "tools/chain/blocks/block_log.hpp"
#include "tools/chain/execution/contracts.hpp"

namespace oribi::replay {

/// Reads far ahead of the replay and starts compiling the code that it finds set or called. It runs only while the
/// replay would be waiting for the compiler anyway, so it costs nothing and keeps the other cores busy.
class CodePrefetcher {
public:
    CodePrefetcher(const chain::BlockLog& log, const chain::State& state, chain::Contracts& contracts)
        : reader_{log, 0}, state_{state}, contracts_{contracts} {}

    /// Looks at one more batch between `replayed` and the block `last`. False if there is nothing to do for now.
    bool advance(const chain::LogPosition& replayed, std::uint32_t last);

private:
    chain::BlockReader reader_;
    chain::BlockBatch batch_;
    const chain::State& state_;
    chain::Contracts& contracts_;
    std::deque<std::uint32_t> found_in_;  ///< The blocks of the code that the replay has not reached.
};

}  // namespace oribi::replay
