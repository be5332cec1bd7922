#pragma once

#include <oribi/antelope/name.hpp>

namespace oribi::antelope {

/// The six kinds of row that can be stored under one table name.
enum class Index : std::uint8_t { primary, idx64, idx128, idx256, idx_double, idx_long_double };

inline constexpr std::size_t index_kinds = 6;

/// The bytes in a secondary key.
[[nodiscard]] constexpr std::size_t key_size(Index index) noexcept {
    if (index == Index::idx256) return 32;
    return index == Index::idx128 || index == Index::idx_long_double ? 16 : 8;
}

/// The RAM that a table is billed for.
inline constexpr std::int64_t table_bytes = 112;

/// The RAM that a row is billed for.
[[nodiscard]] constexpr std::int64_t row_bytes(Index index, Bytes value) noexcept {
    const auto size = static_cast<std::int64_t>(value.size());
    return index == Index::primary ? 112 + size : (120 + size + 15) / 16 * 16;
}

struct TableName {
    Name code{};
    Name scope{};
    Name table{};

    friend auto operator<=>(const TableName&, const TableName&) = default;
};

/// Whatever identifies a table or a row to its database, such as its address.
enum class TableHandle : std::uintptr_t { none };
enum class RowHandle : std::uintptr_t { none };

struct Row {
    std::uint64_t primary = 0;
    Name payer{};
    Bytes value;  ///< For a secondary row, its key as the contract gave it.
};

enum class Bound : std::uint8_t { lower, upper };

/// Ordered storage for contract tables. The host functions add the rest: iterator numbers, access checks and billing.
///
/// Primary rows are ordered by primary key. Secondary rows are ordered by key and then by primary key: integers as
/// unsigned, an idx256 key as two 128-bit words with the first more significant, and floats by value. No key is a NaN.
class ORIBI_API Database {
public:
    virtual ~Database() = default;

    [[nodiscard]] virtual TableHandle find_table(const TableName& name) = 0;
    virtual TableHandle create_table(const TableName& name, Name payer) = 0;
    /// Removes a table that has no row of any kind, and returns who paid for it.
    virtual std::optional<Name> drop_if_empty(TableHandle table) = 0;

    [[nodiscard]] virtual RowHandle find(TableHandle table, Index index, std::uint64_t primary) = 0;
    /// The first row not below `key`, or above it. For the primary index, `key` is the 8 bytes of a primary key.
    [[nodiscard]] virtual RowHandle seek(TableHandle table, Index index, Bytes key, Bound bound) = 0;
    [[nodiscard]] virtual RowHandle next(TableHandle table, Index index, RowHandle row) = 0;
    /// The row before `RowHandle::none` is the last.
    [[nodiscard]] virtual RowHandle previous(TableHandle table, Index index, RowHandle row) = 0;
    /// The value is valid until the next write.
    [[nodiscard]] virtual Row read(Index index, RowHandle row) = 0;

    /// Returns `RowHandle::none` if the index has that primary key already.
    virtual RowHandle insert(TableHandle table, Index index, const Row& row) = 0;
    /// Returns the row's handle, which may be a new one.
    virtual RowHandle update(TableHandle table, Index index, RowHandle row, Name payer, Bytes value) = 0;
    virtual void erase(TableHandle table, Index index, RowHandle row) = 0;
};

}  // namespace oribi::antelope
