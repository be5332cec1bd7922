#include "tools/abi/genesis_json.hpp"
#include "tools/api/consensus_json.hpp"
#include "tools/api/feature_descriptions.hpp"
#include "tools/api/queries.hpp"
#include "tools/api/table_walk.hpp"

namespace oribi::api {
namespace {

using namespace chain;

/// The schedule that is on its way to being active, or null.
const Schedule* pending_producers(const HeaderState& head) {
    if (const LegacyState* legacy = head.running_legacy()) return &legacy->pending.schedule;
    const auto& next =
        head.savanna->pending_proposers ? head.savanna->pending_proposers : head.savanna->proposed_proposers;
    return next ? &next->schedule : nullptr;
}

/// Lists the system contract's table of producers, by votes. It throws if the chain has no such contract.
void write_registered_producers(const Query& query) {
    constexpr TableName producers{system_account, system_account, "producers"_n},
        global{system_account, system_account, "global"_n};
    const Fields fields = query.fields();
    TableReader& tables = query.view.tables;
    const abi::Abi& abi = usable_abi(query.abi_of(system_account));
    const std::optional<Row> totals = tables.find_row(global, static_cast<std::uint64_t>(global.table));
    require(totals && tables.find_table(producers) != TableHandle::none, ErrorCode::contract_table_query_exception,
            "there is no table of producers");
    const std::string& type = row_type(abi, producers.table);

    // Only the index by votes orders the list, but the bound is a producer's name.
    const TableHandle table = tables.find_table(producers);
    RowHandle row = tables.seek(table, Index::idx_double, KeyForm::of("float64", false).lowest(), Bound::lower);
    if (const Name lower = require_name(fields.text("lower_bound")); lower != Name{}) {
        const RowHandle first = tables.seek(table, Index::primary, to_bytes(lower), Bound::lower);
        row = first == RowHandle::none ? first : tables.find(table, Index::idx_double, Tables::row(first).primary);
    }
    JsonWriter& out = query.out;
    out.object([&] {
        out.key("rows").array([&] {
            for (PageLimit limit{query, 50}; row != RowHandle::none && limit.take();
                 row = tables.next(table, Index::idx_double, row))
                if (const std::optional<Row> found = tables.find_row(producers, Tables::row(row).primary))
                    fields.flag("json") ? write_row(out, abi, type, found->value) : void(out.value(found->value));
        });
        const Json weight =
            abi.decode(row_type(abi, global.table), totals->value, abi::Style::nodeos)["total_producer_vote_weight"];
        out.add("total_producer_vote_weight", weight)
            .add("more", row == RowHandle::none ? Name{} : Name{Tables::row(row).primary});
    });
}

void write_active_producers(const Query& query) {
    JsonWriter& out = query.out;
    const std::string zero = abi::fixed_point_text(0);
    out.object([&] {
        out.key("rows").objects(query.view.head().producers().producers, [&](const Producer& producer) {
            out.add("owner", producer.name)
                .add("producer_authority", producer.authority)
                .add("url", "")
                .add("total_votes", zero);
            if (const auto& keys = producer.authority.keys;
                keys.size() == 1 && keys[0].weight == producer.authority.threshold)
                out.add("producer_key", keys[0].key);
        });
        out.add("total_producer_vote_weight", zero).add("more", "");
    });
}

}  // namespace

void add_feature_description(JsonWriter& out, const FeatureInfo& feature) {
    std::vector<Digest> needs;
    for (const FeatureInfo& other : all_features())
        if (dependencies(feature.feature).has(other.feature)) needs.push_back(other.digest);
    std::ranges::sort(needs);
    out.add("description_digest", description_digest(feature.feature))
        .add("dependencies", needs)
        .add("protocol_feature_type", "builtin");
    out.key("specification").array([&] {
        out.object([&] { out.add("name", "builtin_feature_codename").add("value", feature.name); });
    });
}

void get_activated_protocol_features(const Query& query) {
    const Fields fields = query.fields();
    const std::vector<Activation>& activations = query.state().activations;
    const auto lower = fields.number<std::uint32_t>("lower_bound");
    const auto upper = fields.has("upper_bound") ? fields.number<std::uint32_t>("upper_bound") : ~0U;
    const bool by_block = fields.flag("search_by_block_num");
    std::vector<std::uint32_t> ordinals;
    for (std::uint32_t ordinal = 0; ordinal < activations.size(); ++ordinal)
        if (const std::uint32_t key = by_block ? activations[ordinal].block : ordinal; key >= lower && key <= upper)
            ordinals.push_back(ordinal);
    if (fields.flag("reverse")) std::ranges::reverse(ordinals);
    JsonWriter& out = query.out;
    out.object([&] {
        out.key("activated_protocol_features").objects(ordinals, [&](std::uint32_t ordinal) {
            const auto& [digest, block] = activations[ordinal];
            out.add("feature_digest", digest).add("activation_ordinal", ordinal).add("activation_block_num", block);
            add_feature_description(out, *find_feature(digest));
        });
    });
}

void get_consensus_parameters(const Query& query) {
    const State& state = query.state();
    const abi::Abi types = abi::parameter_types();
    Json config = types.decode("config", to_bytes(state.parameters.config));
    if (state.features.has(Feature::action_return_value))
        config.add("max_action_return_value_size", Json::number(state.parameters.max_action_return_value_size));
    JsonWriter& out = query.out;
    out.object([&] {
        out.add("chain_config", config);
        if (state.features.has(Feature::configurable_wasm_limits2))
            types.write(out.key("wasm_config"), "wasm_limits", to_bytes(state.parameters.wasm));
    });
}

void get_producer_schedule(const Query& query) {
    const HeaderState& head = query.view.head();
    const Schedule* const pending = pending_producers(head);
    const ProposedSchedule& proposal = query.state().proposal;
    JsonWriter& out = query.out;
    out.object([&] {
        out.add("active", head.producers());
        pending != nullptr ? out.add("pending", *pending) : out.add("pending", nullptr);
        proposal.block && !proposal.schedule.producers.empty() ? out.add("proposed", proposal.schedule)
                                                               : out.add("proposed", nullptr);
    });
}

// A node falls back on the active schedule whatever goes wrong with the table.
void get_producers(const Query& query) {
    const Fields fields = query.fields();
    (void)std::tuple{fields.flag("json"), fields.text("lower_bound"), PageLimit{query, 0}};
    try {
        write_registered_producers(query);
    } catch (const std::exception&) {
        query.out.text.clear();
        write_active_producers(query);
    }
}

void get_finalizer_info(const Query& query) {
    const std::optional<SavannaState>& savanna = query.view.head().savanna;
    JsonWriter& out = query.out;
    out.object([&] {
        out.add("active_finalizer_policy", savanna ? savanna->active_finalizers : std::nullopt);
        out.add("pending_finalizer_policy",
                savanna && savanna->pending_finalizers ? savanna->pending_finalizers->policy : std::nullopt);
        out.add("last_tracked_votes", Json::array());
    });
}

}  // namespace oribi::api
