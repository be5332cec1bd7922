// An input is a message from a peer, without its length. A block goes as far as it can without a valid signature.

#include "tests/fuzz/target.hpp"
#include "tools/chain/blocks/block_log.hpp"
#include "tools/chain/snapshot/snapshot.hpp"
#include "tools/follower/messages.hpp"
#include "tools/follower/received_block.hpp"

namespace oribi::fuzz {
namespace {

using namespace chain;
using namespace follower;

constexpr std::uint32_t parents[] = {110, 989, 1040};

std::vector<Input> seeds() {
    std::vector inputs{bytes_of(Handshake{.address = "host:9876"}),
                       bytes_of(GoAway{}),
                       bytes_of(TimeMessage{}),
                       bytes_of(RangeRequest{}),
                       bytes_of(Notice{.blocks = {IdList::Mode::catch_up, 5, {Digest{}, Digest{}}}}),
                       bytes_of(BranchRequest{})};
    const BlockLog log{ORIBI_SOURCE_DIR "/tests/data/history"};
    BlockBatch batch;
    for (const std::uint32_t parent : parents) {
        BlockReader{log, parent + 1}.read(batch, parent + 1);
        inputs.push_back(to_bytes(BlockMessage::kind, Verbatim{block_bytes(batch.blocks.at(0), batch.transactions)}));
    }
    return inputs;
}

void run(Bytes input) try {
    static const std::vector<SharedHeaderState> states = [] {
        std::vector<SharedHeaderState> loaded;
        for (const std::uint32_t parent : parents)
            loaded.push_back(
                load_snapshot(concat(ORIBI_SOURCE_DIR "/tests/data/history/snapshot-", parent, ".bin.gz"))->head);
        return loaded;
    }();
    if (!std::holds_alternative<BlockMessage>(parse_message(input))) return;
    ReceivedBlock received{0, {input.begin(), input.end()}};
    for (const SharedHeaderState& parent : states) {
        if (parent->id() != received.block().header.previous) continue;
        const CheckedHeader checked = check_header(*parent, received.block(), Validation::everything);
        BlockDecoder{}.expand(received.batch.blocks.front(), received.batch);
        (void)verify_signatures(received.block(), checked.endorsement.value());
    }
} catch (const Error&) {
    return;
} catch (const Divergence&) {
    return;
}

}  // namespace

constinit const Target peer_message_target{"peer_message", seeds, run};

}  // namespace oribi::fuzz
