#include "tools/chain/snapshot/origin.hpp"

#include "support/record.hpp"
#include "tools/chain/types.hpp"

namespace oribi::chain {

void StateHashes::add_to(Json& record) const {
    record.add("integrity_hash", Json::string(to_hex(spring)));
    if (leap) record.add("leap_integrity_hash", Json::string(to_hex(*leap)));
}

std::optional<StateHashes> StateHashes::in(const Json& record) {
    const std::optional<Digest> spring = parse_digest(record["integrity_hash"].text);
    if (!spring) return std::nullopt;
    return {{*spring, parse_digest(record["leap_integrity_hash"].text)}};
}

std::string Origin::key() const {
    return concat(to_hex(chain_id), "-", static_cast<int>(network), "-", block, "-", to_hex(hashes.spring));
}

Json Origin::to_json() const {
    Json json = Json::object();
    json.add("chain_id", Json::string(to_hex(chain_id))).add("network", Json::number(static_cast<int>(network)));
    hashes.add_to(json.add("block", Json::number(block)));
    json.add("validation", Json::number(static_cast<int>(validation)));
    return json.add("stamp", Json::string(stamp)).add("assumed", Json::number(int{is_assumed}));
}

std::optional<Origin> Origin::from(const Json& json) {
    const std::optional<Digest> chain_id = parse_digest(json["chain_id"].text);
    const std::optional<StateHashes> hashes = StateHashes::in(json);
    if (!chain_id || !hashes) return std::nullopt;
    return {{*chain_id, static_cast<Network>(number_in(json["network"])),
             static_cast<std::uint32_t>(number_in(json["block"])), *hashes, json["stamp"].text,
             number_in(json["assumed"]) != 0, static_cast<Validation>(number_in(json["validation"]))}};
}

}  // namespace oribi::chain
