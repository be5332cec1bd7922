// The routes of nodeos's producer_api_plugin that boot scripts and test frameworks call.

#include "tools/chain/snapshot/snapshot.hpp"
#include "tools/devnode/routes.hpp"

namespace oribi::devnode {
namespace {

using namespace chain;

void write_ok(JsonWriter& out) {
    out.object([&] { out.add("result", "ok"); });
}

}  // namespace

void Routes::pause(const api::Fields& /*request*/, JsonWriter& out) {
    chain_.clock().stop();
    write_ok(out);
}

void Routes::resume(const api::Fields& /*request*/, JsonWriter& out) {
    chain_.clock().resume();
    write_ok(out);
}

void Routes::paused(const api::Fields& /*request*/, JsonWriter& out) { out.value(chain_.clock().is_stopped()); }

void Routes::get_supported_protocol_features(const api::Fields& /*request*/, JsonWriter& out) {
    // A node lists them by digest, but each after those that it depends on.
    std::map<Digest, const FeatureInfo*> by_digest;
    for (const FeatureInfo& feature : all_features()) by_digest.emplace(feature.digest, &feature);
    std::vector<const FeatureInfo*> order;
    const std::function<void(const FeatureInfo*)> add = [&](const FeatureInfo* feature) {
        if (std::ranges::count(order, feature) != 0) return;
        for (const auto& [digest, other] : by_digest)
            if (dependencies(feature->feature).has(other->feature)) add(other);
        order.push_back(feature);
    };
    for (const auto& [digest, feature] : by_digest) add(feature);
    out.objects(order, [&](const FeatureInfo* feature) {
        out.add("feature_digest", feature->digest).key("subjective_restrictions").object([&] {
            out.add("enabled", true).add("preactivation_required", feature->feature != Feature::preactivate_feature);
            out.add("earliest_allowed_activation_time", abi::time_json(0));
        });
        api::add_feature_description(out, *feature);
    });
}

void Routes::get_scheduled_protocol_feature_activations(const api::Fields& /*request*/, JsonWriter& out) {
    out.object([&] { out.add("protocol_features_to_activate", chain_.scheduled_features()); });
}

void Routes::schedule_protocol_feature_activations(const api::Fields& request, JsonWriter& out) {
    if (!request.has("protocol_features_to_activate"))
        throw std::invalid_argument{"the request has no protocol_features_to_activate"};
    std::vector<Digest> features;
    for (const Json& digest : request.list("protocol_features_to_activate"))
        features.push_back(from_bytes<Digest>(api::encoded(digest, "checksum256", "a feature's digest")));
    chain_.schedule_features(std::move(features));
    write_ok(out);
}

void Routes::get_integrity_hash(const api::Fields& /*request*/, JsonWriter& out) {
    chain_.seal();
    out.object(
        [&] { out.add("head_block_id", chain_.head().id()).add("integrity_hash", integrity_hash(chain_.chain())); });
}

void Routes::create_snapshot(const api::Fields& /*request*/, JsonWriter& out) {
    chain_.seal();
    const std::optional<std::filesystem::path>& own = chain_.options().folder;
    if (!own && !snapshots_) snapshots_.emplace();
    const std::filesystem::path folder = absolute((own ? *own : snapshots_->path()) / "snapshots");
    const std::filesystem::path file = folder / concat("snapshot-", to_hex(chain_.head().id()), ".bin");
    create_directories(folder);
    DraftFile draft{file};
    write_snapshot(chain_.chain(), draft);
    draft.commit();
    out.object([&] {
        const HeaderState& head = chain_.head();
        out.add("head_block_id", head.id())
            .add("head_block_num", head.number())
            .add("head_block_time", abi::slot_json(head.header().slot));
        out.add("version", static_cast<std::uint32_t>(SnapshotVersion::spring)).add("snapshot_name", file.string());
    });
}

}  // namespace oribi::devnode
