#include "tools/abi/abi.hpp"

#include "tools/abi/node_rules.hpp"

#include <oribi/antelope/digest.hpp>

#include <charconv>

namespace oribi::abi {
namespace {

using namespace antelope;
using Kind = Json::Kind;

/// Aliases and bases count too, so a circular definition ends here.
constexpr int max_depth = 128;
/// A message shows this many characters of a name from the ABI.
constexpr std::size_t most_shown = 60;

/// What a value may cost. It grows with the value and not with the ABI, so no cost is a product of the two. The unit is
/// about a byte of decoded JSON.
namespace cost {
constexpr std::size_t allowed_for_any = 8 * 1024;
constexpr std::size_t allowed_for_byte = 128;
/// A decoded value, without its text.
constexpr std::size_t part = 32;

/// Looking for a name, or comparing it with another.
constexpr std::size_t of_finding(std::string_view name) { return 2 + name.size() / 16; }

/// What a name takes in JSON beyond its length, since an escaped character takes six.
std::size_t of_escaping(std::string_view name) {
    return 5 * std::ranges::count_if(name, [](char c) { return c < ' ' || c > '~'; });
}
}  // namespace cost

std::string shortened(std::string_view text) {
    return concat(text.substr(0, most_shown), text.size() > most_shown ? "..." : "");
}

template <class... Parts>
[[noreturn]] void reject(const std::string& path, const Parts&... cause) {
    throw std::invalid_argument{concat(path, ": ", cause...)};
}

std::string mismatch_text(const std::string& path, const std::string& expected, const Json& found) {
    return concat(path, ": expected ", expected, ", but found ", shortened(dump(found)));
}

[[noreturn]] void mismatch(const std::string& path, const std::string& expected, const Json& found) {
    throw std::invalid_argument{mismatch_text(path, expected, found)};
}

/// The least number of bytes that a value takes as JSON.
std::size_t size_of(const Json& value) {
    std::size_t size = 1 + value.text.size();
    for (const std::string& key : value.keys) size += key.size();
    for (const Json& item : value.items) size += size_of(item);
    return size;
}

/// Where a value is. Its path is put together only for a message.
struct Place {
    const Place* parent = nullptr;
    std::optional<std::string_view> name;  ///< The root and each field have one.
    std::optional<std::size_t> index;
    int depth = 0;
    bool at_end = true;  ///< Only a value at the very end may leave out binary extensions.

    [[nodiscard]] Place inside() const { return {this, {}, {}, depth + 1, at_end}; }
    [[nodiscard]] Place item(std::size_t i, bool last) const { return {this, {}, i, depth + 1, at_end && last}; }
    [[nodiscard]] Place field(std::string_view key, bool last) const {
        return {this, key, {}, depth + 1, at_end && last};
    }

    [[nodiscard]] std::string path() const {
        std::string text = parent != nullptr ? parent->path() : "";
        if (name) text += (parent != nullptr ? "." : "") + shortened(*name);
        if (index) text += concat("[", *index, "]");
        return text;
    }
};

/// A type, one level deep.
struct Shape {
    enum class Form : std::uint8_t { builtin, optional, list, structure, variant } form;
    std::string_view inner;
    std::optional<std::uint32_t> fixed_size;
    const BuiltinType* builtin = nullptr;
    std::vector<const Abi::Field*> fields;
    std::span<const std::string> alternatives;
};

using Form = Shape::Form;

std::string_view without_extension_mark(std::string_view type) {
    return type.substr(0, type.size() - (type.ends_with('$') ? 1 : 0));
}

class Types {
public:
    /// For one value of that many bytes.
    Types(const Abi& abi, std::size_t size) : abi_{abi}, left_{cost::allowed_for_any + cost::allowed_for_byte * size} {}

    void spend(std::size_t amount, const Place& place) {
        if (amount > left_)
            reject(place.path(), "the ABI gives the value too many parts or too long names for its size");
        left_ -= amount;
    }

    Shape shape(std::string_view type, const Place& place, int depth) {
        if (depth > max_depth)
            reject(place.path().substr(0, 100), "the type ", shortened(type), " is circular or nested too deep");
        if (++steps_ > max_parts) reject(place.path(), "the value has too many parts");
        spend(cost::of_finding(type), place);
        if (type.ends_with('?')) return {Form::optional, type.substr(0, type.size() - 1)};
        if (type.ends_with("[]")) return {Form::list, type.substr(0, type.size() - 2)};
        if (const std::size_t open = type.rfind('['); open != std::string_view::npos && type.ends_with(']')) {
            std::uint32_t size = 0;
            const auto [end, error] = std::from_chars(&type[open + 1], &type.back(), size);
            if (error == std::errc{} && end == &type.back()) return {Form::list, type.substr(0, open), size};
        }
        if (const BuiltinType* builtin = find_builtin(type); builtin != nullptr && !redefines(type))
            return {.form = Form::builtin, .builtin = builtin};
        if (const auto alias = abi_.aliases.find(type); alias != abi_.aliases.end())
            return shape(alias->second, place, depth + 1);
        if (const auto variant = abi_.variants.find(type); variant != abi_.variants.end())
            return {.form = Form::variant, .alternatives = variant->second};
        const auto found = abi_.structs.find(type);
        if (found == abi_.structs.end()) reject(place.path(), "the ABI does not define the type ", shortened(type));
        const Abi::Struct& definition = found->second;
        Shape result = definition.base.empty() ? Shape{Form::structure} : shape(definition.base, place, depth + 1);
        if (result.form != Form::structure) reject(place.path(), "the base of ", shortened(type), " is not a struct");
        spend(definition.fields.size(), place);
        for (const Abi::Field& field : definition.fields) result.fields.push_back(&field);
        return result;
    }

private:
    /// `bitset` was built in late, so an older ABI may have its own.
    [[nodiscard]] bool redefines(std::string_view type) const {
        return type == "bitset" && (abi_.aliases.contains(type) || abi_.structs.contains(type));
    }

    const Abi& abi_;
    std::size_t left_;
    std::size_t steps_ = 0;
};

struct Encoder {
    Types types;
    std::vector<std::string>* skipped;
    Writer out;

    void encode(std::string_view type, const Json& value, const Place& place) {
        const Shape shape = types.shape(type, place, place.depth);
        switch (shape.form) {
        case Form::builtin:
            if (value.kind == Kind::null || value.kind >= Kind::array || !shape.builtin->encode(value.text, out))
                throw BadBuiltin{
                    shape.builtin->name,
                    mismatch_text(place.path(), concat(shape.builtin->name, " (", shape.builtin->example, ")"), value)};
            return;
        case Form::optional:
            pack(out, value.kind != Kind::null);
            if (value.kind != Kind::null) encode(shape.inner, value, place.inside());
            return;
        case Form::list:
            if (value.kind != Kind::array || shape.fixed_size.value_or(value.items.size()) != value.items.size())
                mismatch(place.path(), concat("an array (", type, ")"), value);
            if (!shape.fixed_size) pack_count(out, value.items.size());
            for (std::size_t i = 0; i < value.items.size(); ++i)
                encode(shape.inner, value.items[i], place.item(i, false));
            return;
        case Form::variant: return encode_variant(shape.alternatives, value, place);
        case Form::structure:
            if (value.kind < Kind::array) mismatch(place.path(), concat("an object or an array (", type, ")"), value);
            return encode_fields(shape.fields, value, place);
        }
    }

    void encode_variant(std::span<const std::string> alternatives, const Json& value, const Place& place) {
        const bool is_pair = value.kind == Kind::array && value.items.size() == 2;
        for (std::size_t i = 0; is_pair && i < alternatives.size(); ++i) {
            const std::string& chosen = value.items[0].text;
            types.spend(chosen.size() == alternatives[i].size() ? cost::of_finding(chosen) : 1, place);
            if (chosen != alternatives[i]) continue;
            pack_count(out, i);
            return encode(alternatives[i], value.items[1], place.item(1, true));
        }
        std::string choices;
        for (const std::string& alternative : alternatives) choices += (choices.empty() ? "" : ", ") + alternative;
        mismatch(place.path(), "[type, value] with one of the types " + choices, value);
    }

    /// What an object or an array gives for each field, or null.
    std::vector<const Json*> match(std::span<const Abi::Field* const> fields, const Json& value, const Place& place) {
        std::vector<const Json*> given(fields.size());
        if (value.kind == Kind::array) {
            if (value.items.size() > fields.size())
                reject(place.path(), "expected ", fields.size(), " fields, but found ", value.items.size());
            for (std::size_t i = 0; i < value.items.size(); ++i) given[i] = &value.items[i];
            return given;
        }
        std::map<std::string_view, std::size_t> keys;
        for (std::size_t i = 0; i < value.keys.size(); ++i) keys.emplace(value.keys[i], i);
        std::vector<bool> used(value.keys.size());
        for (std::size_t i = 0; i < fields.size(); ++i) {
            types.spend(cost::of_finding(fields[i]->name), place);
            if (const auto key = keys.find(fields[i]->name); key != keys.end()) {
                given[i] = &value.items[key->second];
                used[key->second] = true;
            }
        }
        for (std::size_t i = 0; skipped != nullptr && i < used.size(); ++i)
            if (!used[i]) types.spend(skipped->emplace_back(concat(place.path(), ".", value.keys[i])).size(), place);
        return given;
    }

    void encode_fields(std::span<const Abi::Field* const> fields, const Json& value, const Place& place) {
        static const Json absent;
        const std::vector<const Json*> values = match(fields, value, place);
        bool ended = false;
        for (std::size_t i = 0; i < fields.size(); ++i) {
            const auto& [name, type] = *fields[i];
            const Place below = place.field(name, i + 1 == fields.size());
            const Json* given = values[i];
            if (type.ends_with('$') && place.at_end &&
                (given == nullptr || (given->kind == Kind::null && (ended || !type.ends_with("?$"))))) {
                ended = true;
                continue;
            }
            if (ended) reject(below.path(), "it cannot follow a binary extension that was left out");
            if (given == nullptr && !type.ends_with('?'))
                reject(below.path(), "expected ", type, ", but it is missing");
            encode(without_extension_mark(type), given != nullptr ? *given : absent, below);
        }
    }
};

struct Decoder {
    static constexpr Place root{.name = "value"};

    Types types;
    Reader in;
    JsonWriter& out;
    Style style;

    std::string_view paid_for(std::string_view name) {
        // The length is paid for first, since it takes that long to look at the rest.
        types.spend(name.size(), root);
        types.spend(cost::of_escaping(name), root);
        return name;
    }

    void decode(std::string_view type, int depth) {
        const Shape shape = types.shape(type, root, depth);
        if (shape.form == Form::optional && unpacked<bool>(in)) return decode(shape.inner, depth + 1);
        types.spend(cost::part, root);
        switch (shape.form) {
        case Form::builtin: out.value(shape.builtin->decode(in, style)); break;
        case Form::optional: out.value(nullptr); break;
        case Form::list:
            out.array([&] {
                for (auto left = shape.fixed_size ? *shape.fixed_size : unpack_count(in); left != 0; --left)
                    decode(shape.inner, depth + 1);
            });
            break;
        case Form::variant: out.array([&] { decode_alternative(type, shape.alternatives, depth); }); break;
        case Form::structure: out.object([&] { decode_fields(type, shape.fields, depth); });
        }
    }

    void decode_alternative(std::string_view type, std::span<const std::string> alternatives, int depth) {
        const std::uint32_t index = unpacked<VarUint>(in).value;
        if (index >= alternatives.size()) reject(shortened(type), "there is no alternative ", index);
        types.spend(cost::part, root);
        out.value(paid_for(alternatives[index]));
        decode(alternatives[index], depth + 1);
    }

    void decode_fields(std::string_view type, std::span<const Abi::Field* const> fields, int depth) {
        const std::size_t start = out.text.size();
        for (const Abi::Field* field : fields) {
            if (field->type.ends_with('$') && in.rest().empty()) continue;
            out.key(paid_for(field->name));
            decode(without_extension_mark(field->type), depth + 1);
        }
        if (style == Style::nodeos && out.text.size() == start)
            reject(shortened(type), "a node shows no struct without fields");
    }
};

const std::string& text_at(const Json& value, const std::string& path) {
    if (value.kind != Kind::string) mismatch(path, "a string", value);
    return value.text;
}

/// Visits each entry of a list, which may be absent.
void for_each(const Json& list, const std::string& path, const auto& visit) {
    if (list.kind != Kind::array && list.kind != Kind::null) mismatch(path, "an array", list);
    for (std::size_t i = 0; i < list.items.size(); ++i) visit(list.items[i], concat(path, "[", i, "]"));
}

void add_standard_types(Abi& abi) {
    abi.structs.try_emplace("extended_asset", Abi::Struct{"", {{"quantity", "asset"}, {"contract", "name"}}});
}

}  // namespace

// The binary form starts with the length of its version, and then the version.
bool Abi::is_binary(std::string_view text) {
    return text.size() > 1 && text[0] != '"' && text.substr(1).starts_with("eosio::abi/");
}

Abi Abi::parse(std::string_view text) {
    if (is_binary(text)) return from_binary(std::as_bytes(std::span{text}));
    const Json file = parse_json(text);
    const Json& root = file.find("abi") != nullptr ? file["abi"] : file;
    if (root.kind != Kind::object) mismatch("the ABI", "an object", root);
    if (const Json& version = root["version"]; !version.text.empty() && !version.text.starts_with("eosio::abi/1."))
        mismatch("version", "eosio::abi/1.x", version);

    Abi abi;
    const auto section = [&](const char* name, const std::string& key, auto& definitions, const auto& define) {
        for_each(root[name], name, [&](const Json& entry, const std::string& path) {
            const std::string& defined = text_at(entry[key], concat(path, ".", key));
            if (!definitions.emplace(defined, define(entry, path)).second) reject(path, defined, " is defined twice");
        });
    };
    const auto field = [](const char* key) {
        return
            [key](const Json& entry, const std::string& path) { return text_at(entry[key], concat(path, ".", key)); };
    };
    section("types", "new_type_name", abi.aliases, field("type"));
    section("actions", "name", abi.actions, field("type"));
    section("action_results", "name", abi.action_results, field("result_type"));
    section("tables", "name", abi.tables, field("type"));
    section("variants", "name", abi.variants, [](const Json& entry, const std::string& path) {
        std::vector<std::string> alternatives;
        for_each(entry["types"], path + ".types",
                 [&](const Json& type, const std::string& at) { alternatives.push_back(text_at(type, at)); });
        return alternatives;
    });
    section("structs", "name", abi.structs, [&](const Json& entry, const std::string& path) {
        Struct definition{entry["base"].text};
        for_each(entry["fields"], path + ".fields", [&](const Json& member, const std::string& at) {
            definition.fields.push_back({field("name")(member, at), field("type")(member, at)});
        });
        return definition;
    });
    add_standard_types(abi);
    return abi;
}

Abi Abi::from_binary(Bytes bytes) try {
    using Text = std::string;
    struct Function {
        Name name;
        Text type;
        Text contract;
    };
    struct Table {
        Name name;
        Text index_type;
        std::vector<Text> key_names;
        std::vector<Text> key_types;
        Text type;
    };

    Reader in{bytes};
    if (!unpacked<Text>(in).starts_with("eosio::abi/1.")) reject("version", "expected eosio::abi/1.x");
    Abi abi;
    const auto define = [&](auto& definitions, const auto& name, auto definition, ErrorCode if_repeated) {
        if (!definitions.insert_or_assign(name, std::move(definition)).second && !abi.node_refusal)
            abi.node_refusal.emplace(if_repeated, concat("the ABI defines ", shortened(concat(name)), " twice"));
    };
    const auto read_into = [&]<class Key, class T, class Order>(std::map<Key, T, Order>& definitions,
                                                                ErrorCode if_repeated) {
        for (auto& [name, definition] : unpacked<std::vector<std::pair<Key, T>>>(in))
            define(definitions, name, std::move(definition), if_repeated);
    };
    using enum ErrorCode;
    read_into(abi.aliases, duplicate_abi_type_def_exception);
    read_into(abi.structs, duplicate_abi_struct_def_exception);
    for (Function& action : unpacked<std::vector<Function>>(in))
        define(abi.actions, to_string(action.name), std::move(action.type), duplicate_abi_action_def_exception);
    for (Table& table : unpacked<std::vector<Table>>(in)) {
        abi.index_types.try_emplace(to_string(table.name), std::move(table.index_type));
        define(abi.tables, to_string(table.name), std::move(table.type), duplicate_abi_table_def_exception);
    }
    (void)unpacked<std::map<Text, Text>>(in);  // Ricardian clauses.
    std::map<std::uint64_t, Text> error_messages;
    read_into(error_messages, duplicate_abi_err_msg_def_exception);
    (void)unpacked<std::vector<Extension>>(in);
    if (!in.rest().empty()) read_into(abi.variants, duplicate_abi_variant_def_exception);
    if (!in.rest().empty())
        for (auto& [name, type] : unpacked<std::vector<std::pair<Name, Text>>>(in))
            define(abi.action_results, to_string(name), std::move(type), duplicate_abi_action_results_def_exception);
    add_standard_types(abi);
    if (!abi.node_refusal) abi.node_refusal = find_fault_in_types(abi);
    return abi;
} catch (const Error& error) {
    reject("the ABI", error.what());
}

Blob Abi::encode(std::string_view type, const Json& value, const std::string& root,
                 std::vector<std::string>* skipped) const {
    Encoder encoder{Types{*this, size_of(value)}, skipped};
    encoder.encode(type, value, {.name = root});
    return std::move(encoder.out.bytes);
}

void Abi::write(JsonWriter& out, std::string_view type, Bytes bytes, Style style) const {
    const std::size_t start = out.text.size();
    try {
        Decoder{Types{*this, bytes.size()}, Reader{bytes}, out, style}.decode(type, 0);
    } catch (const Error& error) {
        out.text.resize(start);
        reject(shortened(type), error.what());
    } catch (const std::invalid_argument&) {
        out.text.resize(start);
        throw;
    }
}

Json Abi::decode(std::string_view type, Bytes bytes, Style style) const {
    JsonWriter out;
    write(out, type, bytes, style);
    return parse_json(out.text);
}

bool Abi::try_write(JsonWriter& out, Section section, Name name, Bytes bytes, Style style) const try {
    const auto type = (this->*section).find(to_string(name));
    if (type == (this->*section).end() || (style == Style::nodeos && node_refusal)) return false;
    write(out, type->second, bytes, style);
    return true;
} catch (const std::invalid_argument&) {
    return false;
}

void Abi::write(JsonWriter& out, Section section, Name name, Bytes bytes, Style style) const {
    const std::size_t start = out.text.size();
    // In Oribi's reports, null stands for a row or a result that is absent.
    if (try_write(out, section, name, bytes, style) && (style == Style::nodeos || !out.text.ends_with("null"))) return;
    out.text.resize(start);
    out.value(bytes);
}

}  // namespace oribi::abi
