#pragma once

#include "tools/chain/blocks/block_log.hpp"
#include "tools/chain/execution/contracts.hpp"

#include <oribi/antelope/known_keys.hpp>

namespace oribi::replay {

struct LoadedCode {
    antelope::Digest hash;
    antelope::Contract contract;
};

/// Loads the large contracts that a batch sets, so that the executing thread need not. It looks at no state, and skips
/// what is faulty.
[[nodiscard]] std::vector<LoadedCode> load_new_code(const Engine& engine, const chain::BlockBatch& batch);

/// Recovers the keys that a batch's contracts are likely to ask for, in place of those of the last one.
void guess_keys(const chain::BlockBatch& batch, antelope::KnownKeys& keys);

/// Reads far ahead of the replay and starts compiling the code that it finds set or called. It runs only while the
/// replay would be waiting for the compiler anyway, so it costs nothing and keeps the other cores busy.
class Scout {
public:
    Scout(const chain::BlockLog& log, const chain::State& state, chain::Contracts& contracts)
        : reader_{log, 0}, state_{state}, contracts_{contracts} {}

    /// Looks at one more batch between `replayed` and the block `last`. False if there is nothing to do for now.
    bool advance(const chain::LogPosition& replayed, std::uint32_t last);

private:
    void visit(const chain::Block& block);

    chain::BlockReader reader_;
    chain::BlockBatch batch_;
    const chain::State& state_;
    chain::Contracts& contracts_;
    std::deque<std::uint32_t> found_in_;  ///< The blocks of the code that the replay has not reached.
};

}  // namespace oribi::replay
