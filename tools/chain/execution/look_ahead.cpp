#include "tools/chain/execution/look_ahead.hpp"

#include "tools/chain/execution/native_actions.hpp"

namespace oribi::chain {
namespace {

Bytes code_set_by(const Action& action) try {
    return action.account == system_account && action.name == "setcode"_n ? from_bytes<SetCode>(action.data).code
                                                                          : Bytes{};
} catch (const Error&) {
    return {};
}

}  // namespace

void for_each_action(const BlockBatch& batch, std::size_t least_size,
                     const std::function<void(const Block&, const Action&, Bytes code)>& visit) {
    for (const Block& block : batch.blocks)
        for (const TransactionReceipt& receipt : batch.transactions_of(block))
            if (receipt.input.packed.size() >= least_size)
                for (const Action& action : receipt.input.view.actions) visit(block, action, code_set_by(action));
}

std::vector<NewCode> load_new_code(const Engine& engine, const BlockBatch& batch, FeatureSet features,
                                   const Limits& limits) {
    // Less is not worth looking for.
    constexpr std::size_t large = 4096;
    std::vector<NewCode> loaded;
    for_each_action(batch, large, [&](const Block& /*block*/, const Action& /*action*/, Bytes code) {
        if (code.size() < large) return;
        try {
            // The chain's own list of imports is applied when the action runs.
            const ValidModule module = antelope::admit(code, features, limits);
            const Digest hash = sha256(code);
            loaded.push_back({code, hash, module, {engine, module, hash}});
        } catch (const Error&) {
            return;  // Executing the action meets the error too, if it is one there.
        }
    });
    return loaded;
}

void guess_keys(const BlockBatch& batch, antelope::KnownKeys& keys) {
    // A shorter transaction has no room for a signature and what it signs.
    constexpr std::size_t holds_a_signature = 112;
    keys.clear();
    for_each_action(batch, holds_a_signature,
                    [&](const Block& /*block*/, const Action& action, Bytes /*code*/) { keys.guess(action); });
}

}  // namespace oribi::chain
