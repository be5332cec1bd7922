#include "tools/chain/start.hpp"

namespace oribi::chain {

bool starts_at_genesis(const BlockLog& log) { return log.oldest().genesis() && log.first() <= 2; }

std::unique_ptr<ChainState> start_from_genesis(const BlockLog& log, Network network,
                                               const std::filesystem::path& folder) {
    if (!starts_at_genesis(log))
        log.reject_missing(concat("the log starts at block ", log.first(),
                                  ", not at genesis, so it needs a snapshot of block ", log.first() - 1, " or later"));
    std::unique_ptr<ChainState> chain = ChainState::at(*log.oldest().genesis(), network, folder);
    if (log.first() == 1 && log.last() != 0)
        BlockCheck{1}.equal(Rule::genesis_id, log.header_of(1).id(), chain->head->id());
    return chain;
}

void check_continuity(const ChainState& chain, const std::filesystem::path& snapshot, const BlockLog& log) {
    const auto reject = [&](const auto&... cause) { throw InputError{concat(snapshot.string(), ": ", cause...)}; };
    const auto compare = [&](const std::string& what, const Digest& ours, const Digest& logged) {
        if (ours != logged)
            reject("it is from another chain than the log: ", what, " is ", to_hex(ours), " here but ", to_hex(logged),
                   " there");
    };
    compare("the chain id", chain.state.chain_id, log.oldest().chain_id());

    // Chains that began alike have the same id, but the snapshot also knows the ids of its last 65,536 blocks.
    const std::uint32_t block = chain.block();
    if (const std::uint32_t shared = std::min(block, log.last());
        log.first() <= log.last() && shared + 1 >= log.first()) {
        const Digest& known = chain.state.block_ids[shared % State::block_id_slots];
        if (Header::number_of(known) == shared)
            compare(concat("the id of block ", shared), known,
                    shared == log.last() ? log.header_of(shared).id() : log.header_of(shared + 1).previous);
    }
    if (block + 1 < log.first())
        reject("there is a gap between its block ", block, " and the log, which starts at block ", log.first());
    if (block > log.last())
        reject("there is a gap between the log, which ends at block ", log.last(), ", and its block ", block);
}

}  // namespace oribi::chain
