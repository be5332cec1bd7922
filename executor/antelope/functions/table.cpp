#include "executor/antelope/binding.hpp"
#include "executor/antelope/secondary_key.hpp"

namespace oribi::antelope {
namespace {

using Iterator = std::int32_t;
using Primary = std::uint64_t;

/// The rules that all six kinds of row share.
template <Index index>
class Rows {
public:
    explicit Rows(Host& host) noexcept
        : host_{host}, database_{host.database}, iterators_{host.iterators[static_cast<std::size_t>(index)]} {
        host.touched_tables = true;
    }

    Iterator store(Name scope, Name name, const Row& row) {
        // A node tests the payer of a primary row only after billing it for a new table.
        if (index != Index::primary) require_payer(row.payer);
        const TableName table_name{host_.receiver(), scope, name};
        TableHandle table = database_.find_table(table_name);
        if (table == TableHandle::none) {
            charge(row.payer, table_bytes);
            table = database_.create_table(table_name, row.payer);
        }
        require_payer(row.payer);
        const RowHandle added = database_.insert(table, index, row);
        require(added != RowHandle::none, ErrorCode::std_exception, "a uniqueness constraint was violated: the table ",
                name, " has a row ", row.primary, " already");
        charge(row.payer, row_bytes(index, row.value));
        return iterators_.at(iterators_.open(table, table_name.code), added);
    }

    [[gnu::always_inline]] void update(Iterator iterator, Name payer, Bytes value) {
        const auto [table, handle] = own_row(iterator);
        const Row old = database_.read(index, handle);
        if (payer == Name{}) payer = old.payer;
        if (payer != old.payer) {
            charge(old.payer, -row_bytes(index, old.value));
            charge(payer, row_bytes(index, value));
        } else if (value.size() != old.value.size()) {
            charge(payer, row_bytes(index, value) - row_bytes(index, old.value));
        }
        const RowHandle updated = database_.update(table.handle, index, handle, payer, {value.data(), value.size()});
        if (updated != handle) iterators_.rebind(iterator, updated);
    }

    void remove(Iterator iterator) {
        const auto [table, handle] = own_row(iterator);
        const Row old = database_.read(index, handle);
        charge(old.payer, -row_bytes(index, old.value));
        database_.erase(table.handle, index, handle);
        iterators_.rebind(iterator, RowHandle::none);
        if (const std::optional<Name> payer = database_.drop_if_empty(table.handle)) {
            charge(*payer, -table_bytes);
            for (Iterators& kind : host_.iterators) kind.forget(table.handle);
        }
    }

    /// The iterator of the row that `search` picks from a table.
    Iterator locate(const TableName& name, const auto& search) {
        const TableHandle table = database_.find_table(name);
        if (table == TableHandle::none) return Iterators::none;
        return iterators_.at(iterators_.open(table, name.code), search(table));
    }

    Iterator find(const TableName& name, Primary primary) {
        return locate(name, [&](TableHandle table) { return database_.find(table, index, primary); });
    }

    Iterator seek(const TableName& name, Bytes key, Bound bound) {
        return locate(name, [&](TableHandle table) { return database_.seek(table, index, key, bound); });
    }

    Iterator next(Iterator iterator) {
        if (iterator < Iterators::none) return Iterators::none;
        const auto [table, row] = iterators_.row(iterator);
        return iterators_.at(table, database_.next(table.handle, index, row));
    }

    Iterator previous(Iterator iterator) {
        const auto [table, row] = iterator < Iterators::none
                                      ? Iterators::Position{iterators_.table(iterator), RowHandle::none}
                                      : iterators_.row(iterator);
        if (table.handle == TableHandle::none) return Iterators::none;
        const RowHandle before = database_.previous(table.handle, index, row);
        return before == RowHandle::none ? Iterators::none : iterators_.at(table, before);
    }

    Row read(Iterator iterator) { return database_.read(index, iterators_.row(iterator).row); }

    /// Tells the contract the primary key, if the iterator stands on a row.
    Iterator report(Iterator iterator, Pointer<Primary> primary) {
        if (iterator >= 0) primary.store(read(iterator).primary);
        return iterator;
    }

private:
    static void require_payer(Name payer) {
        require(payer != Name{}, ErrorCode::invalid_table_payer, "a new row needs a payer");
    }

    Iterators::Position own_row(Iterator iterator) const {
        const Iterators::Position position = iterators_.row(iterator);
        require(position.table.code == host_.receiver(), ErrorCode::table_access_violation,
                "db access violation: ", host_.receiver(), " cannot write to a table of ", position.table.code);
        return position;
    }

    void charge(Name payer, std::int64_t bytes) {
        // RAM_RESTRICTIONS replaces this with a test of the net change, which the chain makes after the delivery.
        if (bytes > 0 && payer != host_.receiver() && !host_.delivery->privileged &&
            !host_.chain.features().has(Feature::ram_restrictions))
            host_.require_auth(payer);
        host_.chain.charge_ram(payer, bytes);
    }

    Host& host_;
    Database& database_;
    Iterators& iterators_;
};

template <Index index>
void remove(Host& host, Iterator iterator) {
    Rows<index>{host}.remove(iterator);
}

template <Index index>
Iterator next(Host& host, Iterator iterator, Pointer<Primary> primary) {
    Rows<index> rows{host};
    return rows.report(rows.next(iterator), primary);
}

template <Index index>
Iterator previous(Host& host, Iterator iterator, Pointer<Primary> primary) {
    Rows<index> rows{host};
    return rows.report(rows.previous(iterator), primary);
}

template <Index index>
Iterator end(Host& host, Name code, Name scope, Name table) {
    return Rows<index>{host}.locate({code, scope, table}, [](TableHandle) { return RowHandle::none; });
}

using PrimaryRows = Rows<Index::primary>;

Iterator store_i64(Host& host, Name scope, Name table, Name payer, Primary primary, Bytes value) {
    return PrimaryRows{host}.store(scope, table, {primary, payer, value});
}

void update_i64(Host& host, Iterator iterator, Name payer, Bytes value) {
    PrimaryRows{host}.update(iterator, payer, value);
}

std::uint32_t get_i64(Host& host, Iterator iterator, Buffer out) {
    return copy_some(PrimaryRows{host}.read(iterator).value, out);
}

Iterator find_i64(Host& host, Name code, Name scope, Name table, Primary primary) {
    return PrimaryRows{host}.find({code, scope, table}, primary);
}

template <Bound bound>
Iterator bound_i64(Host& host, Name code, Name scope, Name table, Primary primary) {
    return PrimaryRows{host}.seek({code, scope, table}, std::as_bytes(std::span{&primary, 1}), bound);
}

/// The functions of one secondary kind, whose keys are passed as `In` and `Out`.
template <Index index, class In, class Out>
struct Secondary {
    static Iterator store(Host& host, Name scope, Name table, Name payer, Primary primary, In key) {
        return Rows<index>{host}.store(scope, table, {primary, payer, sortable(key)});
    }

    static void update(Host& host, Iterator iterator, Name payer, In key) {
        Rows<index>{host}.update(iterator, payer, sortable(key));
    }

    static Iterator find_secondary(Host& host, Name code, Name scope, Name name, In in, Pointer<Primary> primary) {
        const Bytes key = sortable(in);
        Rows<index> rows{host};
        const auto search = [&](TableHandle table) {
            const RowHandle row = host.database.seek(table, index, key, Bound::lower);
            const bool equal = row != RowHandle::none && sort_key(index, host.database.read(index, row).value.data()) ==
                                                             sort_key(index, key.data());
            return equal ? row : RowHandle::none;
        };
        return rows.report(rows.locate({code, scope, name}, search), primary);
    }

    static Iterator find_primary(Host& host, Name code, Name scope, Name table, Out out, Primary primary) {
        const auto key = bytes(out);
        Rows<index> rows{host};
        const Iterator found = rows.find({code, scope, table}, primary);
        if (found >= 0) write_key(rows.read(found).value, key);
        return found;
    }

    template <Bound bound>
    static Iterator seek(Host& host, Name code, Name scope, Name table, Out key, Pointer<Primary> primary) {
        Rows<index> rows{host};
        const Iterator found = rows.seek({code, scope, table}, sortable(key), bound);
        if (found < 0) return found;
        const Row row = rows.read(found);
        // Where the two outputs overlap, the key wins unless the primary key is misaligned.
        primary.store(row.primary);
        write_key(row.value, bytes(key));
        if (!primary.aligned()) primary.store(row.primary);
        return found;
    }

private:
    template <class T>
    static auto bytes(Pointer<T> key) {
        return key.bytes();
    }

    template <class T>
    static auto bytes(Array<T> key) {
        require(key.count == 2, ErrorCode::db_api_exception, "an idx256 key has 2 words, not ", key.count);
        return key.bytes;
    }

    static void write_key(Bytes key, std::span<std::byte> out) { std::memcpy(out.data(), key.data(), key_size(index)); }
    static void write_key(Bytes key, const Buffer& out) { write_key(key, out.take(key_size(index))); }

    static Bytes sortable(auto key) {
        const Bytes value = bytes(key);
        require(!is_nan(index, value.data()), ErrorCode::transaction_exception, "a secondary key is a NaN");
        return value;
    }
};

template <Index index, class Word = std::conditional_t<key_size(index) == 8, std::uint64_t, Uint128>>
using SecondaryOf = std::conditional_t<index == Index::idx256, Secondary<index, Array<const Word>, Array<Word>>,
                                       Secondary<index, Pointer<const Word>, Pointer<Word>>>;

template <auto function>
constexpr HostRow db(std::string_view name) {
    return row<function, Access::context_aware>(name);
}

// clang-format off
#define ORIBI_SECONDARY_ROWS(kind)                                                    \
    db<SecondaryOf<Index::kind>::store>("db_" #kind "_store"),                        \
    db<SecondaryOf<Index::kind>::update>("db_" #kind "_update"),                      \
    db<remove<Index::kind>>("db_" #kind "_remove"),                                   \
    db<SecondaryOf<Index::kind>::find_secondary>("db_" #kind "_find_secondary"),      \
    db<SecondaryOf<Index::kind>::find_primary>("db_" #kind "_find_primary"),          \
    db<SecondaryOf<Index::kind>::seek<Bound::lower>>("db_" #kind "_lowerbound"),      \
    db<SecondaryOf<Index::kind>::seek<Bound::upper>>("db_" #kind "_upperbound"),      \
    db<end<Index::kind>>("db_" #kind "_end"),                                         \
    db<next<Index::kind>>("db_" #kind "_next"),                                       \
    db<previous<Index::kind>>("db_" #kind "_previous")
// clang-format on

constexpr HostRow table_rows[] = {
    db<store_i64>("db_store_i64"),
    db<update_i64>("db_update_i64"),
    db<remove<Index::primary>>("db_remove_i64"),
    db<get_i64>("db_get_i64"),
    db<find_i64>("db_find_i64"),
    db<bound_i64<Bound::lower>>("db_lowerbound_i64"),
    db<bound_i64<Bound::upper>>("db_upperbound_i64"),
    db<end<Index::primary>>("db_end_i64"),
    db<next<Index::primary>>("db_next_i64"),
    db<previous<Index::primary>>("db_previous_i64"),
    ORIBI_SECONDARY_ROWS(idx64),
    ORIBI_SECONDARY_ROWS(idx128),
    ORIBI_SECONDARY_ROWS(idx256),
    ORIBI_SECONDARY_ROWS(idx_double),
    ORIBI_SECONDARY_ROWS(idx_long_double),
};

#undef ORIBI_SECONDARY_ROWS

}  // namespace

std::span<const HostRow> table_functions() { return table_rows; }

}  // namespace oribi::antelope
