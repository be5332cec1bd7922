#pragma once

#include <oribi/antelope/features.hpp>

namespace oribi::api {

/// The hash of a feature's description, which its digest covers. Clients ask for it.
[[nodiscard]] constexpr std::string_view description_digest(antelope::Feature feature) {
    using enum antelope::Feature;
    switch (feature) {
    case preactivate_feature: return "64fe7df32e9b86be2b296b3f81dfd527f84e82b98e363bc97e40bc7a83733310";
    case only_link_to_existing_permission: return "f3c3d91c4603cde2397268bfed4e662465293aab10cd9416db0d442b8cec2949";
    case replace_deferred: return "9908b3f8413c8474ab2a6be149d3f4f6d0421d37886033f27d4759c47a26d944";
    case no_duplicate_deferred_id: return "45967387ee92da70171efd9fefd1ca8061b5efe6f124d269cd2468b47f1575a0";
    case fix_linkauth_restriction: return "a98241c83511dc86c857221b9372b4aa7cea3aaebc567a48604e1d3db3557050";
    case disallow_empty_producer_schedule: return "2853617cec3eabd41881eb48882e6fc5e81a0db917d375057864b3befbe29acd";
    case restrict_action_to_self: return "e71b6712188391994c78d8c722c1d42c477cf091e5601b5cf1befd05721a57f3";
    case only_bill_first_authorizer: return "2f1f13e291c79da5a2bbad259ed7c1f2d34f697ea460b14b565ac33b063b73e2";
    case forward_setcode: return "898082c59f921d0042e581f00a59d5ceb8be6f1d9c7a45b6f07c0e26eaee0222";
    case get_sender: return "1eab748b95a2e6f4d7cb42065bdee5566af8efddf01a55a0a8d831b823f8828a";
    case ram_restrictions: return "1812fdb5096fd854a4958eb9d53b43219d114de0e858ce00255bd46569ad2c68";
    case webauthn_key: return "927fdf78c51e77a899f2db938249fb1f8bb38f4e43d9c1f75b190492080cbc34";
    case wtmsig_block_signatures: return "ab76031cad7a457f4fd5f5fca97a3f03b8a635278e0416f77dcc91eb99a48e10";
    case action_return_value: return "69b064c5178e2738e144ed6caa9349a3995370d78db29e494b3126ebd9111966";
    case blockchain_parameters: return "70787548dcea1a2c52c913a37f74ce99e6caae79110d7ca7b859936a0075b314";
    case get_code_hash: return "d2596697fed14a0840013647b99045022ae6a885089f35a7e78da7a43ad76ed4";
    case configurable_wasm_limits2: return "8139e99247b87f18ef7eae99f07f00ea3adf39ed53f4d2da3f44e6aa0bfd7c62";
    case crypto_primitives: return "68d6405cb8df3de95bd834ebb408196578500a9f818ff62ccc68f60b932f7d82";
    case get_block_num: return "e5d7992006e628a38c5e6c28dd55ff5e57ea682079bf41fef9b3cced0f46b491";
    case bls_primitives2: return "c0cce5bcd8ea19a28d9e12eafda65ebe6d0e0177e280d4f20c7ad66dcd9e011b";
    case disable_deferred_trxs_stage_1: return "440c3efaaab212c387ce967c574dc813851cf8332d041beb418dfaf55facd5a9";
    case disable_deferred_trxs_stage_2: return "a857eeb932774c511a40efb30346ec01bfb7796916b54c3c69fe7e5fb70d5cba";
    case savanna: return "01a8bebb4922c38293a8909668f7d00ba4a21a455c69719ad7dcc33ea1e631c0";
    }
    return {};
}

}  // namespace oribi::api
