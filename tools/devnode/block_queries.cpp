#include "tools/api/feature_descriptions.hpp"
#include "tools/devnode/queries.hpp"

#include <charconv>

namespace oribi::node {
namespace {

using namespace chain;

struct SignedHeader {
    Header header;
    Signature signature;
};

Bytes find_block(const Query& query, std::string_view key) {
    const std::string& text = query.request[key].text;
    const std::optional<Digest> id = parse_digest(text);
    std::uint32_t number = id ? Header::number_of(*id) : 0;
    require(id || std::from_chars(text.data(), text.data() + text.size(), number).ptr == text.data() + text.size(),
            ErrorCode::block_id_type_exception, key, " is neither the number of a block nor an id");
    const Bytes block = query.producer.blocks().find(number);
    require(!block.empty() && (!id || from_bytes<Header>(block).id() == *id), ErrorCode::unknown_block_exception,
            "there is no block ", text);
    return block;
}

Json feature_json(const Activation& activation, std::uint32_t ordinal) {
    const FeatureInfo& info = *find_feature(activation.digest);
    std::vector<Digest> needs;
    for (const FeatureInfo& other : all_features())
        if (dependencies(info.feature).has(other.feature)) needs.push_back(other.digest);
    std::ranges::sort(needs);
    const Json codename = object_of(
        {{"name", Json::string("builtin_feature_codename")}, {"value", Json::string(std::string{info.name})}});
    return object_of({{"feature_digest", json_of(info.digest)},
                      {"activation_ordinal", json_of(ordinal)},
                      {"activation_block_num", json_of(activation.block)},
                      {"description_digest", Json::string(std::string{description_digest(info.feature)})},
                      {"dependencies", array_of(needs, [](const Digest& digest) { return json_of(digest); })},
                      {"protocol_feature_type", Json::string("builtin")},
                      {"specification", {.kind = Json::Kind::array, .items = {codename}}}});
}

}  // namespace

Json get_info(const Query& query) {
    query.producer.catch_up();
    const State& state = query.state();
    const HeaderState& head = query.producer.chain().head;
    const Header& header = head.header();
    const auto parent = from_bytes<Header>(query.producer.blocks().find(header.number() - 1));
    const Json version = Json::string("oribi-" ORIBI_VERSION);
    Json json = Json::object();
    json.add("server_version", Json::string("00000000"))
        .add("chain_id", json_of(state.chain_id))
        .add("head_block_num", json_of(header.number()))
        .add("last_irreversible_block_num", json_of(parent.number()))
        .add("last_irreversible_block_id", json_of(header.previous))
        .add("head_block_id", json_of(head.id()))
        .add("head_block_time", slot_json(header.slot))
        .add("head_block_producer", json_of(header.producer))
        .add("virtual_block_cpu_limit", json_of(state.usage.virtual_cpu_limit))
        .add("virtual_block_net_limit", json_of(state.usage.virtual_net_limit))
        .add("block_cpu_limit", json_of(state.usage_config.cpu.maximum))
        .add("block_net_limit", json_of(state.usage_config.net.maximum))
        .add("server_version_string", version)
        .add("fork_db_head_block_num", json_of(header.number()))
        .add("fork_db_head_block_id", json_of(head.id()))
        .add("server_full_version_string", version)
        .add("total_cpu_weight", json_of(state.usage.total_cpu_weight))
        .add("total_net_weight", json_of(state.usage.total_net_weight))
        .add("earliest_available_block_num", json_of(query.producer.blocks().first()))
        .add("last_irreversible_block_time", slot_json(parent.slot));
    return json;
}

Json get_block(const Query& query) { return block_json(find_block(query, "block_num_or_id"), query.abis); }

Json get_block_info(const Query& query) {
    const auto [header, signature] = from_bytes<SignedHeader>(find_block(query, "block_num"));
    Json json = header_json(header);
    json.add("block_num", json_of(header.number()))
        .add("ref_block_num", Json::number(static_cast<std::uint16_t>(header.number())))
        .add("id", json_of(header.id()))
        .add("producer_signature", as("signature", signature))
        .add("ref_block_prefix", json_of(block_prefix(header.id())));
    return json;
}

// Since Savanna a node fills in only the header, and leaves the rest of the old form blank.
Json get_block_header_state(const Query& query) {
    const auto [header, signature] = from_bytes<SignedHeader>(find_block(query, "block_num_or_id"));
    const Json zero = Json::number(0), none = Json::array();
    const Json no_schedule = object_of({{"version", zero}, {"producers", none}});
    Json shown = header_json(header);
    shown
        .add("header_extensions", array_of(header.extensions,
                                           [](const Extension& extension) {
                                               return Json{
                                                   .kind = Json::Kind::array,
                                                   .items = {Json::number(extension.id), json_of(extension.data)}};
                                           }))
        .add("producer_signature", as("signature", signature));
    return object_of({
        {"block_num", json_of(header.number())},
        {"dpos_proposed_irreversible_blocknum", zero},
        {"dpos_irreversible_blocknum", zero},
        {"active_schedule", no_schedule},
        {"blockroot_merkle", object_of({{"_active_nodes", none}, {"_node_count", zero}})},
        {"producer_to_last_produced", none},
        {"producer_to_last_implied_irb", none},
        {"valid_block_signing_authority",
         {.kind = Json::Kind::array, .items = {zero, object_of({{"threshold", zero}, {"keys", none}})}}},
        {"confirm_count", none},
        {"id", json_of(header.id())},
        {"header", shown},
        {"pending_schedule",
         object_of({{"schedule_lib_num", zero}, {"schedule_hash", json_of(Digest{})}, {"schedule", no_schedule}})},
        {"activated_protocol_features", {}},
        {"additional_signatures", none},
    });
}

Json get_activated_protocol_features(const Query& query) {
    const Json& request = query.request;
    const auto lower = member<std::uint32_t>(request, "lower_bound", "uint32");
    const auto upper =
        request["upper_bound"].kind == Json::Kind::null ? ~0U : member<std::uint32_t>(request, "upper_bound", "uint32");
    const auto by_block = member<bool>(request, "search_by_block_num", "bool");
    Json list = Json::array();
    for (std::uint32_t ordinal = 0; const Activation& activation : query.state().activations) {
        if (const std::uint32_t key = by_block ? activation.block : ordinal; key >= lower && key <= upper)
            list.items.push_back(feature_json(activation, ordinal));
        ++ordinal;
    }
    if (member<bool>(request, "reverse", "bool")) std::ranges::reverse(list.items);
    return object_of({{"activated_protocol_features", list}});
}

}  // namespace oribi::node
