#include <oribi/antelope/features.hpp>

#include <algorithm>

namespace oribi::antelope {
namespace {

consteval FeatureInfo info(Feature feature, std::string_view name, std::string_view digest) {
    return {feature, name, parse_digest(digest).value()};
}

constexpr FeatureInfo features[] = {
    info(Feature::preactivate_feature, "PREACTIVATE_FEATURE",
         "0ec7e080177b2c02b278d5088611686b49d739925a92d9bfcacd7fc6b74053bd"),
    info(Feature::only_link_to_existing_permission, "ONLY_LINK_TO_EXISTING_PERMISSION",
         "1a99a59d87e06e09ec5b028a9cbb7749b4a5ad8819004365d02dc4379a8b7241"),
    info(Feature::replace_deferred, "REPLACE_DEFERRED",
         "ef43112c6543b88db2283a2e077278c315ae2c84719a8b25f25cc88565fbea99"),
    info(Feature::no_duplicate_deferred_id, "NO_DUPLICATE_DEFERRED_ID",
         "4a90c00d55454dc5b059055ca213579c6ea856967712a56017487886a4d4cc0f"),
    info(Feature::fix_linkauth_restriction, "FIX_LINKAUTH_RESTRICTION",
         "e0fb64b1085cc5538970158d05a009c24e276fb94e1a0bf6a528b48fbc4ff526"),
    info(Feature::disallow_empty_producer_schedule, "DISALLOW_EMPTY_PRODUCER_SCHEDULE",
         "68dcaa34c0517d19666e6b33add67351d8c5f69e999ca1e37931bc410a297428"),
    info(Feature::restrict_action_to_self, "RESTRICT_ACTION_TO_SELF",
         "ad9e3d8f650687709fd68f4b90b41f7d825a365b02c23a636cef88ac2ac00c43"),
    info(Feature::only_bill_first_authorizer, "ONLY_BILL_FIRST_AUTHORIZER",
         "8ba52fe7a3956c5cd3a656a3174b931d3bb2abb45578befc59f283ecd816a405"),
    info(Feature::forward_setcode, "FORWARD_SETCODE",
         "2652f5f96006294109b3dd0bbde63693f55324af452b799ee137a81a905eed25"),
    info(Feature::get_sender, "GET_SENDER", "f0af56d2c5a48d60a4a5b5c903edfb7db3a736a94ed589d0b797df33ff9d3e1d"),
    info(Feature::ram_restrictions, "RAM_RESTRICTIONS",
         "4e7bf348da00a945489b2a681749eb56f5de00b900014e137ddae39f48f69d67"),
    info(Feature::webauthn_key, "WEBAUTHN_KEY", "4fca8bd82bbd181e714e283f83e1b45d95ca5af40fb89ad3977b653c448f78c2"),
    info(Feature::wtmsig_block_signatures, "WTMSIG_BLOCK_SIGNATURES",
         "299dcb6af692324b899b39f16d5a530a33062804e41f09dc97e9f156b4476707"),
    info(Feature::action_return_value, "ACTION_RETURN_VALUE",
         "c3a6138c5061cf291310887c0b5c71fcaffeab90d5deb50d3b9e687cead45071"),
    info(Feature::blockchain_parameters, "BLOCKCHAIN_PARAMETERS",
         "5443fcf88330c586bc0e5f3dee10e7f63c76c00249c87fe4fbf7f38c082006b4"),
    info(Feature::get_code_hash, "GET_CODE_HASH", "bcd2a26394b36614fd4894241d3c451ab0f6fd110958c3423073621a70826e99"),
    info(Feature::configurable_wasm_limits2, "CONFIGURABLE_WASM_LIMITS2",
         "d528b9f6e9693f45ed277af93474fd473ce7d831dae2180cca35d907bd10cb40"),
    info(Feature::crypto_primitives, "CRYPTO_PRIMITIVES",
         "6bcb40a24e49c26d0a60513b6aeb8551d264e4717f306b81a37a5afb3b47cedc"),
    info(Feature::get_block_num, "GET_BLOCK_NUM", "35c2186cc36f7bb4aeaf4487b36e57039ccf45a9136aa856a5d569ecca55ef2b"),
    info(Feature::bls_primitives2, "BLS_PRIMITIVES2",
         "63320dd4a58212e4d32d1f58926b73ca33a247326c2a5e9fd39268d2384e011a"),
    info(Feature::disable_deferred_trxs_stage_1, "DISABLE_DEFERRED_TRXS_STAGE_1",
         "fce57d2331667353a0eac6b4209b67b843a7262a848af0a49a6e2fa9f6584eb4"),
    info(Feature::disable_deferred_trxs_stage_2, "DISABLE_DEFERRED_TRXS_STAGE_2",
         "09e86cb0accf8d81c9e85d34bea4b925ae936626d00c984e4691186891f5bc16"),
    info(Feature::savanna, "SAVANNA", "cbe0fafc8fcc6cc998395e9b6de6ebd94644467b1b4a97ec126005df07013c52"),
};

}  // namespace

std::span<const FeatureInfo> all_features() noexcept { return features; }

const FeatureInfo* find_feature(const Digest& digest) noexcept {
    const auto* found = std::ranges::find(features, digest, &FeatureInfo::digest);
    return found == std::end(features) ? nullptr : found;
}

FeatureSet dependencies(Feature feature) noexcept {
    FeatureSet needed;
    if (feature == Feature::no_duplicate_deferred_id) needed.add(Feature::replace_deferred);
    if (feature == Feature::disable_deferred_trxs_stage_2) needed.add(Feature::disable_deferred_trxs_stage_1);
    if (feature == Feature::savanna) {
        for (const FeatureInfo& other : features)
            if (other.feature != Feature::preactivate_feature && other.feature != feature) needed.add(other.feature);
    }
    return needed;
}

}  // namespace oribi::antelope
