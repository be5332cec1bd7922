#include "tools/devnode/boot.hpp"

#include "tools/abi/genesis_json.hpp"
#include "tools/chain/blocks/signing.hpp"
#include "tools/chain/development_key.hpp"
#include "tools/chain/execution/native_actions.hpp"
#include "tools/wat/assemble.hpp"

namespace oribi::devnode {
namespace {

using namespace chain;

/// Only a privileged contract can pre-activate a feature. This one takes any action of 32 bytes for a digest.
constexpr std::string_view activator = R"wat((module
  (import "env" "read_action_data" (func $read (param i32 i32) (result i32)))
  (import "env" "preactivate_feature" (func $preactivate (param i32)))
  (memory 1)
  (func (export "apply") (param i64 i64 i64)
    (if (i32.eq (call $read (i32.const 8) (i32.const 33)) (i32.const 32)) (then (call $preactivate (i32.const 8)))))))wat";

}  // namespace

Genesis genesis_before(std::optional<Time> first_block) {
    Genesis genesis = abi::default_genesis();
    if (first_block)
        genesis.time = std::clamp(*first_block - (boot_blocks + 1) * one_second, first_slot_time, genesis.time);
    return genesis;
}

bool is_boot_transaction(const Transaction& transaction) {
    return !transaction.actions.empty() &&
           std::ranges::equal((*transaction.actions.begin()).data,
                              to_bytes(SetCode{.account = system_account, .code = text::assemble(activator)}));
}

api::SignedTransaction boot_transaction(const ChainState& chain, BlockSlot slot, bool has_features,
                                        const std::optional<PublicKey>& key) {
    static constexpr PermissionLevel owner{system_account, owner_permission};
    Writer actions;
    std::uint32_t count = 0;
    const auto add = [&](Name action, const auto& data) {
        pack(actions, Action{system_account, action, {&owner, 1}, to_bytes(data)});
        ++count;
    };
    if (has_features) {
        add("setcode"_n, SetCode{.account = system_account, .code = text::assemble(activator)});
        for (const FeatureInfo& feature : all_features())
            if (feature.feature != Feature::preactivate_feature) add("activate"_n, feature.digest);
        add("setcode"_n, SetCode{.account = system_account});
    }
    if (key) {
        const Authority authority{.threshold = 1, .keys = {{*key, 1}}};
        add("updateauth"_n, UpdateAuth{system_account, active_permission, owner_permission, authority});
        add("updateauth"_n, UpdateAuth{system_account, owner_permission, Name{}, authority});
    }

    api::SignedTransaction boot{.transaction = serialize(transaction_for(*chain.head, slot, {actions.bytes, count}))};
    boot.add(sign_with_development_key(signing_digest(chain.state.chain_id, {.packed = boot.transaction})));
    return boot;
}

Transaction transaction_for(const HeaderState& head, BlockSlot slot, ActionList actions) {
    return {.expiration = static_cast<std::uint32_t>(time_of(slot) / one_second + 1),
            .ref_block_num = static_cast<std::uint16_t>(head.number()),
            .ref_block_prefix = block_prefix(head.id()),
            .actions = actions};
}

}  // namespace oribi::devnode
