#include "tools/bench/chain_maker.hpp"

#include "tools/chain/execution/native_actions.hpp"

namespace oribi::chain {
namespace {

std::unique_ptr<ChainState> prepared(const Genesis& genesis, const std::function<void(State&)>& prepare) {
    std::unique_ptr<ChainState> chain = ChainState::at(genesis);
    if (prepare) prepare(chain->state);
    // The header state lists the features that the state now has.
    LegacyState first = *chain->head->legacy;
    first.features.reset();
    chain->head = HeaderState::of(std::move(first), {}, chain->state.features);
    return chain;
}

}  // namespace

ChainMaker::ChainMaker(const Engine& engine, const std::filesystem::path& log, const Genesis& genesis,
                       const std::function<void(State&)>& prepare)
    : log_{BlockLogWriter::create(log, genesis)},
      contracts_{engine},
      controller_{prepared(genesis, prepare), contracts_, Validation::own_blocks} {}

OpenBlock& ChainMaker::open_block() {
    if (!open_) open_ = controller_.build(controller_.head().header().slot + 1);
    return *open_;
}

void ChainMaker::push(Name action, const Blob& data) {
    static constexpr PermissionLevel signer{system_account, active_permission};
    push({system_account, action, {&signer, 1}, data});
}

void ChainMaker::push(const Action& action) {
    OpenBlock& block = open_block();
    const Blob packed = to_bytes(Transaction{
        .expiration = static_cast<std::uint32_t>(time_of(chain().head->header().slot) / one_second + 60),
        .ref_block_num = static_cast<std::uint16_t>(chain().block()),
        .ref_block_prefix = static_cast<std::uint32_t>(block.receipts().size()),
        .actions = {to_bytes(action), 1},
    });
    const Config& config = chain().state.parameters.config;
    // What a node bills besides the bytes: 16 for their envelope, and 1 for an empty list of signatures.
    const Cost cost{config.min_transaction_cpu_usage,
                    config.base_per_transaction_net_usage + 16 + 1 + packed.size() + net_word - 1};
    if (const std::optional<Error> error = block.push({.transaction = packed}, checks::replay, cost).error)
        throw Error{*error};
}

void ChainMaker::set_code(Bytes wasm) { push("setcode"_n, to_bytes(SetCode{.account = system_account, .code = wasm})); }

void ChainMaker::finish_block() {
    open_block().seal(sign_with_development_key, {},
                      [&](const Block& block, Receipts receipts) { log_.append(block_bytes(block, receipts)); });
    open_.reset();
    controller_.commit_through(chain().block());
}

}  // namespace oribi::chain
