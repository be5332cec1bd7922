#include "tools/replay/scout.hpp"

#include "tools/chain/execution/native_actions.hpp"

namespace oribi::replay {
namespace {

using namespace chain;

/// More could push the contracts in use out of memory.
constexpr std::size_t most_ahead = 64;

/// A shorter transaction is not worth looking into.
constexpr std::size_t large_transaction = 4096;

/// A shorter one has no room for a signature and what it signs.
constexpr std::size_t holds_a_signature = 112;

bool sets_code(const Action& action) { return action.account == system_account && action.name == "setcode"_n; }

}  // namespace

std::vector<LoadedCode> load_new_code(const Engine& engine, const BlockBatch& batch) {
    std::vector<LoadedCode> loaded;
    for (const Block& block : batch.blocks) {
        for (const TransactionReceipt& receipt : batch.transactions_of(block)) {
            if (receipt.input.packed.size() < large_transaction) continue;
            try {
                for (const Action& action : receipt.input.view.actions) {
                    const Bytes code = sets_code(action) ? from_bytes<SetCode>(action.data).code : Bytes{};
                    if (code.size() >= large_transaction)
                        loaded.push_back({sha256(code), antelope::Contract{engine, code}});
                }
            } catch (const Error&) {
                continue;  // The replay reports it on getting there, if it matters.
            }
        }
    }
    return loaded;
}

void guess_keys(const BlockBatch& batch, antelope::KnownKeys& keys) {
    keys.clear();
    for (const Block& block : batch.blocks)
        for (const TransactionReceipt& receipt : batch.transactions_of(block))
            if (receipt.input.packed.size() >= holds_a_signature)
                for (const Action& action : receipt.input.view.actions) keys.guess(action);
}

bool Scout::advance(const LogPosition& replayed, std::uint32_t last) {
    while (!found_in_.empty() && found_in_.front() < replayed.block) found_in_.pop_front();
    if (found_in_.size() >= most_ahead) return false;
    if (reader_.position.block < replayed.block) reader_.position = replayed;
    try {
        reader_.read(batch_, last);
        for (const Block& block : batch_.blocks) visit(block);
    } catch (const std::runtime_error&) {
        return false;  // The replay reports it on getting there.
    }
    return !batch_.blocks.empty();
}

void Scout::visit(const Block& block) {
    const auto prepare = [&](const Digest& hash, Bytes code) {
        if (contracts_.holds(hash)) return;
        contracts_.prepare(hash, code);
        found_in_.push_back(block.header.number());
    };
    for (const TransactionReceipt& receipt : batch_.transactions_of(block)) {
        for (const Action& action : receipt.input.view.actions) {
            if (found_in_.size() >= most_ahead) return;
            const Account* called = state_.find_account(action.account);
            if (called != nullptr && called->code) prepare(called->code->hash, called->code->wasm);
            if (!sets_code(action)) continue;
            const Bytes code = from_bytes<SetCode>(action.data).code;
            prepare(sha256(code), code);
        }
    }
}

}  // namespace oribi::replay
