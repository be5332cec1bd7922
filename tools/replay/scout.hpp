#pragma once

#include "tools/chain/blocks/block_log.hpp"
#include "tools/chain/execution/contracts.hpp"

#include <oribi/antelope/known_keys.hpp>

namespace oribi::replay {

using namespace chain;

struct LoadedCode {
    Digest hash;
    Contract contract;
};

/// Loads the large contracts that a batch sets, so that the executing thread need not. It looks at no state, and skips
/// what is faulty.
[[nodiscard]] std::vector<LoadedCode> load_new_code(const Engine& engine, const BlockBatch& batch);

/// Recovers the keys that a batch's contracts are likely to ask for, in place of those of the last one.
void guess_keys(const BlockBatch& batch, KnownKeys& keys);

/// Reads far ahead of the replay and starts compiling the code that it finds set or called. It runs only while the
/// replay would be waiting for the compiler anyway, so it costs nothing and keeps the other cores busy.
class Scout {
public:
    Scout(const BlockLog& log, const State& state, Contracts& contracts)
        : reader_{log, 0}, state_{state}, contracts_{contracts} {}

    /// Looks at one more batch between `replayed` and the block `last`. False if there is nothing to do for now.
    bool advance(const LogPosition& replayed, std::uint32_t last);

private:
    void visit(const Block& block);

    BlockReader reader_;
    BlockBatch batch_;
    const State& state_;
    Contracts& contracts_;
    std::deque<std::uint32_t> found_in_;  ///< The blocks of the code that the replay has not reached.
};

}  // namespace oribi::replay
