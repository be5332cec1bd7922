#include "tools/replay/block_runner.hpp"

namespace oribi::replay {

BlockRunner::BlockRunner(State& state, Contracts& contracts, const Genesis& genesis)
    : state_{state}, transactions_{state, contracts} {
    initialize(state, genesis);
    head_ = {.slot = slot_of(genesis.time), .confirmed = 1, .action_root = state.chain_id};
    head_id_ = state.block_ids[1] = head_.id();
}

AppliedBlock BlockRunner::apply(const Block& block, std::span<const TransactionReceipt> transactions, ReceiptLog& log) {
    const Header& header = block.header;
    expect_hash(header.number(), "id of the previous block", header.previous, head_id_);
    if (header.slot <= head_.slot) throw Divergence{header.number(), "it is no later than the previous block"};
    if (header.proper()) throw std::runtime_error{"Savanna is not built yet"};
    transactions_.actions().block = {header.number(), header.slot, head_id_};
    try {
        activate_features(header);
    } catch (const Error& error) {
        throw Divergence{header.number(), concat("its header is invalid: ", error.what())};
    }
    transactions_.apply_onblock(head_, log);
    for (const TransactionReceipt& receipt : transactions) {
        try {
            apply(receipt, log);
        } catch (const Error& error) {
            throw Divergence{header.number(), concat("transaction ", to_hex(receipt.input.id), " failed with ",
                                                     error.name(), ": ", error.what())};
        }
    }
    state_.finish_block(header.number(), header.slot, block.id);
    head_ = header;
    head_id_ = block.id;
    return {state_.features, log.receipts.size(), log.transactions.size()};
}

void BlockRunner::activate_features(const Header& header) {
    constexpr ErrorCode code = ErrorCode::protocol_feature_exception;
    const auto digests = find_extension<std::vector<Digest>>(header.extensions, HeaderExtension::features);
    for (const Digest& digest : digests.value_or(std::vector<Digest>{})) {
        const FeatureInfo* info = find_feature(digest);
        require(info != nullptr, code, "it activates the unknown protocol feature ", to_hex(digest));
        require(!state_.features.has(info->feature) && state_.features.has(dependencies(info->feature)), code,
                "it activates ", info->name, " again or before a feature that it depends on");
        std::erase(state_.edit(state_.preactivated), digest);
        state_.activate(*info, header.number());
    }
    require(state_.preactivated.empty(), code, "it leaves out a pre-activated protocol feature");
}

void BlockRunner::apply(const TransactionReceipt& receipt, ReceiptLog& log) {
    if (!receipt.packed) throw std::runtime_error{"deferred transactions are not built yet"};
    const Status status = transactions_.apply(receipt.input, receipt.cost(), Checks::replay, log);
    require(status == receipt.status, ErrorCode::transaction_exception, "its status is ", to_string(status),
            ", but the block says ", to_string(receipt.status));
}

}  // namespace oribi::replay
