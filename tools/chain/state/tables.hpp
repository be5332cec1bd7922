#pragma once

#include "tools/chain/state/journal.hpp"
#include "tools/chain/state/pool.hpp"

namespace oribi::chain {

struct TableInfo {
    TableName name;
    Name payer{};
    std::uint32_t rows = 0;  ///< Primary rows and secondary entries count alike.
};

struct StoredRow;
struct StoredTable;

/// The contract tables. A row takes 20 bytes beyond its value and about 20 in each tree, and a table about 70.
class Tables final : public Database {
public:
    using Mark = std::size_t;

    /// A row, or without one a table, that was added or removed.
    struct Step {
        StoredTable* table;
        StoredRow* row;
        Index index;
        bool added;
    };
    using Record = std::vector<Step>;

    /// Changes within a row go to `journal`. Rows and tables that come and go are logged here while it records.
    Tables(Journal& journal, Pool& pool);
    ~Tables() override;

    TableHandle find_table(const TableName& name) override;
    TableHandle create_table(const TableName& name, Name payer) override;
    std::optional<Name> drop_if_empty(TableHandle table) override;
    RowHandle find(TableHandle table, Index index, std::uint64_t primary) override;
    RowHandle seek(TableHandle table, Index index, Bytes key, Bound bound) override;
    RowHandle next(TableHandle table, Index index, RowHandle row) override;
    RowHandle previous(TableHandle table, Index index, RowHandle row) override;
    Row read(Index index, RowHandle row) override;
    RowHandle insert(TableHandle table, Index index, const Row& row) override;
    RowHandle update(TableHandle table, Index index, RowHandle row, Name payer, Bytes value) override;
    void erase(TableHandle table, Index index, RowHandle row) override;

    /// Adds a table of a state that is being loaded. It cannot be found, and is not counted, until `index_loaded`.
    TableHandle load_table(const TableName& name, Name payer);
    /// False if a name is repeated, and the tables are then of no use.
    [[nodiscard]] bool index_loaded();
    /// Adds rows of a state that is being loaded, with no journal or observer. False if a primary key is repeated, and
    /// the table is then of no use.
    [[nodiscard]] bool load(TableHandle table, Index index, std::uint32_t count, const std::function<Row()>& next);

    /// Brings into the CPU's caches the table of this scope that the contract will probably ask for.
    void prefetch(Name code, Name scope) const noexcept;

    [[nodiscard]] static TableInfo info(TableHandle table) noexcept;
    [[nodiscard]] static Row row(RowHandle row) noexcept;

    [[nodiscard]] std::size_t table_count() const noexcept;
    /// In all tables.
    [[nodiscard]] std::uint64_t row_count(Index index) const noexcept;
    /// By order of creation, as long as none was dropped.
    [[nodiscard]] TableHandle table_at(std::size_t position) const;
    /// In order of creation.
    void for_each_table(const std::function<void(TableHandle, const TableInfo&)>& visit) const;
    /// In order of primary key.
    void for_each_row(TableHandle table, Index index, const std::function<void(const Row&)>& visit) const;
    void for_each_handle(TableHandle table, Index index, const std::function<void(RowHandle)>& visit) const;
    [[nodiscard]] std::size_t count_rows(TableHandle table, Index index) const;

    /// Starts to keep the tables in order of name, for `for_each_between`.
    void order_by_name();
    /// Shows the tables from `first` to `last`, or the other way round, for as long as `visit` returns true.
    void for_each_between(const TableName& first, const TableName& last, bool reverse,
                          const std::function<bool(const TableInfo&)>& visit) const;

    [[nodiscard]] Mark mark() const noexcept;
    /// Takes back what was done since `mark`. The journal goes first, since it may write to rows that this frees.
    void undo(Mark mark);
    /// Frees what was kept for undoing, once the journal has stopped recording.
    void commit() noexcept;

    /// Hands over what has been logged. The newest such record can be undone, and the oldest committed.
    [[nodiscard]] Record take() noexcept;
    void undo(Record& record, Mark mark = 0);
    void commit(Record& record) noexcept;

private:
    friend class TableReader;
    struct Store;
    std::unique_ptr<Store> store_;
};

/// The tables for a reader. It writes to nothing, not even to the caches of `Tables`, so any number of threads may read
/// while none writes. A write fails as in a read-only transaction.
class TableReader final : public Database {
public:
    explicit TableReader(const Tables& tables) noexcept : tables_{tables} {}

    /// A row of any kind, by its primary key.
    [[nodiscard]] std::optional<Row> find_row(const TableName& name, std::uint64_t primary,
                                              Index index = Index::primary);

    TableHandle find_table(const TableName& name) override;
    RowHandle find(TableHandle table, Index index, std::uint64_t primary) override;
    RowHandle seek(TableHandle table, Index index, Bytes key, Bound bound) override;
    RowHandle next(TableHandle table, Index index, RowHandle row) override;
    RowHandle previous(TableHandle table, Index index, RowHandle row) override;
    Row read(Index /*index*/, RowHandle row) override { return Tables::row(row); }

    TableHandle create_table(const TableName& /*name*/, Name /*payer*/) override { refuse(); }
    std::optional<Name> drop_if_empty(TableHandle /*table*/) override { refuse(); }
    RowHandle insert(TableHandle /*table*/, Index /*index*/, const Row& /*row*/) override { refuse(); }
    RowHandle update(TableHandle /*table*/, Index /*index*/, RowHandle /*row*/, Name /*payer*/,
                     Bytes /*value*/) override {
        refuse();
    }
    void erase(TableHandle /*table*/, Index /*index*/, RowHandle /*row*/) override { refuse(); }

    [[noreturn]] static void refuse();

private:
    const Tables& tables_;
};

}  // namespace oribi::chain
