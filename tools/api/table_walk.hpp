#pragma once

// Reading a contract's table by a node's parameters. Bad ones throw `antelope::Error` with the node's code.

#include "tools/abi/abi.hpp"
#include "tools/api/table_key.hpp"
#include "tools/chain/state/tables.hpp"

namespace oribi::api {

/// An amount, and a symbol whose low byte is the precision.
struct Asset {
    std::int64_t amount;
    std::uint64_t symbol;
};

/// Which rows of a table are wanted, in the words of `get_table_rows`. What is left out is empty.
struct RowRange {
    std::string index_position;
    std::string key_type;
    std::string encode_type;
    std::string lower_bound;
    std::string upper_bound;
    bool reverse = false;

    [[nodiscard]] bool is_by_primary_key() const;
};

/// Steps through the entries of an index that lie between two bounds.
class TableWalk {
public:
    TableWalk(chain::TableReader& tables, const antelope::TableName& name, const RowRange& range, abi::Style style);

    [[nodiscard]] bool done() const noexcept { return entry_ == end_; }
    /// The row of the entry, with the entry's payer. A contract can leave a secondary entry without a row.
    [[nodiscard]] std::optional<antelope::Row> row() const;
    void advance() { entry_ = step(entry_); }
    /// The bound from which another walk would go on. It is empty at the end.
    [[nodiscard]] std::string next_key() const;

private:
    [[nodiscard]] antelope::RowHandle step(antelope::RowHandle entry) const;

    chain::TableReader& tables_;
    KeyForm form_;
    bool reverse_;
    antelope::TableHandle rows_;
    antelope::TableHandle keys_;
    antelope::RowHandle entry_ = antelope::RowHandle::none;
    antelope::RowHandle end_ = antelope::RowHandle::none;
};

/// The type of a table's rows.
[[nodiscard]] const std::string& row_type(const abi::Abi& abi, antelope::Name table);
/// Returns `abi`, or throws the error that a node has for it.
const abi::Abi& usable_abi(const abi::Abi& abi);
/// Writes a row as a node does.
void write_row(JsonWriter& out, const abi::Abi& abi, const std::string& type, Bytes row);

}  // namespace oribi::api
