#include "tools/api/table_walk.hpp"

#include "executor/antelope/secondary_key.hpp"
#include "tools/api/request.hpp"

namespace oribi::api {
namespace {

using namespace chain;

constexpr ErrorCode bad_query = ErrorCode::contract_table_query_exception;
/// The low bits of a table's name number its secondary indexes.
constexpr std::uint64_t index_bits = 0xf;

/// The primary index is 1. A word counts by how it starts.
std::uint64_t index_position(std::string_view text) {
    static constexpr std::pair<std::string_view, std::uint64_t> words[] = {
        {"first", 1}, {"primary", 1}, {"one", 1}, {"sec", 2}, {"two", 2}, {"ter", 3}, {"th", 3},
        {"fou", 4},   {"fi", 5},      {"six", 6}, {"sev", 7}, {"eig", 8}, {"nin", 9}, {"ten", 10}};
    if (text.empty()) return 1;
    for (const auto& [start, position] : words)
        if (text.starts_with(start)) return position;
    const auto position = parse_wrapping(text);
    if (!position) fail(bad_query, "'", text, "' is not the position of an index");
    return *position;
}

KeyForm form_of(const RowRange& range, abi::Style style) {
    const bool is_primary = range.is_by_primary_key();
    KeyForm form =
        KeyForm::of(is_primary && range.key_type != "name" ? "i64" : range.key_type, range.encode_type == "hex", style);
    if (is_primary) form.index = Index::primary;
    return form;
}

std::optional<Blob> parse_bound(const KeyForm& form, std::string_view text) {
    if (text.empty()) return std::nullopt;
    Blob key = form.parse(text);
    require(!antelope::is_nan(form.index, key.data()), bad_query, "a bound cannot be NaN");
    return key;
}

}  // namespace

bool RowRange::is_by_primary_key() const { return api::index_position(index_position) <= 1; }

TableWalk::TableWalk(TableReader& tables, const TableName& name, const RowRange& range, abi::Style style)
    : tables_{tables},
      form_{form_of(range, style)},
      reverse_{range.reverse},
      rows_{tables.find_table(name)},
      keys_{rows_} {
    const Index index = form_.index;
    const auto bits = static_cast<std::uint64_t>(name.table);
    require((bits & index_bits) == 0 || (index == Index::primary && style == abi::Style::oribi), bad_query,
            "a node reads no table with a name of 13 characters, and such a table has no secondary index");
    if (index != Index::primary && rows_ != TableHandle::none)
        keys_ = tables.find_table(
            {name.code, name.scope, Name{bits | ((index_position(range.index_position) - 2) & index_bits)}});
    // A node reads the bounds only if there is a table.
    if (keys_ == TableHandle::none && style == abi::Style::nodeos) return;

    const Blob lower = parse_bound(form_, range.lower_bound).value_or(form_.lowest());
    const std::optional<Blob> upper = parse_bound(form_, range.upper_bound);
    if (keys_ == TableHandle::none ||
        (upper && antelope::sort_key(index, upper->data()) < antelope::sort_key(index, lower.data())))
        return;
    entry_ = tables.seek(keys_, index, lower, Bound::lower);
    if (upper) end_ = tables.seek(keys_, index, *upper, Bound::upper);
    if (reverse_ && !done()) std::tie(entry_, end_) = std::pair{step(end_), step(entry_)};
}

std::optional<Row> TableWalk::row() const {
    const Row entry = Tables::row(entry_);
    if (form_.index == Index::primary) return entry;
    const RowHandle found = tables_.find(rows_, Index::primary, entry.primary);
    return found == RowHandle::none ? std::nullopt
                                    : std::optional{Row{entry.primary, entry.payer, Tables::row(found).value}};
}

std::string TableWalk::next_key() const {
    if (done()) return {};
    return form_.index == Index::primary ? std::to_string(Tables::row(entry_).primary)
                                         : form_.text(Tables::row(entry_).value);
}

RowHandle TableWalk::step(RowHandle entry) const {
    return reverse_ ? tables_.previous(keys_, form_.index, entry) : tables_.next(keys_, form_.index, entry);
}

const std::string& row_type(const abi::Abi& abi, Name table) {
    const auto found = abi.tables.find(to_string(table));
    require(found != abi.tables.end(), bad_query, "Table ", table, " is not specified in the ABI");
    return found->second;
}

const abi::Abi& usable_abi(const abi::Abi& abi) {
    if (abi.node_refusal) throw Error{*abi.node_refusal};
    return abi;  // NOLINT(bugprone-return-const-ref-from-parameter): every ABI here is in a cache.
}

void write_row(JsonWriter& out, const abi::Abi& abi, const std::string& type, Bytes row) try {
    abi.write(out, type, row, abi::Style::nodeos);
} catch (const std::invalid_argument& error) {
    fail(ErrorCode::unpack_exception, "a row does not fit the ABI: ", error.what());
}

}  // namespace oribi::api
