#include "tools/wat/json_script.hpp"

#include "support/json.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace oribi::text {
namespace {

using Kind = Command::Kind;

struct NumberType {
    std::string_view name;
    int width;
    bool is_float = false;
};

constexpr NumberType lane_types[] = {{"i8", 8},   {"i16", 16},       {"i32", 32},
                                     {"i64", 64}, {"f32", 32, true}, {"f64", 64, true}};

struct NamedType {
    std::string_view name;
    ValueType type;
};

constexpr NamedType value_types[] = {
    {"i32", ValueType::i32},
    {"i64", ValueType::i64},
    {"f32", ValueType::f32},
    {"f64", ValueType::f64},
    {"v128", ValueType::v128},
    {"funcref", ValueType::funcref},
    {"nullfuncref", ValueType::funcref},
    {"nofuncref", ValueType::funcref},
    {"externref", ValueType::externref},
    {"nullexternref", ValueType::externref},
    {"noexternref", ValueType::externref},
    {"anyref", ValueType::anyref},
    {"eqref", ValueType::anyref},
    {"i31ref", ValueType::anyref},
    {"structref", ValueType::anyref},
    {"arrayref", ValueType::anyref},
    {"nullref", ValueType::anyref},
    {"noneref", ValueType::anyref},
    {"exnref", ValueType::exnref},
    {"nullexnref", ValueType::exnref},
    {"noexnref", ValueType::exnref},
};

struct NamedKind {
    std::string_view name;
    Kind kind;
};

/// The commands that assert something of a module.
constexpr NamedKind module_assertions[] = {{"assert_invalid", Kind::refused},
                                           {"assert_malformed", Kind::refused},
                                           {"assert_unlinkable", Kind::unlinkable},
                                           {"assert_uninstantiable", Kind::module}};

template <class Row, std::size_t size>
const Row& row_named(const Row (&rows)[size], const std::string& name, const std::string& what) {
    const Row* const found = std::ranges::find(rows, name, &Row::name);
    if (found == std::end(rows)) throw std::invalid_argument{"unknown " + what + " '" + name + "'"};
    return *found;
}

const Json& member(const Json& object, const std::string& key, Json::Kind kind) {
    constexpr std::array kinds{"null", "boolean", "number", "string", "array", "object"};
    const Json* const found = object.find(key);
    if (found == nullptr) throw std::invalid_argument{"'" + key + "' is missing"};
    if (found->kind != kind)
        throw std::invalid_argument{"'" + key + "' should be of type " + kinds.at(static_cast<std::size_t>(kind))};
    return *found;
}

std::span<const Json> list(const Json& object, const std::string& key) {
    return member(object, key, Json::Kind::array).items;
}

std::string word(const Json& object, const std::string& key) { return member(object, key, Json::Kind::string).text; }

std::string word_or_empty(const Json& object, const std::string& key) {
    return object.find(key) != nullptr ? word(object, key) : std::string{};
}

/// Numbers are written as their bits, in decimal.
std::uint64_t bits_of(const std::string& digits, int width) {
    const std::optional<std::uint64_t> bits = parse_number<std::uint64_t>(digits);
    if (!bits || (width < 64 && *bits >> width != 0))
        throw std::invalid_argument{"'" + digits + "' is not a number of " + std::to_string(width) + " bits"};
    return *bits;
}

Pattern number_pattern(ValueType type, const NumberType& lane_type, std::span<const Json> lanes) {
    Pattern pattern{{type, {}}};
    int lane = 0;
    for (const Json& entry : lanes) {
        if (entry.kind != Json::Kind::string) throw std::invalid_argument{"a lane should be of type string"};
        const std::string& text = entry.text;
        if (lane_type.is_float && (text == "nan:canonical" || text == "nan:arithmetic"))
            pattern.expect_nan(lane, lane_type.width, text == "nan:canonical");
        else
            pattern.set_bits(lane, lane_type.width, bits_of(text, lane_type.width));
        ++lane;
    }
    return pattern;
}

Pattern reference_pattern(ValueType type, const Json& value) {
    const bool only_null = word(value, "type").starts_with('n');
    const std::string text = word_or_empty(value, "value");
    if (only_null || text == "null") return {{type, {}}};
    // Only the host's own references have a number that means something outside the engine.
    if (text.empty() || (type != ValueType::externref && type != ValueType::anyref))
        return {.value = {type, {}}, .inverted = true};
    return {{type, {bits_of(text, 63) + 1, 0}}};
}

Pattern pattern_from_json(const Json& value) {
    const std::string name = word(value, "type");
    const ValueType type = row_named(value_types, name, "type").type;
    if (name.ends_with("ref")) return reference_pattern(type, value);
    if (type != ValueType::v128)
        return number_pattern(type, row_named(lane_types, name, "type"),
                              {&member(value, "value", Json::Kind::string), 1});
    const NumberType& lane_type = row_named(lane_types, word(value, "lane_type"), "lane type");
    const std::span<const Json> lanes = list(value, "value");
    if (lanes.size() * lane_type.width != 128) throw std::invalid_argument{"a vector has the wrong number of lanes"};
    return number_pattern(type, lane_type, lanes);
}

Alternatives any_of(std::span<const Json> values) {
    if (values.empty()) throw std::invalid_argument{"'either' has no values"};
    Alternatives alternatives;
    for (const Json& value : values) alternatives.push_back(pattern_from_json(value));
    return alternatives;
}

Alternatives result_of(const Json& value) {
    const std::string type = word(value, "type");
    if (type == "either") return any_of(list(value, "values"));
    using enum ValueType;
    if (type == "refnull") return {{{funcref, {}}}, {{externref, {}}}, {{anyref, {}}}, {{exnref, {}}}};
    Alternatives objects;
    for (const auto& [name, referent] :
         {std::pair{"i31ref", Referent::i31}, {"structref", Referent::struct_}, {"arrayref", Referent::array}})
        if (type == name || type == "eqref") objects.push_back({.value = {anyref, {}}, .referent = referent});
    if (!objects.empty() && word_or_empty(value, "value").empty()) return objects;
    return {pattern_from_json(value)};
}

Value argument_of(const Json& value) {
    const Pattern pattern = pattern_from_json(value);
    if (pattern.inverted || (pattern.mask.low & pattern.mask.high) != ~0ULL)
        throw std::invalid_argument{"an argument should be one definite value"};
    return pattern.value;
}

Command action_from_json(const Json& source) {
    const Json& action = member(source, "action", Json::Kind::object);
    constexpr NamedKind actions[] = {{"invoke", Kind::invoke}, {"get", Kind::get}};
    Command command{.kind = row_named(actions, word(action, "type"), "action").kind,
                    .instance = word_or_empty(action, "module"),
                    .name = word(action, "field")};
    if (command.kind == Kind::invoke)
        for (const Json& argument : list(action, "args")) command.arguments.push_back(argument_of(argument));
    return command;
}

Command return_assertion(const Json& source) {
    Command command = action_from_json(source);
    auto& results = command.results.emplace();
    if (source.find("either") != nullptr)
        results.push_back(any_of(list(source, "either")));
    else
        for (const Json& result : list(source, "expected")) results.push_back(result_of(result));
    return command;
}

Command module_from_json(Kind kind, const Json& source, const ModuleReader& read_module) {
    if (word_or_empty(source, "module_type") == "text") return {Kind::skipped};
    return {.kind = kind, .module = read_module(word(source, "filename")), .instance = word_or_empty(source, "name")};
}

Command expecting_failure(Command command, std::string_view failure) {
    command.failure = failure;
    return command;
}

Command command_from_json(const Json& source, const ModuleReader& read_module) {
    const std::string type = word(source, "type");
    if (type == "module") return module_from_json(Kind::module, source, read_module);
    if (type == "module_definition") return module_from_json(Kind::define, source, read_module);
    if (type == "module_instance")
        return {.kind = Kind::instantiate,
                .instance = word_or_empty(source, "instance"),
                .name = word_or_empty(source, "module")};
    if (type == "register")
        return {.kind = Kind::publish, .instance = word_or_empty(source, "name"), .name = word(source, "as")};
    if (type == "action") return action_from_json(source);
    if (type == "assert_return") return return_assertion(source);
    if (type == "assert_exception") return expecting_failure(action_from_json(source), uncaught_exception);
    if (type == "assert_trap" || type == "assert_exhaustion")
        return expecting_failure(action_from_json(source), word(source, "text"));
    const Kind kind = row_named(module_assertions, type, "command").kind;
    return expecting_failure(module_from_json(kind, source, read_module), word(source, "text"));
}

}  // namespace

std::vector<Command> parse_json_script(std::string_view source, const ModuleReader& read_module) {
    const Json script = parse_json(source);
    std::vector<Command> commands;
    for (const Json& entry : list(script, "commands")) {
        try {
            Command command = command_from_json(entry, read_module);
            command.line = static_cast<int>(bits_of(member(entry, "line", Json::Kind::number).text, 31));
            commands.push_back(std::move(command));
        } catch (const std::invalid_argument& error) {
            throw std::invalid_argument{"command " + std::to_string(commands.size() + 1) + ": " + error.what()};
        }
    }
    return commands;
}

}  // namespace oribi::text
