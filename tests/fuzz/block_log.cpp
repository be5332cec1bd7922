#include "tools/chain/blocks/block_log.hpp"

#include "tests/fuzz/target.hpp"
#include "tools/chain/consensus/header_state.hpp"

namespace oribi::fuzz {
namespace {

using namespace chain;

/// Short logs from all over the history chain, whole and pruned.
std::vector<Input> seeds() {
    const LogFile history{ORIBI_SOURCE_DIR "/tests/data/history/blocks.log"};
    std::vector<Input> inputs;
    for (std::uint32_t first = 1; first + 3 < history.last(); first += 13) {
        const bool pruned = first % 5 == 0;
        Writer log;
        pack(log, pruned ? 0x8000'0003U : 3U, first);
        first == 1 ? pack(log, *history.genesis()) : pack(log, history.chain_id());
        pack(log, std::int64_t{-1});
        for (std::uint32_t block = first; block < first + 3; ++block) {
            Blob bytes(history.locate(block + 1) - history.locate(block) - sizeof(std::uint64_t));
            const std::uint64_t offset = log.bytes.size();
            pack(log, Verbatim{history.read(history.locate(block), bytes)}, offset);
        }
        if (pruned) pack(log, std::uint32_t{2});
        inputs.push_back(std::move(log.bytes));
    }
    return inputs;
}

/// A changed transaction no longer fits its root, so the reader would never get to decode it.
void decode_transactions(const LogFile& file) try {
    Blob bytes(file.size());
    Reader in{file.read(file.locate(file.first()), bytes)};
    BlockBatch batch;
    Block block = BlockDecoder::split(in, batch);
    static BlockDecoder decoder;
    block.header.transaction_root =
        decoder.transaction_root(block.header.proper() ? Tree::savanna : Tree::legacy, batch.transactions);
    decoder.expand(block, batch);
    SavannaState state = SavannaState::first(block, {}, {});
    state.features.emplace();
    (void)state.record().digest;
} catch (const Error&) {
    return;
}

void run(Bytes input) try {
    const BlockLog log{as_file(input)};
    if (log.first() > log.last()) return;
    decode_transactions(log.oldest());
    check(log.locate(log.last()).offset <= input.size());
    BlockReader reader{log, log.first()};
    BlockBatch batch;
    do reader.read(batch, log.last());
    while (!batch.blocks.empty());
} catch (const InputError&) {
    return;
} catch (const Divergence&) {
    return;
}

}  // namespace

constinit const Target block_log_target{"block_log", seeds, run};

}  // namespace oribi::fuzz
