#include "tools/api/queries.hpp"
#include "tools/api/table_walk.hpp"

namespace oribi::api {
namespace {

using namespace chain;

constexpr abi::Style as_a_node = abi::Style::nodeos;

/// Shows the rows of a token's table, each of which must have this size, for as long as `visit` returns true.
void for_each_token_row(const Query& query, Name scope, Name table, std::size_t size, const auto& visit) {
    const Name code = query.fields().name("code");
    std::uint32_t left = PageLimit::most_rows;
    for (TableWalk walk{query.view.tables, {code, scope, table}, {}, as_a_node}; !walk.done() && left-- != 0;
         walk.advance()) {
        const Bytes row = walk.row().value().value;
        require(row.size() >= size, ErrorCode::asset_type_exception, "a row of ", table, " is too short");
        if (!visit(row)) return;
    }
}

void require_table(const Query& query, Name table) {
    (void)row_type(query.abis.of(query.account(query.fields().name("code")).abi), table);
}

std::string in_capitals(std::string text) {
    for (char& letter : text) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
    return text;
}

}  // namespace

void get_table_rows(const Query& query) {
    const Fields fields = query.fields();
    const Name code = fields.name("code"), table = fields.name("table");
    const RowRange range{fields.text("index_position"), fields.text("key_type"),    fields.text("encode_type"),
                         fields.text("lower_bound"),    fields.text("upper_bound"), fields.flag("reverse")};
    const std::string scope = fields.text("scope");
    const bool as_json = fields.flag("json"), shows_payer = fields.flag("show_payer");
    PageLimit limit{query, 10};

    const Account& account = query.account(code);
    const abi::Abi& abi = query.abis.of(account.abi);
    if (range.is_by_primary_key()) {
        (void)row_type(abi, table);
        require(abi.index_types.at(to_string(table)) == "i64" || range.key_type == "i64" || range.key_type == "name",
                ErrorCode::contract_table_query_exception, "the ABI gives the table ", table, " an unknown index type");
    }
    TableWalk walk{query.view.tables, {code, parse_scope(scope, as_a_node), table}, range, as_a_node};
    require(!account.abi.bytes().empty(), ErrorCode::unsupported_abi_version_exception, code, " has no ABI");
    usable_abi(abi);

    JsonWriter& out = query.out;
    const auto write = [&](Bytes row) {
        as_json ? write_row(out, abi, row_type(abi, table), row) : void(out.value(row));
    };
    out.object([&] {
        out.key("rows").array([&] {
            for (; !walk.done() && limit.take(); walk.advance()) {
                const std::optional<Row> row = walk.row();
                if (row && shows_payer)
                    out.object([&] { out.add("data", [&] { write(row->value); }).add("payer", row->payer); });
                else if (row)
                    write(row->value);
            }
        });
        out.add("more", !walk.done()).add("next_key", walk.next_key());
    });
}

void get_table_by_scope(const Query& query) {
    constexpr Name highest{~std::uint64_t{0}};
    const Fields fields = query.fields();
    const Name code = fields.name("code"), only = fields.name("table");
    const std::string lower = fields.text("lower_bound"), upper = fields.text("upper_bound");
    const bool reverse = fields.flag("reverse");
    PageLimit limit{query, 10};
    const TableName first{code, parse_scope(lower, as_a_node), only};
    const TableName last{code, upper.empty() ? highest : parse_scope(upper, as_a_node),
                         only == Name{} ? highest : only};

    Name more{};
    JsonWriter& out = query.out;
    const auto visit = [&](const TableInfo& info) {
        // As on a node, tables of other names count towards the limit.
        if (!limit.take()) {
            more = info.name.scope;
            return false;
        }
        if (only != Name{} && info.name.table != only) return true;
        out.object([&] {
            out.add("code", code)
                .add("scope", info.name.scope)
                .add("table", info.name.table)
                .add("payer", info.payer)
                .add("count", info.rows);
        });
        return true;
    };
    out.object([&] {
        out.key("rows").array([&] { query.state().tables.for_each_between(first, last, reverse, visit); });
        out.add("more", more);
    });
}

void get_currency_balance(const Query& query) {
    const Fields fields = query.fields();
    const Name owner = fields.name("account");
    const std::string wanted = in_capitals(fields.text("symbol"));
    require_table(query, "accounts"_n);
    const auto write = [&](Bytes row) { query.out.value(abi::as("asset", from_bytes<Asset>(row))); };
    query.out.array([&] {
        for_each_token_row(query, owner, "accounts"_n, sizeof(Asset), [&](Bytes row) {
            const bool is_it = abi::as("symbol_code", from_bytes<Asset>(row).symbol >> 8).text == wanted;
            if (is_it || !fields.has("symbol")) write(row);
            return !is_it || !fields.has("symbol");
        });
    });
}

void get_currency_stats(const Query& query) {
    struct Stats {
        Asset supply;
        Asset max_supply;
        Name issuer;
    };
    const std::string symbol = in_capitals(query.fields().text("symbol"));
    require_table(query, "stat"_n);
    require(std::ranges::all_of(symbol, [](char letter) { return letter >= 'A' && letter <= 'Z'; }),
            ErrorCode::symbol_type_exception, "a symbol has only letters");
    const Blob scope = abi::encode_builtin("symbol_code", symbol).value_or(to_bytes(Name{}));
    JsonWriter& out = query.out;
    out.object([&] {
        for_each_token_row(query, from_bytes<Name>(scope), "stat"_n, sizeof(Stats), [&](Bytes row) {
            const auto stats = from_bytes<Stats>(row);
            out.key(abi::as("symbol_code", stats.supply.symbol >> 8).text).object([&] {
                out.add("supply", abi::as("asset", stats.supply))
                    .add("max_supply", abi::as("asset", stats.max_supply))
                    .add("issuer", stats.issuer);
            });
            return true;
        });
    });
}

}  // namespace oribi::api
