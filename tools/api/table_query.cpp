#include "tools/api/table_query.hpp"

#include "executor/antelope/secondary_key.hpp"
#include "tools/api/table_key.hpp"

#include <charconv>

namespace oribi::node {
namespace {

using namespace chain;

constexpr ErrorCode bad_query = ErrorCode::contract_table_query_exception;
/// The low bits of a table's name number its secondary indexes.
constexpr std::uint64_t index_bits = 0xf;

template <class T>
std::optional<T> whole_number(std::string_view text) {
    T value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc{} && end == text.data() + text.size() ? std::optional{value} : std::nullopt;
}

/// The fields of a request. One that is absent is empty, and quotes never matter.
class Request {
public:
    explicit Request(const Json& json) : json_{json} {
        require(json.kind == Json::Kind::object, malformed, "the request is not an object");
    }

    [[nodiscard]] std::string_view text(std::string_view key) const {
        require(json_[key].kind < Json::Kind::array, malformed, key, " is an array or an object");
        return json_[key].text;
    }

    [[nodiscard]] Name name(std::string_view key) const { return require_name(text(key)); }

    [[nodiscard]] bool flag(std::string_view key) const {
        const std::string_view value = text(key);
        if (value == "true" || value == "1") return true;
        require(value.empty() || value == "false" || value == "0", malformed, key, " is neither true nor false");
        return false;
    }

    /// Clients ask for everything with -1.
    [[nodiscard]] std::uint32_t limit() const {
        constexpr std::uint32_t usual = 10;
        if (text("limit").empty()) return usual;
        const auto limit = whole_number<std::int64_t>(text("limit"));
        if (!limit) fail(malformed, "limit is not a whole number");
        return static_cast<std::uint32_t>(*limit);
    }

private:
    static constexpr ErrorCode malformed = ErrorCode::invalid_http_request;

    const Json& json_;
};

/// The primary index is 1. A word counts by how it starts.
std::uint64_t index_position(std::string_view text) {
    static constexpr std::pair<std::string_view, std::uint64_t> words[] = {
        {"first", 1}, {"primary", 1}, {"one", 1}, {"sec", 2}, {"two", 2}, {"ter", 3}, {"th", 3},
        {"fou", 4},   {"fi", 5},      {"six", 6}, {"sev", 7}, {"eig", 8}, {"nin", 9}, {"ten", 10}};
    if (text.empty()) return 1;
    for (const auto& [start, position] : words)
        if (text.starts_with(start)) return position;
    const auto position = whole_number<std::uint64_t>(text);
    if (!position) fail(bad_query, "'", text, "' is not the position of an index");
    return *position;
}

/// Steps through the rows of an index that lie between a request's bounds.
class Walk {
public:
    Walk(Tables& tables, TableHandle table, const KeyType& type, const Request& request)
        : tables_{tables}, table_{table}, index_{type.index}, reverse_{request.flag("reverse")} {
        const Blob lower = bound(type, request.text("lower_bound")).value_or(type.lowest());
        const std::optional<Blob> upper = bound(type, request.text("upper_bound"));
        if (table == TableHandle::none || (upper && sort_key(index_, upper->data()) < sort_key(index_, lower.data())))
            return;
        row_ = tables.seek(table, index_, lower, Bound::lower);
        if (upper) end_ = tables.seek(table, index_, *upper, Bound::upper);
        if (reverse_ && !done()) std::tie(row_, end_) = std::pair{step(end_), step(row_)};
    }

    [[nodiscard]] bool done() const noexcept { return row_ == end_; }
    [[nodiscard]] Row row() const noexcept { return Tables::row(row_); }
    void advance() { row_ = step(row_); }

private:
    static std::optional<Blob> bound(const KeyType& type, std::string_view text) {
        if (text.empty()) return std::nullopt;
        Blob key = type.parse(text);
        require(!is_nan(type.index, key.data()), bad_query, "a bound cannot be NaN");
        return key;
    }

    [[nodiscard]] RowHandle step(RowHandle row) const {
        return reverse_ ? tables_.previous(table_, index_, row) : tables_.next(table_, index_, row);
    }

    Tables& tables_;
    TableHandle table_;
    Index index_;
    bool reverse_;
    RowHandle row_ = RowHandle::none;
    RowHandle end_ = RowHandle::none;
};

const std::string& row_type(const abi::Abi& abi, Name table) {
    const auto found = abi.tables.find(to_string(table));
    require(found != abi.tables.end(), bad_query, "the ABI has no table ", table);
    return found->second;
}

Json decode_row(const abi::Abi& abi, Name table, Bytes row) try {
    return abi.decode(row_type(abi, table), row);
} catch (const std::invalid_argument& error) {
    fail(ErrorCode::unpack_exception, "a row of ", table, " does not fit the ABI: ", error.what());
}

Json name_json(Name name) { return Json::string(to_string(name)); }

}  // namespace

Json get_table_rows(State& state, const abi::Abi& abi, const Json& request) {
    const Request fields{request};
    const TableName name{fields.name("code"), parse_scope(fields.text("scope")), fields.name("table")};
    (void)state.account(name.code, ErrorCode::account_query_exception);
    const std::uint64_t position = index_position(fields.text("index_position"));
    const bool primary = position <= 1;
    const TableHandle rows = state.tables.find_table(name);

    const std::string_view key_name = fields.text("key_type");
    KeyType type = KeyType::of(primary && key_name != "name" ? "i64" : key_name, fields.text("encode_type") == "hex");
    TableHandle keys = rows;
    if (primary) {
        (void)row_type(abi, name.table);
        type.index = Index::primary;
    } else {
        const auto bits = static_cast<std::uint64_t>(name.table);
        require((bits & index_bits) == 0, bad_query, "a table with a name of 13 characters has no secondary index");
        if (rows != TableHandle::none)
            keys = state.tables.find_table({name.code, name.scope, Name{bits | ((position - 2) & index_bits)}});
    }

    const bool as_json = fields.flag("json");
    const bool show_payer = fields.flag("show_payer");
    Json list = Json::array();
    Walk walk{state.tables, keys, type, fields};
    for (std::uint32_t left = fields.limit(); left != 0 && !walk.done(); --left, walk.advance()) {
        const RowHandle found = state.tables.find(rows, Index::primary, walk.row().primary);
        if (found == RowHandle::none) continue;
        const Bytes value = Tables::row(found).value;
        Json data = as_json ? decode_row(abi, name.table, value) : Json::string(to_hex(value));
        if (show_payer) {
            list.items.emplace_back(Json::object())
                .add("data", std::move(data))
                .add("payer", name_json(walk.row().payer));
        } else {
            list.items.push_back(std::move(data));
        }
    }

    std::string next_key;
    if (!walk.done()) next_key = primary ? std::to_string(walk.row().primary) : type.text(walk.row().value);
    Json reply = Json::object();
    reply.add("rows", std::move(list)).add("more", {Json::Kind::boolean, walk.done() ? "false" : "true"});
    reply.add("next_key", Json::string(std::move(next_key)));
    return reply;
}

Json get_table_by_scope(State& state, const Json& request) {
    constexpr Name highest{~std::uint64_t{0}};
    const Request fields{request};
    const Name code = fields.name("code");
    const Name only = fields.name("table");
    const std::string_view upper = fields.text("upper_bound");
    const TableName first{code, parse_scope(fields.text("lower_bound")), only};
    const TableName last{code, upper.empty() ? highest : parse_scope(upper), only == Name{} ? highest : only};

    std::vector<TableInfo> tables;
    state.tables.for_each_table([&](TableHandle /*table*/, const TableInfo& info) {
        if (first <= info.name && info.name <= last) tables.push_back(info);
    });
    std::ranges::sort(tables, {}, &TableInfo::name);
    if (fields.flag("reverse")) std::ranges::reverse(tables);

    // As on a node, tables of other names count towards the limit.
    const std::size_t count = std::min<std::size_t>(fields.limit(), tables.size());
    Json list = Json::array();
    for (const TableInfo& info : std::span{tables}.first(count)) {
        if (only != Name{} && info.name.table != only) continue;
        Json& row = list.items.emplace_back(Json::object());
        row.add("code", name_json(code))
            .add("scope", name_json(info.name.scope))
            .add("table", name_json(info.name.table));
        row.add("payer", name_json(info.payer)).add("count", Json::number(info.rows));
    }
    Json reply = Json::object();
    reply.add("rows", std::move(list))
        .add("more", name_json(count < tables.size() ? tables[count].name.scope : Name{}));
    return reply;
}

}  // namespace oribi::node
