#include "tools/bench/chain_maker.hpp"

#include "tools/chain/execution/native_actions.hpp"

namespace oribi::chain {

ChainMaker::ChainMaker(const Engine& engine, const std::filesystem::path& log, const Genesis& genesis)
    : log_{log},
      index_{std::filesystem::path{log}.replace_extension(".index")},
      chain_{ChainState::at(genesis)},
      contracts_{engine},
      blocks_{chain_->state, chain_->head, contracts_} {
    constexpr std::uint32_t version = 3;
    pack(log_, version, chain_->block(), genesis, std::int64_t{-1});
    write(chain_->head.header(), {});
}

void ChainMaker::push(Name action, const Blob& data) {
    static constexpr PermissionLevel signer{system_account, active_permission};
    push({system_account, action, {&signer, 1}, data});
}

void ChainMaker::push(const Action& action) {
    Arena& arena = receipts_.arena;
    const Bytes packed = arena.store(Transaction{
        .expiration = static_cast<std::uint32_t>(time_of(chain_->head.header().slot) / one_second + 60),
        .ref_block_num = static_cast<std::uint16_t>(chain_->block()),
        .ref_block_prefix = static_cast<std::uint32_t>(transactions_.size()),
        .actions = {arena.store(action), 1},
    });
    TransactionReceipt& receipt = transactions_.emplace_back();
    receipt.cpu = chain_->state.parameters.config.min_transaction_cpu_usage;
    // What a node bills besides the bytes: 16 for their envelope, and 1 for an empty list of signatures.
    receipt.net_words = {static_cast<std::uint32_t>(
        (chain_->state.parameters.config.base_per_transaction_net_usage + 16 + 1 + packed.size() + 7) / 8)};
    receipt.packed = {.transaction = packed};
    receipt.input.decode(packed, arena);
    receipt.input.id = sha256(packed);
}

void ChainMaker::set_code(Bytes wasm) { push("setcode"_n, to_bytes(SetCode{.account = system_account, .code = wasm})); }

void ChainMaker::finish_block() {
    Header header{.slot = chain_->head.header().slot + 1, .producer = system_account, .previous = chain_->head.id()};
    blocks_.execute(header, transactions_, receipts_);
    hasher_.digest(receipts_.receipts, chain_->state.features);
    header.action_root = hasher_.root(Tree::legacy);
    header.transaction_root = decoder_.transaction_root(Tree::legacy, transactions_);
    const LegacyState& legacy = *chain_->head.legacy;
    const Signature signature =
        sign_with_development_key(signing_digest(header, legacy.earlier_ids.root(), legacy.pending.hash));
    blocks_.seal({.header = header, .id = header.id(), .signature = signature});
    write(header, signature);
    transactions_.clear();
    receipts_.clear();
}

void ChainMaker::write(const Header& header, const Signature& signature) {
    constexpr VarUint none{0};
    constexpr VarUint packed_form{1};
    const std::uint64_t start = log_.size();
    pack(log_, header, signature);
    pack_count(log_, transactions_.size());
    for (const TransactionReceipt& r : transactions_)
        pack(log_, r.status, r.cpu, r.net_words, packed_form, none, r.packed->compression, none, r.packed->transaction);
    pack(log_, none, start);
    log_.flush();
    pack(index_, start);
    index_.flush();
}

}  // namespace oribi::chain
