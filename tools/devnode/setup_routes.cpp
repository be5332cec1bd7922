// The routes under `/v1/oribi` that set up a test without a transaction.

#include "executor/antelope/secondary_key.hpp"
#include "support/text.hpp"
#include "tools/abi/abi_def.hpp"
#include "tools/api/table_key.hpp"
#include "tools/devnode/routes.hpp"
#include "tools/devnode/row_edit.hpp"

namespace oribi::devnode {
namespace {

using namespace chain;

void require_keys(const api::Fields& request, std::initializer_list<std::string_view> keys) {
    for (const std::string_view key : keys)
        if (!request.has(key)) throw std::invalid_argument{concat("the request has no ", key)};
}

Name existing_account(const State& state, const api::Fields& request, std::string_view key) {
    require_keys(request, {key});
    const Name name = api::require_name(request.text(key));
    require(state.find_account(name) != nullptr, ErrorCode::account_query_exception, "there is no account ", name);
    return name;
}

RowEdit row_named_by(const State& state, const api::Fields& request) {
    require_keys(request, {"code", "scope", "table", "primary_key"});
    const auto word = [&](std::string_view key) { return api::parse_scope(request.text(key), abi::Style::oribi); };
    return {{existing_account(state, request, "code"), word("scope"), api::require_name(request.text("table"))},
            static_cast<std::uint64_t>(word("primary_key"))};
}

Blob row_value(const abi::Abi& abi, const TableName& name, const api::Fields& request) {
    if (request["value"].kind == Json::Kind::string) return request.value<Blob>("value", "bytes");
    const auto type = abi.tables.find(to_string(name.table));
    if (type == abi.tables.end())
        throw std::invalid_argument{
            concat("the ABI of ", name.code, " has no table ", name.table, ", so give the value in hex")};
    std::vector<std::string> skipped;
    Blob value = abi.encode(type->second, request["value"], "value", &skipped);
    if (!skipped.empty()) throw std::invalid_argument{skipped.front() + " is no field"};
    return value;
}

/// As `get_table_rows` counts them.
constexpr std::uint8_t first_secondary_position = 2;

RowEdit::Key secondary_key(const api::Fields& request, const RowEdit& edit) {
    request.allow_only({"index_position", "key_type", "encode_type", "key"});
    require_keys(request, {"index_position", "key_type", "key"});
    const auto number = request.value<std::uint32_t>("index_position", "uint32") - first_secondary_position;
    if (number >= RowEdit::most_indexes) throw std::invalid_argument{"index_position must be from 2 to 17"};
    if (number != 0 && static_cast<std::uint64_t>(edit.table.table) % RowEdit::most_indexes != 0)
        throw std::invalid_argument{"a table whose name has 13 characters has no index after the second"};
    const api::KeyForm form =
        api::KeyForm::of(request.text("key_type"), request.text("encode_type") == "hex", abi::Style::oribi);
    Blob key = form.parse(request.text("key"));
    if (antelope::is_nan(form.index, key.data())) throw std::invalid_argument{"a secondary key cannot be a NaN"};
    return {static_cast<std::uint8_t>(number), form.index, std::move(key)};
}

/// A contract fails on a row that one of its indexes lacks, or has under another type.
void check_keys_fit(const State& state, const RowEdit& edit, bool names_keys) {
    TableReader tables{state.tables};
    edit.for_each_index(tables, [&](std::uint8_t number, Index index) {
        const auto given = std::ranges::find(edit.keys, number, &RowEdit::Key::number);
        const std::string where = concat("the table's index at position ", number + first_secondary_position);
        if (given != edit.keys.end() && given->index != index)
            throw std::invalid_argument{where + " has keys of another type"};
        if (!names_keys && !tables.find_row(edit.table_of_index(number), edit.primary, index))
            throw std::invalid_argument{where + " needs a key for the row; give secondary_keys"};
    });
}

Edit edit_for(const RowEdit& row) {
    return {.kind = Edit::Kind::edit_row, .level = {row.table.code}, .bytes = to_bytes(row)};
}

}  // namespace

void Routes::apply(std::vector<Edit> edits, JsonWriter& out) {
    chain_.edit(std::move(edits));
    out.object([&] { add_head(out); });
}

void Routes::set_row(const api::Fields& request, JsonWriter& out) {
    request.allow_only({"code", "scope", "table", "primary_key", "payer", "value", "secondary_keys"});
    const State& state = chain_.chain().state;
    RowEdit edit = row_named_by(state, request);
    require_keys(request, {"value"});
    const std::optional<Row> old = TableReader{state.tables}.find_row(edit.table, edit.primary);
    edit.payer = request.has("payer") ? existing_account(state, request, "payer") : old ? old->payer : edit.table.code;
    edit.value = row_value(abi_of_(edit.table.code), edit.table, request);
    for (const Json& entry : request.list("secondary_keys")) {
        RowEdit::Key key = secondary_key(api::Fields{entry}, edit);
        if (std::ranges::count(edit.keys, key.number, &RowEdit::Key::number) != 0)
            throw std::invalid_argument{"an index_position is given twice"};
        edit.keys.push_back(std::move(key));
    }
    check_keys_fit(state, edit, request.has("secondary_keys"));
    apply({edit_for(edit)}, out);
}

void Routes::erase_row(const api::Fields& request, JsonWriter& out) {
    request.allow_only({"code", "scope", "table", "primary_key"});
    const State& state = chain_.chain().state;
    const RowEdit edit = row_named_by(state, request);
    if (!TableReader{state.tables}.find_row(edit.table, edit.primary))
        throw std::invalid_argument{"there is no such row"};
    apply({edit_for(edit)}, out);
}

void Routes::set_code(const api::Fields& request, JsonWriter& out) {
    request.allow_only({"account", "code", "abi"});
    const State& state = chain_.chain().state;
    const Name account = existing_account(state, request, "account");
    std::vector<Edit> edits;
    if (request.has("code")) {
        Blob code = request.value<Blob>("code", "bytes");
        (void)chain_.controller().actions().contracts().admit(code, state, true);
        edits.push_back({.kind = Edit::Kind::set_code, .level = {account}, .bytes = std::move(code)});
    }
    if (request.has("abi")) {
        const bool is_hex = request["abi"].kind == Json::Kind::string;
        const std::string abi =
            is_hex ? std::string{text_in(request.value<Blob>("abi", "bytes"))} : dump(request["abi"]);
        edits.push_back({.kind = Edit::Kind::set_abi, .level = {account}, .bytes = abi::abi_def_bytes(abi)});
    }
    if (edits.empty()) throw std::invalid_argument{"give code, abi or both"};
    apply(std::move(edits), out);
}

void Routes::set_key(const api::Fields& request, JsonWriter& out) {
    request.allow_only({"account", "key", "permission"});
    const State& state = chain_.chain().state;
    const Name account = existing_account(state, request, "account");
    require_keys(request, {"key"});
    const Blob key = api::encoded(request["key"], "public_key", "key");
    std::vector<Edit> edits;
    for (const Name permission : request.has("permission") ? std::vector{api::require_name(request.text("permission"))}
                                                           : std::vector{owner_permission, active_permission})
        edits.push_back(
            {.kind = Edit::Kind::set_key, .level = state.permission({account, permission}).level, .bytes = key});
    apply(std::move(edits), out);
}

void Routes::impersonate(const api::Fields& request, JsonWriter& out) {
    request.allow_only({"account", "enabled"});
    chain_.impersonate(existing_account(chain_.chain().state, request, "account"), request.flag("enabled", true));
    out.object([&] { out.key("impersonated").list(chain_.impersonated()); });
}

}  // namespace oribi::devnode
