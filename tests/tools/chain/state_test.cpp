#include "tools/chain/state/state.hpp"

#include "tests/executor/antelope/mock_database.hpp"
#include "tools/chain/state/genesis.hpp"

#include <gtest/gtest.h>

#include <random>

namespace oribi::chain {
namespace {

using antelope::mock::MockDatabase;

std::string describe(Database& database, Index index, RowHandle handle) {
    if (handle == RowHandle::none) return "none";
    const Row row = database.read(index, handle);
    return concat(row.primary, " ", row.payer, " ", to_hex(row.value));
}

/// One random operation. Keys come from a small range, so that they collide.
struct Operation {
    explicit Operation(std::mt19937& random)
        : name{Name{1}, Name{scope(random)}, Name{2}},
          index{random() % 2 != 0 ? Index::primary : static_cast<Index>(random() % index_kinds)},
          primary{name.scope == Name{}              ? random() % 60
                  : name.scope < Name{short_tables} ? random() % 6 - 3
                                                    : 0},
          payer{Name{random() % 3}},
          value(index != Index::primary ? key_size(index)
                : random() % 50 == 0    ? 5000 << random() % 5
                                        : random() % 4),
          removes{random() % 5 < (name.scope < Name{short_tables} ? 2U : 4U)} {
        if (value.empty()) return;
        value[random() % value.size()] = static_cast<std::byte>(random() % 3);
        value.back() = static_cast<std::byte>(random() % 4 * 0x40);
    }

    /// The first table grows into trees, the next few stay near the longest list, and the rest come and go.
    static constexpr std::uint64_t short_tables = 5;
    static std::uint64_t scope(std::mt19937& random) {
        const std::uint64_t kind = random() % 3;
        return kind == 0 ? 0 : random() % (kind == 1 ? short_tables : 200);
    }

    /// Changes the database, and returns what it then shows.
    std::string apply(Database& database) const {
        TableHandle table = database.find_table(name);
        if (table == TableHandle::none && removes) return "no table";
        if (table == TableHandle::none) table = database.create_table(name, payer);
        RowHandle row = database.insert(table, index, {primary, payer, value});
        std::string seen = row == RowHandle::none ? "known " : "new ";
        if (row == RowHandle::none)
            row = database.update(table, index, database.find(table, index, primary), payer, value);
        const Blob key = index == Index::primary ? to_bytes(primary + 1) : value;
        for (const RowHandle other :
             {row, database.next(table, index, row), database.previous(table, index, row),
              database.previous(table, index, RowHandle::none), database.seek(table, index, key, Bound::lower),
              database.seek(table, index, key, Bound::upper)})
            seen += describe(database, index, other) + ", ";
        if (removes) database.erase(table, index, row);
        return seen + to_string(database.drop_if_empty(table).value_or("kept"_n));
    }

    TableName name;
    Index index;
    std::uint64_t primary;
    Name payer;
    Blob value;
    bool removes;
};

void expect_same(const Tables& tables, const MockDatabase& model) {
    ASSERT_EQ(tables.table_count(), model.tables.size());
    auto expected = model.tables.begin();
    tables.for_each_table([&](TableHandle table, const TableInfo& info) {
        EXPECT_EQ(info.name, expected->name);
        EXPECT_EQ(info.payer, expected->payer);
        for (std::size_t kind = 0; kind < index_kinds; ++kind) {
            std::list<MockDatabase::Entry> rows;
            tables.for_each_row(table, static_cast<Index>(kind), [&](const Row& row) {
                rows.push_back({row.primary, row.payer, {row.value.begin(), row.value.end()}});
            });
            EXPECT_EQ(tables.count_rows(table, static_cast<Index>(kind)), rows.size());
            EXPECT_TRUE(std::ranges::is_permutation(rows, expected->rows[kind]));
        }
        ++expected;
    });
}

void exercise(State& state, MockDatabase& model, std::mt19937& random, int depth) {
    for (int i = 0; i < 25 && !testing::Test::HasFailure(); ++i) {
        if (depth < 2 && random() % 16 == 0) {
            const MockDatabase before = model;
            Session session{state};
            exercise(state, model, random, depth + 1);
            random() % 2 != 0 ? session.keep() : void(model = before);
        } else {
            const Operation operation{random};
            EXPECT_EQ(operation.apply(state.tables), operation.apply(model));
        }
    }
}

TEST(tables, agree_with_a_model_through_nested_sessions) {
    std::mt19937 random{7};
    State state;
    MockDatabase model;
    for (int round = 0; round < 150 && !HasFailure(); ++round) {
        exercise(state, model, random, 0);
        expect_same(state.tables, model);
    }
}

TEST(tables, loaded_rows_are_in_the_order_of_inserted_ones) {
    std::mt19937 random{3};
    for (const Index index : {Index::primary, Index::idx64, Index::idx256, Index::idx_double}) {
        for (const std::uint32_t count : {1, 16, 17, 500}) {
            State state;
            MockDatabase model;
            const TableHandle table = state.tables.create_table({}, {}), modelled = model.create_table({}, {});
            Blob key(key_size(index));
            std::uint64_t primary = 0;
            const auto next = [&] {
                key[random() % key.size()] = static_cast<std::byte>(random() % 2 * 0x80);
                const Row row{primary += 0x9e37'79b9'7f4a'7c15, {}, key};
                model.insert(modelled, index, row);
                return row;
            };
            ASSERT_TRUE(state.tables.load(table, index, count, next));
            RowHandle ours = RowHandle::none, theirs = RowHandle::none;
            do {
                ours = state.tables.previous(table, index, ours);
                theirs = model.previous(modelled, index, theirs);
                ASSERT_EQ(describe(state.tables, index, ours), describe(model, index, theirs));
            } while (ours != RowHandle::none);
            EXPECT_FALSE(state.tables.load(table, index, count, [&] { return Row{primary, {}, key}; }));
        }
    }
}

TEST(state, a_session_takes_back_accounts_code_and_billing) {
    State state;
    initialize(state, {});
    Account& system = state.account(system_account);
    const Blob wasm(9);
    state.set_code(system, Digest{std::byte{1}}, wasm, 2);
    const RecentTransactions::Entry entry{60, Digest{std::byte{5}}};
    {
        const Session session{state};
        Account& alice = state.create_account("alice"_n, 0);
        state.create_permission({"alice"_n, owner_permission}, nullptr, {}, 0);
        state.set_code(system, {}, {}, 3);
        state.set_code(alice, Digest{std::byte{1}}, wasm, 3);
        state.set_limits(system, {1, 2, 3});
        state.bill(std::array{&system}, {100, 8}, 5);
        EXPECT_TRUE(state.recent_transactions.add(entry, state.journal));
        EXPECT_FALSE(state.recent_transactions.add(entry, state.journal));
    }
    EXPECT_EQ(state.find_account("alice"_n), nullptr);
    EXPECT_EQ(state.find_permission({"alice"_n, owner_permission}), nullptr);
    EXPECT_EQ(system.code->first_block, 2U);
    EXPECT_EQ(system.code->references, 1U);
    EXPECT_EQ(system.latest_limits().ram_bytes, -1);
    EXPECT_EQ(system.cpu_usage.consumed, 0U);
    EXPECT_TRUE(state.recent_transactions.entries().empty());
}

TEST(state, expired_transactions_do_not_pile_up) {
    State state;
    for (std::uint32_t second = 0; second < 10'000; ++second) {
        state.recent_transactions.add({second + 10, sha256(to_bytes(second))}, state.journal);
        state.recent_transactions.sweep(second * one_second, state.recent_transactions.added());
        ASSERT_LT(state.recent_transactions.entries().size(), 2000U);
    }
}

TEST(genesis, the_system_abi_is_the_one_that_chains_hold) {
    EXPECT_EQ(to_hex(sha256(system_abi())), "ae67fd3b82d11a374330c96910014c0873af19696df619c669748f2173098e5d");
}

TEST(tables, loaded_ones_are_found_once_indexed_and_a_repeated_name_is_noticed) {
    State state;
    const auto name = [](std::uint64_t scope) { return TableName{"code"_n, Name{scope}, "rows"_n}; };
    std::vector<TableHandle> loaded(1000);
    for (std::size_t scope = 0; scope < loaded.size(); ++scope)
        loaded[scope] = state.tables.load_table(name(scope), {});
    ASSERT_TRUE(state.tables.index_loaded());
    for (std::size_t scope = 0; scope < loaded.size(); ++scope)
        EXPECT_EQ(state.tables.find_table(name(scope)), loaded[scope]);
    state.tables.load_table(name(500), {});
    EXPECT_FALSE(state.tables.index_loaded());
}

TEST(slabs, preparing_the_next_one_leaves_those_in_use_alone) {
    Slabs slabs;
    std::vector<std::span<std::byte>> taken;
    for (std::uint8_t number = 1; number <= 4; ++number) taken.emplace_back(slabs.add()).front() = std::byte{number};
    EXPECT_EQ(slabs.size(), 4 * taken.front().size());
    for (std::size_t at = 0; at < taken.size(); ++at)
        EXPECT_EQ(std::to_integer<std::size_t>(taken[at].front()), at + 1);
}

}  // namespace
}  // namespace oribi::chain
