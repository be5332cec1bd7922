#include "tools/devnode/boot.hpp"

#include "tools/chain/development_key.hpp"
#include "tools/chain/execution/native_actions.hpp"
#include "tools/wat/assemble.hpp"

namespace oribi::node {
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

Genesis new_genesis(BlockSlot slots_ago) {
    const auto now =
        std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::system_clock::now().time_since_epoch());
    return {.time = time_of(slot_of(std::max<Time>(now.count(), time_of(slots_ago))) - slots_ago),
            .key = development_key()};
}

SignedTransaction boot_transaction(const ChainState& chain, const PublicKey& key) {
    static constexpr PermissionLevel owner{system_account, owner_permission};
    Writer actions;
    std::uint32_t count = 0;
    const auto add = [&](Name action, const auto& data) {
        pack(actions, Action{system_account, action, {&owner, 1}, to_bytes(data)});
        ++count;
    };
    add("setcode"_n, SetCode{.account = system_account, .code = text::assemble(activator)});
    for (const FeatureInfo& feature : all_features())
        if (feature.feature != Feature::preactivate_feature) add("activate"_n, feature.digest);
    add("setcode"_n, SetCode{.account = system_account});
    const Authority authority{.threshold = 1, .keys = {{key, 1}}};
    add("updateauth"_n, UpdateAuth{system_account, active_permission, owner_permission, authority});
    add("updateauth"_n, UpdateAuth{system_account, owner_permission, Name{}, authority});

    SignedTransaction boot{
        .transaction = serialize({
            .expiration = static_cast<std::uint32_t>(time_of(chain.head.header().slot) / one_second + 60),
            .ref_block_num = static_cast<std::uint16_t>(chain.block()),
            .ref_block_prefix = block_prefix(chain.head.id()),
            .actions = {actions.bytes, count},
        })};
    boot.signatures.push_back(
        sign_with_development_key(signing_digest(chain.state.chain_id, {.packed = boot.transaction})));
    return boot;
}

}  // namespace oribi::node
