#include "tools/chain/state/tables.hpp"

#include "tools/chain/state/huge_pages.hpp"
#include "tools/chain/state/key_hash.hpp"
#include "tools/chain/state/row_set.hpp"

#include <absl/container/btree_set.h>
#include <boost/unordered/unordered_flat_set.hpp>

#include <deque>

namespace oribi::chain {

struct StoredTable {
    TableName name;
    Name payer;
    [[no_unique_address]] RowSet rows;
    std::uint32_t position : 31;  ///< In the order of creation.
    /// A dropped table keeps its position for as long as the drop may be undone.
    std::uint32_t is_dropped : 1;
};

static_assert(sizeof(StoredTable) == 48, "the memory that large chains need depends on it");

namespace {

using Table = StoredTable;

bool is_live(const Table* table) { return table != nullptr && !table->is_dropped; }

struct ByName {
    using is_transparent = void;

    static const TableName& name_of(const Table* table) noexcept { return table->name; }
    static TableName name_of(const TableName& name) noexcept { return name; }
    bool operator()(const auto& a, const auto& b) const noexcept { return name_of(a) < name_of(b); }
};

/// Finds tables by name. It stays in memory even if they are in a file, so it avoids reading those that it was not
/// asked for: an entry keeps 16 bits of the hash above the table's address.
class Directory {
public:
    [[nodiscard]] std::size_t size() const noexcept { return entries_.size(); }

    [[nodiscard]] Table* find(const TableName& name) const noexcept {
        const auto found = entries_.find(Sought{name, hash_(name)});
        return found == entries_.end() ? nullptr : found->table();
    }

    bool add(Table& table) { return entries_.insert(entry_of(table)).second; }
    void remove(Table& table) noexcept { entries_.erase(entry_of(table)); }

    [[nodiscard]] bool full() const noexcept { return entries_.size() >= entries_.max_load(); }

    /// Starts again from `all`, with room for that many. This reads the tables in the order in which they lie, and does
    /// not need the old entries beside the new. False if a name is repeated.
    bool rebuild(const auto& all, std::size_t room) {
        entries_ = Entries{};
        entries_.reserve(room);
        return std::ranges::all_of(all, [&](Table* table) { return !is_live(table) || add(*table); });
    }

private:
    static constexpr int address_bits = 48;

    struct Entry {
        std::uintptr_t bits;

        [[nodiscard]] Table* table() const noexcept {
            return reinterpret_cast<Table*>(bits & ((std::uintptr_t{1} << address_bits) - 1));
        }
    };

    struct Sought {
        const TableName& name;
        std::size_t hash;
    };

    /// The set itself uses the lowest byte and the highest bits.
    static std::uintptr_t tag_of(std::size_t hash) noexcept { return static_cast<std::uint16_t>(hash >> 8); }

    struct Rules : KeyHash {
        std::size_t operator()(Entry entry) const noexcept { return KeyHash::operator()(entry.table()->name); }
        std::size_t operator()(const Sought& sought) const noexcept { return sought.hash; }
        bool operator()(Entry a, Entry b) const noexcept {
            return a.bits >> address_bits == b.bits >> address_bits && a.table()->name == b.table()->name;
        }
        bool operator()(const Sought& sought, Entry entry) const noexcept {
            return tag_of(sought.hash) == entry.bits >> address_bits && entry.table()->name == sought.name;
        }
    };
    using Entries = boost::unordered_flat_set<Entry, Rules, Rules, HugePages<Entry>>;

    [[nodiscard]] Entry entry_of(Table& table) const noexcept {
        return {tag_of(hash_(table.name)) << address_bits | reinterpret_cast<std::uintptr_t>(&table)};
    }

    KeyHash hash_;
    Entries entries_;
};

struct RecentRow {
    std::uintptr_t owner = 0;
    StoredRow* row = nullptr;

    static std::uintptr_t owner_of(const Table& table, Index index) noexcept {
        return reinterpret_cast<std::uintptr_t>(&table) + static_cast<std::uintptr_t>(index);
    }
};

template <class T, std::size_t size>
T& place_in(std::array<T, size>& places, std::uint64_t key) noexcept {
    return places[key * 0x9e37'79b9'7f4a'7c15 >> (64 - std::countr_zero(size))];
}

Table& table_of(TableHandle handle) { return *reinterpret_cast<Table*>(handle); }
StoredRow& row_of(RowHandle handle) { return *reinterpret_cast<StoredRow*>(handle); }
TableHandle handle_of(const Table* table) { return TableHandle{reinterpret_cast<std::uintptr_t>(table)}; }
RowHandle handle_of(const StoredRow* row) { return RowHandle{reinterpret_cast<std::uintptr_t>(row)}; }

RowHandle row_after(TableHandle table, Index index, RowHandle row, RowSet::Hint hint = RowSet::Hint::moved) {
    return handle_of(table_of(table).rows.next(index, row_of(row), hint));
}

RowHandle row_before(TableHandle table, Index index, RowHandle row, RowSet::Hint hint = RowSet::Hint::moved) {
    return handle_of(table_of(table).rows.previous(index, row == RowHandle::none ? nullptr : &row_of(row), hint));
}

}  // namespace

struct Tables::Store {
    Journal& journal;
    Pool& pool;
    Directory directory;
    std::deque<Table*, InPool<Table*>> creation_order{pool};  ///< Null where a table was freed.
    std::size_t gaps = 0;                                     ///< The nulls in that order.
    std::optional<absl::btree_set<const Table*, ByName>> by_name;
    std::array<std::uint64_t, index_kinds> row_counts{};
    Record steps;
    // What was found lately, at a place that its key gives. Keys that a contract chose to collide only miss.
    std::array<Table*, 1 << 8> recent_tables{};
    std::array<RecentRow, 1 << 12> recent_rows{};
    /// For each contract, the name of its last table that was not recent. Most likely it has one of those for each
    /// user.
    std::array<Name, 1 << 8> scoped_tables{};

    Name& scoped_table(Name code) noexcept { return place_in(scoped_tables, static_cast<std::uint64_t>(code)); }

    Table*& recent(const TableName& name) noexcept {
        const auto word = [](Name part) { return static_cast<std::uint64_t>(part); };
        return place_in(recent_tables, word(name.scope) ^ word(name.table) >> 3 ^ word(name.code) >> 7);
    }

    RecentRow& recent(const Table& table, Index index, std::uint64_t primary) noexcept {
        return place_in(recent_rows, primary + 257 * RecentRow::owner_of(table, index));
    }

    StoredRow* find(const Table& table, Index index, std::uint64_t primary) noexcept {
        if (table.rows.size() <= 2) return table.rows.find(index, primary);
        RecentRow& known = recent(table, index, primary);
        const std::uintptr_t owner = RecentRow::owner_of(table, index);
        if (known.owner == owner && known.row->primary == primary) return known.row;
        StoredRow* const found = table.rows.find(index, primary);
        if (found != nullptr) known = {owner, found};
        return found;
    }

    void list(Table& table) {
        directory.add(table);
        if (by_name) by_name->insert(&table);
    }

    void unlist(Table& table) noexcept {
        directory.remove(table);
        if (by_name) by_name->erase(&table);
        recent(table.name) = nullptr;
    }

    std::uint64_t& row_count(Index index) noexcept { return row_counts[static_cast<std::size_t>(index)]; }

    bool link(Table& table, Index index, StoredRow& row) {
        const bool linked = table.rows.link(pool, index, row);
        row_count(index) += linked ? 1 : 0;
        return linked;
    }

    void unlink(Table& table, Index index, const StoredRow& row) {
        table.rows.unlink(pool, index, row);
        recent(table, index, row.primary) = {};
        --row_count(index);
    }

    /// Frees the subject of a step.
    void release(const Step& step) noexcept {
        if (step.row != nullptr) return pool.release(step.row, StoredRow::bytes_for(step.row->size));
        if (step.added) {
            creation_order.pop_back();
        } else {
            creation_order[step.table->position] = nullptr;
            ++gaps;
        }
        step.table->rows.release(pool);
        pool.release(step.table, sizeof(Table));
    }

    void log(const Step& step) {
        if (journal.recording())
            steps.push_back(step);
        else if (!step.added)
            release(step);
    }

    StoredRow& store(const Row& row) {
        auto* const stored = new (pool.allocate(StoredRow::bytes_for(row.value.size())))
            StoredRow{row.primary, row.payer, static_cast<std::uint32_t>(row.value.size())};
        stored->set_value(row.value);
        return *stored;
    }

    RowHandle insert(Table& table, Index index, const Row& row) {
        // A row may also need a table, entries in trees, and the steps that undo all that.
        constexpr std::size_t overhead = 256;
        journal.spend(row.value.size() + overhead);
        const Step step{&table, &store(row), index, true};
        if (!link(table, index, *step.row)) {
            release(step);
            return RowHandle::none;
        }
        log(step);
        return handle_of(step.row);
    }

    void erase(Table& table, Index index, StoredRow& row) {
        unlink(table, index, row);
        log({&table, &row, index, false});
    }

    void undo(const Step& step) {
        Table& table = *step.table;
        if (step.row != nullptr && step.added) {
            unlink(table, step.index, *step.row);
        } else if (step.row != nullptr) {
            link(table, step.index, *step.row);
        } else if (step.added) {
            unlist(table);
        } else {
            list(table);
            table.is_dropped = false;
        }
        if (step.added) release(step);
    }

    void close_gaps() noexcept {
        if (gaps < creation_order.size() / 2 + 32) return;
        gaps = 0;
        std::erase(creation_order, nullptr);
        std::uint32_t position = 0;
        for (Table* table : creation_order) table->position = position++;
    }
};

Tables::Tables(Journal& journal, Pool& pool) : store_{new Store{journal, pool}} {}
Tables::~Tables() = default;

TableHandle Tables::find_table(const TableName& name) {
    Table*& latest = store_->recent(name);
    if (latest != nullptr && latest->name == name) return handle_of(latest);
    Table* const found = store_->directory.find(name);
    if (found == nullptr) return TableHandle::none;
    store_->scoped_table(name.code) = name.table;
    return handle_of(latest = found);
}

void Tables::prefetch(Name code, Name scope) const noexcept {
    if (const Table* table = store_->directory.find({code, scope, store_->scoped_table(code)})) table->rows.prefetch();
}

TableHandle Tables::create_table(const TableName& name, Name payer) {
    Directory& directory = store_->directory;
    if (directory.full()) directory.rebuild(store_->creation_order, directory.size() * 3 / 2 + 1);
    const TableHandle table = load_table(name, payer);
    store_->list(table_of(table));
    store_->log({.table = &table_of(table), .added = true});
    store_->journal.announce(Change::created, table);
    return table;
}

TableHandle Tables::load_table(const TableName& name, Name payer) {
    const auto position = static_cast<std::uint32_t>(store_->creation_order.size());
    auto* const table = new (store_->pool.allocate(sizeof(Table))) Table{name, payer, {}, position, false};
    store_->creation_order.push_back(table);
    return handle_of(table);
}

bool Tables::index_loaded() { return store_->directory.rebuild(store_->creation_order, store_->creation_order.size()); }

std::optional<Name> Tables::drop_if_empty(TableHandle handle) {
    Table& table = table_of(handle);
    if (table.rows.size() != 0) return std::nullopt;
    store_->journal.announce(Change::removing, handle);
    const Name payer = table.payer;
    store_->unlist(table);
    table.is_dropped = true;
    store_->log({.table = &table, .added = false});
    store_->close_gaps();
    return payer;
}

RowHandle Tables::find(TableHandle table, Index index, std::uint64_t primary) {
    return handle_of(store_->find(table_of(table), index, primary));
}

RowHandle Tables::seek(TableHandle table, Index index, Bytes key, Bound bound) {
    // Contracts mostly look a row up by asking for its lower bound.
    if (index == Index::primary && bound == Bound::lower)
        if (const StoredRow* exact = store_->find(table_of(table), index, from_bytes<std::uint64_t>(key)))
            return handle_of(exact);
    return handle_of(table_of(table).rows.seek(index, key, bound));
}

RowHandle Tables::next(TableHandle table, Index index, RowHandle row) { return row_after(table, index, row); }

RowHandle Tables::previous(TableHandle table, Index index, RowHandle row) { return row_before(table, index, row); }

Row Tables::read(Index /*index*/, RowHandle handle) { return row(handle); }

bool Tables::load(TableHandle table, Index index, std::uint32_t count, const std::function<Row()>& next) {
    store_->row_count(index) += count;
    return table_of(table).rows.link_all(store_->pool, index, count,
                                         [&]() -> StoredRow& { return store_->store(next()); });
}

RowHandle Tables::insert(TableHandle table, Index index, const Row& row) {
    const RowHandle added = store_->insert(table_of(table), index, row);
    if (added != RowHandle::none) store_->journal.announce(Change::created, table, index, added);
    return added;
}

RowHandle Tables::update(TableHandle table, Index index, RowHandle row, Name payer, Bytes value) {
    store_->journal.announce(Change::modifying, table, index, row);
    StoredRow& stored = row_of(row);
    if (index == Index::primary ? value.size() == stored.size
                                : std::memcmp(value.data(), stored.value().data(), stored.size) == 0) {
        store_->journal.edit(stored.payer) = payer;
        store_->journal.save(stored.value());
        stored.set_value(value);
        return row;
    }
    if (index != Index::primary && !store_->journal.recording()) {
        stored.payer = payer;
        table_of(table).rows.rekey(index, stored, value);
        return row;
    }
    const std::uint64_t primary = stored.primary;
    store_->erase(table_of(table), index, stored);
    const RowHandle moved = store_->insert(table_of(table), index, {primary, payer, value});
    for (StateObserver* const observer : store_->journal.observers) observer->on_row_moved(table, index, row, moved);
    return moved;
}

void Tables::erase(TableHandle table, Index index, RowHandle row) {
    store_->journal.announce(Change::removing, table, index, row);
    store_->erase(table_of(table), index, row_of(row));
}

TableInfo Tables::info(TableHandle handle) noexcept {
    const Table& table = table_of(handle);
    return {table.name, table.payer, table.rows.size()};
}

Row Tables::row(RowHandle row) noexcept {
    const StoredRow& stored = row_of(row);
    return {stored.primary, stored.payer, stored.value()};
}

std::size_t Tables::table_count() const noexcept { return store_->directory.size(); }

std::uint64_t Tables::row_count(Index index) const noexcept { return store_->row_count(index); }

TableHandle Tables::table_at(std::size_t position) const { return handle_of(store_->creation_order.at(position)); }

void Tables::for_each_table(const std::function<void(TableHandle, const TableInfo&)>& visit) const {
    for (const Table* table : store_->creation_order)
        if (is_live(table)) visit(handle_of(table), info(handle_of(table)));
}

void Tables::for_each_row(TableHandle table, Index index, const std::function<void(const Row&)>& visit) const {
    table_of(table).rows.for_each(index, [&](const StoredRow& stored) { visit(row(handle_of(&stored))); });
}

void Tables::for_each_handle(TableHandle table, Index index, const std::function<void(RowHandle)>& visit) const {
    table_of(table).rows.for_each(index, [&](const StoredRow& stored) { visit(handle_of(&stored)); });
}

std::size_t Tables::count_rows(TableHandle table, Index index) const { return table_of(table).rows.count(index); }

Tables::Mark Tables::mark() const noexcept { return store_->steps.size(); }

void Tables::undo(Mark mark) { undo(store_->steps, mark); }
void Tables::commit() noexcept { commit(store_->steps); }
Tables::Record Tables::take() noexcept { return std::exchange(store_->steps, {}); }

void Tables::undo(Record& record, Mark mark) {
    for (; record.size() > mark; record.pop_back()) store_->undo(record.back());
}

void Tables::commit(Record& record) noexcept {
    for (const Step& step : record)
        if (!step.added) store_->release(step);
    record.clear();
    store_->close_gaps();
}

void Tables::order_by_name() {
    auto& by_name = store_->by_name.emplace();
    for (const Table* table : store_->creation_order)
        if (is_live(table)) by_name.insert(table);
}

void Tables::for_each_between(const TableName& first, const TableName& last, bool reverse,
                              const std::function<bool(const TableInfo&)>& visit) const {
    if (last < first) return;
    const auto& by_name = store_->by_name.value();
    for (auto low = by_name.lower_bound(first), high = by_name.upper_bound(last); low != high;)
        if (!visit(info(handle_of(reverse ? *--high : *low++)))) return;
}

std::optional<Row> TableReader::find_row(const TableName& name, std::uint64_t primary, Index index) {
    const TableHandle table = find_table(name);
    const RowHandle row = table == TableHandle::none ? RowHandle::none : find(table, index, primary);
    return row == RowHandle::none ? std::nullopt : std::optional{Tables::row(row)};
}

TableHandle TableReader::find_table(const TableName& name) { return handle_of(tables_.store_->directory.find(name)); }

RowHandle TableReader::find(TableHandle table, Index index, std::uint64_t primary) {
    return handle_of(table_of(table).rows.find(index, primary, RowSet::Hint::left_alone));
}

RowHandle TableReader::seek(TableHandle table, Index index, Bytes key, Bound bound) {
    return handle_of(table_of(table).rows.seek(index, key, bound, RowSet::Hint::left_alone));
}

RowHandle TableReader::next(TableHandle table, Index index, RowHandle row) {
    return row_after(table, index, row, RowSet::Hint::left_alone);
}

RowHandle TableReader::previous(TableHandle table, Index index, RowHandle row) {
    return row_before(table, index, row, RowSet::Hint::left_alone);
}

void TableReader::refuse() {
    fail(ErrorCode::table_operation_not_permitted, "a table cannot be written to in a readonly transaction");
}

}  // namespace oribi::chain
