#include "tools/replay/slice_result.hpp"

#include "support/record.hpp"

namespace oribi::replay {

using namespace chain;

bool SliceResult::passes_alone(const Slice& slice) const {
    return end && (!slice.expected_hash || end->include(*slice.expected_hash));
}

bool SliceResult::is_of(const BlockLog& log, const Slice& slice) const {
    if (!origin) return true;
    if (origin->chain_id != log.oldest().chain_id()) return false;
    return !end || slice.end < log.first() || slice.end > log.last() || log.header_of(slice.end).id() == end_id;
}

Json SliceResult::to_json() const {
    Json json = Json::object();
    if (end) {
        end->add_to(json);
        json.add("end_block", Json::string(to_hex(end_id))).add("confirmed", Json::number(confirmed));
    } else {
        json.add(diverged ? "divergence" : "error", Json::string(error));
    }
    if (origin) json.add("origin", origin->to_json());
    if (history.kind != Json::Kind::null) json.add("history", history);
    return json;
}

SliceResult SliceResult::from(const Json& json) {
    const bool diverged = json.find("divergence") != nullptr;
    return {Origin::from(json["origin"]),
            StateHashes::in(json),
            parse_digest(json["end_block"].text).value_or(Digest{}),
            static_cast<std::uint32_t>(number_in(json["confirmed"])),
            json["history"],
            json[diverged ? "divergence" : "error"].text,
            diverged};
}

Json SliceResults::read(const Slice& slice) const try {
    Json json = folder_.empty() ? Json{} : read_record(folder_ / (slice.range() + ".json"));
    if (json.kind != Json::Kind::null) return json;
    return SliceResult{.error = "it left no result: it has not run, or was killed"}.to_json();
} catch (const std::runtime_error& error) {
    return SliceResult{.error = error.what()}.to_json();
}

SliceResult SliceResults::latest(const Slice& slice) const { return SliceResult::from(read(slice)); }

SliceResult SliceResults::last_success(const Slice& slice) const {
    const Json json = read(slice);
    const SliceResult result = SliceResult::from(json);
    return result.passes_alone(slice) || json.find("earlier") == nullptr ? result : SliceResult::from(json["earlier"]);
}

void SliceResults::create() const {
    if (!folder_.empty()) create_directories(folder_);
}

void SliceResults::write(const Slice& slice, const SliceResult& result) const {
    if (folder_.empty()) return;
    Json json = result.to_json();
    if (const SliceResult earlier = last_success(slice); earlier.passes_alone(slice) && !result.passes_alone(slice))
        json.add("earlier", earlier.to_json());
    write_record(folder_ / (slice.range() + ".json"), std::move(json));
}

}  // namespace oribi::replay
