#include "tools/abi/abi_def.hpp"

#include "support/text.hpp"
#include "tools/abi/abi.hpp"

#include <algorithm>

namespace oribi::abi {
namespace {

/// The format of an ABI, as an ABI.
const Abi& format() {
    // clang-format off
    static const Abi abi{.structs = {
        {"alias", {"", {{"new_type_name", "string"}, {"type", "string"}}}},
        {"field", {"", {{"name", "string"}, {"type", "string"}}}},
        {"struct", {"", {{"name", "string"}, {"base", "string"}, {"fields", "field[]"}}}},
        {"action", {"", {{"name", "name"}, {"type", "string"}, {"ricardian_contract", "string"}}}},
        {"table", {"", {{"name", "name"}, {"index_type", "string"}, {"key_names", "string[]"},
            {"key_types", "string[]"}, {"type", "string"}}}},
        {"clause", {"", {{"id", "string"}, {"body", "string"}}}},
        {"message", {"", {{"error_code", "uint64"}, {"error_msg", "string"}}}},
        {"extension", {"", {{"tag", "uint16"}, {"value", "bytes"}}}},
        {"variant", {"", {{"name", "string"}, {"types", "string[]"}}}},
        {"result", {"", {{"name", "name"}, {"result_type", "string"}}}},
        {"abi", {"", {{"version", "string"}, {"types", "alias[]"}, {"structs", "struct[]"}, {"actions", "action[]"},
            {"tables", "table[]"}, {"ricardian_clauses", "clause[]"}, {"error_messages", "message[]"},
            {"abi_extensions", "extension[]"}, {"variants", "variant[]$"}, {"action_results", "result[]$"}}}},
    }};
    // clang-format on
    return abi;
}

/// Gives a struct the lists and strings that it lacks, all the way down.
void complete(Json& value, std::string_view type) {
    const auto definition = format().structs.find(type);
    if (definition == format().structs.end() || value.kind != Json::Kind::object) return;
    for (const Abi::Field& field : definition->second.fields) {
        const std::size_t bracket = field.type.find('[');
        const auto key = std::ranges::find(value.keys, field.name);
        if (key != value.keys.end() && value.items[key - value.keys.begin()].kind == Json::Kind::null) {
            value.items[key - value.keys.begin()] = bracket != std::string::npos ? Json::array() : Json::string("");
        } else if (key != value.keys.end()) {
            for (Json& item : value.items[key - value.keys.begin()].items)
                complete(item, std::string_view{field.type}.substr(0, bracket));
        } else if (bracket != std::string::npos) {
            value.add(field.name, Json::array());
        } else if (field.type == "string") {
            value.add(field.name, Json::string(field.name == "index_type" ? "i64" : ""));
        }
    }
}

bool fits(std::string_view type, const Json& value) try {
    (void)format().encode(type, value, "");
    return true;
} catch (const std::invalid_argument&) {
    return false;
}

}  // namespace

Json abi_def_json(Bytes stored) {
    Json json = format().decode("abi", stored);
    complete(json, "abi");
    // A node writes an extension as a pair.
    for (Json& extension : json.items[json.find("abi_extensions") - json.items.data()].items)
        extension = Json{.kind = Json::Kind::array, .items = std::move(extension.items)};
    return json;
}

std::vector<std::byte> abi_def_bytes(std::string_view text) {
    (void)Abi::parse(text);
    if (Abi::is_binary(text)) return {bytes_in(text).begin(), bytes_in(text).end()};
    const Json file = parse_json(text);
    Json root = file.find("abi") != nullptr ? file["abi"] : file;
    complete(root, "abi");
    for (const Abi::Field& field : format().structs.at("abi").fields) {
        Json& member = root.items[root.find(field.name) - root.items.data()];
        if (field.name == "version") {
            if (member.text.empty()) member = Json::string("eosio::abi/1.2");
            continue;
        }
        // What `Abi::parse` takes and a chain cannot store is of no use, such as an action whose name is no name.
        if (member.kind != Json::Kind::array) member = Json::array();
        std::erase_if(member.items,
                      [&](const Json& entry) { return !fits(field.type.substr(0, field.type.find('[')), entry); });
    }
    return format().encode("abi", root, "abi");
}

}  // namespace oribi::abi
