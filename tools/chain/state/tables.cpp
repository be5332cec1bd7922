#include "tools/chain/state/tables.hpp"

#include "executor/antelope/secondary_key.hpp"
#include "tools/chain/state/key_hash.hpp"
#include "tools/chain/state/pool.hpp"

#include <boost/intrusive/set.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include <deque>

namespace oribi::chain {
namespace {

namespace intrusive = boost::intrusive;

template <class Tag>
using Hook = intrusive::set_base_hook<intrusive::tag<Tag>, intrusive::optimize_size<true>,
                                      intrusive::link_mode<intrusive::normal_link>>;

/// A row. Its value follows `size` in the same allocation, so a row that changes size is replaced.
struct Node : Hook<struct ByPrimary> {
    std::uint64_t primary;
    Name payer;
    std::uint32_t size;

    [[nodiscard]] std::span<std::byte> value() noexcept { return {reinterpret_cast<std::byte*>(&size + 1), size}; }
    [[nodiscard]] Bytes value() const noexcept { return {reinterpret_cast<const std::byte*>(&size + 1), size}; }
};

/// A secondary row, which is in a second tree.
struct KeyNode : Hook<struct ByKey>, Node {};

constexpr std::size_t node_bytes(Index index, std::size_t value_size) {
    constexpr std::size_t tail_padding = sizeof(std::uint32_t);
    return (index == Index::primary ? sizeof(Node) : sizeof(KeyNode)) - tail_padding + value_size;
}

struct PrimaryOf {
    using type = std::uint64_t;
    type operator()(const Node& node) const noexcept { return node.primary; }
};

struct KeyOrder {
    Index index;

    [[nodiscard]] SortKey key(const KeyNode& node) const noexcept { return sort_key(index, node.value().data()); }
    bool operator()(const KeyNode& a, const KeyNode& b) const noexcept {
        const SortKey left = key(a), right = key(b);
        if (left.first != right.first) return left.first < right.first;
        return left.second != right.second ? left.second < right.second : a.primary < b.primary;
    }
    bool operator()(const KeyNode& a, const SortKey& b) const noexcept { return key(a) < b; }
    bool operator()(const SortKey& a, const KeyNode& b) const noexcept { return a < key(b); }
};

using PrimaryTree = intrusive::set<Node, intrusive::base_hook<Hook<ByPrimary>>, intrusive::key_of_value<PrimaryOf>,
                                   intrusive::constant_time_size<false>>;
using KeyTree = intrusive::set<KeyNode, intrusive::base_hook<Hook<ByKey>>, intrusive::compare<KeyOrder>,
                               intrusive::constant_time_size<false>>;

/// One kind of secondary row in a table. Most tables have none, so they are kept in a list.
struct Secondary {
    Secondary* next;
    PrimaryTree by_primary;
    KeyTree by_key;
};

struct Table {
    TableName name;
    Name payer;
    std::uint32_t position : 31;  ///< In the order of creation.
    std::uint32_t hashed : 1;     ///< Its primary rows are in the row map too.
    std::uint32_t count;
    PrimaryTree rows;
    Secondary* secondaries;

    [[nodiscard]] Secondary* secondary(Index index) const noexcept {
        Secondary* found = secondaries;
        while (found != nullptr && found->by_key.key_comp().index != index) found = found->next;
        return found;
    }

    [[nodiscard]] PrimaryTree* by_primary(Index index) noexcept {
        if (index == Index::primary) return &rows;
        Secondary* found = secondary(index);
        return found != nullptr ? &found->by_primary : nullptr;
    }
};

static_assert(sizeof(Node) == 48 && sizeof(Table) == 72, "the memory that large chains need depends on these");

/// A tree this small is searched about as fast as a map, and most tables are smaller.
constexpr std::uint32_t hash_threshold = 16;

struct TableKey : KeyHash {
    static TableName name(const TableName& key) noexcept { return key; }
    static TableName name(const Table* table) noexcept { return table->name; }
    std::size_t operator()(const auto& key) const noexcept { return KeyHash::operator()(name(key)); }
    bool operator()(const auto& a, const auto& b) const noexcept { return name(a) == name(b); }
};

using RowKey = std::pair<const Table*, std::uint64_t>;

struct RowHash : KeyHash {
    std::size_t operator()(const RowKey& key) const noexcept {
        return words(key.second, reinterpret_cast<std::uintptr_t>(key.first));
    }
};

Table& table_of(TableHandle handle) { return *reinterpret_cast<Table*>(handle); }
Node& node_of(RowHandle handle) { return *reinterpret_cast<Node*>(handle); }
TableHandle handle_of(const Table* table) { return TableHandle{reinterpret_cast<std::uintptr_t>(table)}; }
RowHandle handle_of(const Node* node) { return RowHandle{reinterpret_cast<std::uintptr_t>(node)}; }
RowHandle handle_in(const auto& tree, const auto& position) {
    return position == tree.end() ? RowHandle::none : handle_of(&*position);
}

/// Calls `search` with the tree that gives an index its order.
RowHandle in_order(TableHandle handle, Index index, const auto& search) {
    Table& table = table_of(handle);
    if (index == Index::primary) return search(table.rows);
    Secondary* secondary = table.secondary(index);
    return secondary != nullptr ? search(secondary->by_key) : RowHandle::none;
}

template <class Tree>
auto position_in(Tree& tree, RowHandle row) {
    return row == RowHandle::none ? tree.end() : tree.iterator_to(static_cast<typename Tree::reference>(node_of(row)));
}

}  // namespace

struct Tables::Store {
    /// A row, or without one a table, that was added or removed.
    struct Step {
        Table* table;
        Node* node;
        Index index;
        bool added;
    };

    Journal& journal;
    Pool pool;
    boost::unordered_flat_set<Table*, TableKey, TableKey, HugePages<Table*>> tables;
    boost::unordered_flat_map<RowKey, Node*, RowHash, std::equal_to<>, HugePages<std::pair<const RowKey, Node*>>> rows;
    std::deque<Table*> creation_order;  ///< Null where a table was dropped.
    std::vector<Step> steps;
    Table* latest = nullptr;  ///< The one that was found last.

    void forget(Table& table) noexcept {
        tables.erase(&table);
        latest = nullptr;
    }

    /// Moves a secondary row within its tree, or not at all if it still fits between its neighbours.
    static void rekey(KeyTree& tree, KeyNode& node, Bytes key) noexcept {
        const auto position = KeyTree::s_iterator_to(node);
        const auto after = std::next(position);
        std::ranges::copy(key, node.value().begin());
        const KeyOrder less = tree.key_comp();
        if ((after == tree.end() || less(node, *after)) &&
            (position == tree.begin() || less(*std::prev(position), node)))
            return;
        tree.erase(position);
        tree.insert(node);
    }

    bool link(Table& table, Index index, Node& node) {
        if (index != Index::primary && table.secondary(index) == nullptr)
            table.secondaries =
                new (pool.allocate(sizeof(Secondary))) Secondary{table.secondaries, {}, KeyTree{KeyOrder{index}}};
        PrimaryTree& tree = *table.by_primary(index);
        if (!tree.empty() && tree.rbegin()->primary < node.primary)
            tree.push_back(node);
        else if (!tree.insert(node).second)
            return false;
        ++table.count;
        if (index != Index::primary)
            table.secondary(index)->by_key.insert(static_cast<KeyNode&>(node));
        else if (table.hashed)
            rows.emplace(RowKey{&table, node.primary}, &node);
        return true;
    }

    /// A table's rows enter the map when it is first searched, which most in a snapshot never are.
    bool is_hashed(Table& table) {
        if (table.hashed || table.count <= hash_threshold) return table.hashed;
        for (Node& row : table.rows) rows.emplace(RowKey{&table, row.primary}, &row);
        table.hashed = 1;
        return true;
    }

    void unlink(Table& table, Index index, Node& node) noexcept {
        table.by_primary(index)->erase(PrimaryTree::s_iterator_to(node));
        --table.count;
        if (index != Index::primary)
            table.secondary(index)->by_key.erase(KeyTree::s_iterator_to(static_cast<KeyNode&>(node)));
        else if (table.hashed)
            rows.erase(RowKey{&table, node.primary});
    }

    /// Frees the subject of a step.
    void release(const Step& step) noexcept {
        if (Node* node = step.node) {
            void* block = step.index == Index::primary ? static_cast<void*>(node) : static_cast<KeyNode*>(node);
            pool.release(block, node_bytes(step.index, node->size));
            return;
        }
        for (Secondary* secondary = step.table->secondaries; secondary != nullptr;)
            pool.release(std::exchange(secondary, secondary->next), sizeof(Secondary));
        pool.release(step.table, sizeof(Table));
    }

    void log(const Step& step) {
        if (journal.recording())
            steps.push_back(step);
        else if (!step.added)
            release(step);
    }

    RowHandle insert(Table& table, Index index, const Row& row) {
        void* block = pool.allocate(node_bytes(index, row.value.size()));
        Node* node = index == Index::primary ? new (block) Node : new (block) KeyNode;
        node->primary = row.primary;
        node->payer = row.payer;
        node->size = static_cast<std::uint32_t>(row.value.size());
        std::ranges::copy(row.value, node->value().begin());
        const Step step{&table, node, index, true};
        if (!link(table, index, *node)) {
            release(step);
            return RowHandle::none;
        }
        log(step);
        return handle_of(node);
    }

    void erase(Table& table, Index index, Node& node) {
        unlink(table, index, node);
        log({&table, &node, index, false});
    }

    void undo(const Step& step) {
        Table& table = *step.table;
        if (step.node != nullptr && step.added) {
            unlink(table, step.index, *step.node);
        } else if (step.node != nullptr) {
            link(table, step.index, *step.node);
        } else if (step.added) {
            forget(table);
            creation_order.pop_back();
        } else {
            tables.insert(&table);
            creation_order[table.position] = &table;
        }
        if (step.added) release(step);
    }

    void close_gaps() noexcept {
        if (journal.recording() || creation_order.size() < 2 * tables.size() + 64) return;
        std::erase(creation_order, nullptr);
        std::uint32_t position = 0;
        for (Table* table : creation_order) table->position = position++;
    }
};

Tables::Tables(Journal& journal) : store_{new Store{journal}} {}
Tables::~Tables() = default;

TableHandle Tables::find_table(const TableName& name) {
    // Contracts name the same table again and again.
    Table*& latest = store_->latest;
    if (latest != nullptr && latest->name == name) return handle_of(latest);
    const auto found = store_->tables.find(name);
    return found == store_->tables.end() ? TableHandle::none : handle_of(latest = *found);
}

TableHandle Tables::create_table(const TableName& name, Name payer) {
    const auto position = static_cast<std::uint32_t>(store_->creation_order.size());
    auto* table = new (store_->pool.allocate(sizeof(Table))) Table{name, payer, position, 0, 0, {}, nullptr};
    store_->creation_order.push_back(table);
    store_->tables.insert(table);
    store_->log({.table = table, .added = true});
    store_->journal.announce(Change::created, handle_of(table));
    return handle_of(table);
}

std::optional<Name> Tables::drop_if_empty(TableHandle handle) {
    Table& table = table_of(handle);
    if (table.count != 0) return std::nullopt;
    store_->journal.announce(Change::removing, handle);
    const Name payer = table.payer;
    store_->forget(table);
    store_->creation_order[table.position] = nullptr;
    store_->log({.table = &table, .added = false});
    store_->close_gaps();
    return payer;
}

RowHandle Tables::find(TableHandle handle, Index index, std::uint64_t primary) {
    Table& table = table_of(handle);
    if (index == Index::primary && store_->is_hashed(table)) {
        const auto found = store_->rows.find(RowKey{&table, primary});
        return found == store_->rows.end() ? RowHandle::none : handle_of(found->second);
    }
    PrimaryTree* tree = table.by_primary(index);
    return tree != nullptr ? handle_in(*tree, tree->find(primary)) : RowHandle::none;
}

RowHandle Tables::seek(TableHandle handle, Index index, Bytes key, Bound bound) {
    const auto search = [&](auto& tree, const auto& value, const auto& order) {
        return handle_in(tree, bound == Bound::lower ? tree.lower_bound(value, order) : tree.upper_bound(value, order));
    };
    Table& table = table_of(handle);
    if (index == Index::primary) {
        // Contracts mostly look a row up by asking for its lower bound.
        const auto primary = from_bytes<std::uint64_t>(key);
        const RowHandle exact =
            bound == Bound::lower && store_->is_hashed(table) ? find(handle, index, primary) : RowHandle::none;
        return exact != RowHandle::none ? exact : search(table.rows, primary, std::less{});
    }
    Secondary* secondary = table.secondary(index);
    if (secondary == nullptr) return RowHandle::none;
    return search(secondary->by_key, sort_key(index, key.data()), KeyOrder{index});
}

RowHandle Tables::next(TableHandle table, Index index, RowHandle row) {
    return in_order(table, index, [&](auto& tree) { return handle_in(tree, std::next(position_in(tree, row))); });
}

RowHandle Tables::previous(TableHandle table, Index index, RowHandle row) {
    return in_order(table, index, [&](auto& tree) {
        const auto position = position_in(tree, row);
        return position == tree.begin() ? RowHandle::none : handle_in(tree, std::prev(position));
    });
}

Row Tables::read(Index /*index*/, RowHandle handle) { return row(handle); }

RowHandle Tables::insert(TableHandle table, Index index, const Row& row) {
    const RowHandle added = store_->insert(table_of(table), index, row);
    if (added != RowHandle::none) store_->journal.announce(Change::created, table, index, added);
    return added;
}

RowHandle Tables::update(TableHandle table, Index index, RowHandle row, Name payer, Bytes value) {
    store_->journal.announce(Change::modifying, table, index, row);
    Node& node = node_of(row);
    if (index == Index::primary ? value.size() == node.size : std::ranges::equal(value, node.value())) {
        store_->journal.edit(node.payer) = payer;
        store_->journal.save(node.value());
        std::ranges::copy(value, node.value().begin());
        return row;
    }
    if (index != Index::primary && !store_->journal.recording()) {
        node.payer = payer;
        Store::rekey(table_of(table).secondary(index)->by_key, static_cast<KeyNode&>(node), value);
        return row;
    }
    const std::uint64_t primary = node.primary;
    store_->erase(table_of(table), index, node);
    const RowHandle moved = store_->insert(table_of(table), index, {primary, payer, value});
    if (StateObserver* observer = store_->journal.observer) observer->on_row_moved(table, index, row, moved);
    return moved;
}

void Tables::erase(TableHandle table, Index index, RowHandle row) {
    store_->journal.announce(Change::removing, table, index, row);
    store_->erase(table_of(table), index, node_of(row));
}

TableInfo Tables::info(TableHandle handle) noexcept {
    const Table& table = table_of(handle);
    return {table.name, table.payer, table.count};
}

Row Tables::row(RowHandle row) noexcept {
    const Node& node = node_of(row);
    return {node.primary, node.payer, node.value()};
}

std::size_t Tables::table_count() const noexcept { return store_->tables.size(); }

TableHandle Tables::table_at(std::size_t position) const { return handle_of(store_->creation_order.at(position)); }

void Tables::for_each_table(const std::function<void(TableHandle, const TableInfo&)>& visit) const {
    for (const Table* table : store_->creation_order)
        if (table != nullptr) visit(handle_of(table), info(handle_of(table)));
}

void Tables::for_each_row(TableHandle table, Index index, const std::function<void(const Row&)>& visit) const {
    if (const PrimaryTree* tree = table_of(table).by_primary(index))
        for (const Node& node : *tree) visit(row(handle_of(&node)));
}

void Tables::for_each_handle(TableHandle table, Index index, const std::function<void(RowHandle)>& visit) const {
    if (const PrimaryTree* tree = table_of(table).by_primary(index))
        for (const Node& node : *tree) visit(handle_of(&node));
}

std::size_t Tables::count_rows(TableHandle handle, Index index) const {
    Table& table = table_of(handle);
    if (table.secondaries == nullptr) return index == Index::primary ? table.count : 0;
    const PrimaryTree* tree = table.by_primary(index);
    return tree != nullptr ? tree->size() : 0;
}

Tables::Mark Tables::mark() const noexcept { return store_->steps.size(); }

void Tables::undo(Mark mark) {
    for (auto& steps = store_->steps; steps.size() > mark; steps.pop_back()) store_->undo(steps.back());
}

void Tables::settle() noexcept {
    for (const Store::Step& step : store_->steps)
        if (!step.added) store_->release(step);
    store_->steps.clear();
    store_->close_gaps();
}

}  // namespace oribi::chain
