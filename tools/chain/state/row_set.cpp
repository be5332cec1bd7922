#include "tools/chain/state/row_set.hpp"

#include "executor/antelope/secondary_key.hpp"
#include "support/sanitizers.hpp"
#include "tools/chain/state/huge_pages.hpp"

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>
#include <boost/container/static_vector.hpp>
#include <boost/sort/pdqsort/pdqsort.hpp>

#include <bit>

namespace oribi::chain {
namespace {

/// A place in the order of an index.
using Place = std::pair<antelope::SortKey, std::uint64_t>;

Place place_of(Index index, const StoredRow& row) noexcept {
    return {index == Index::primary ? antelope::SortKey{row.primary, 0} : sort_key(index, row.value().data()),
            row.primary};
}

/// The most significant 64 bits of a key, which decide most comparisons without a look at the row.
std::uint64_t lead_of(Index index, const antelope::SortKey& key) noexcept {
    return static_cast<std::uint64_t>(key_size(index) == sizeof(std::uint64_t) ? key.first : key.first >> 64);
}

struct Keyed {
    mutable std::uint64_t lead;
    const StoredRow* row;

    Keyed(Index index, const StoredRow& of) noexcept
        : lead{lead_of(index, sort_key(index, of.value().data()))}, row{&of} {}
};

struct Sought {
    std::uint64_t lead;
    Place place;
};

struct KeyOrder {
    using is_transparent = void;

    Index index;

    [[nodiscard]] Place place(const Keyed& entry) const noexcept { return place_of(index, *entry.row); }
    [[nodiscard]] static const Place& place(const Sought& sought) noexcept { return sought.place; }
    bool operator()(const auto& a, const auto& b) const noexcept {
        return a.lead != b.lead ? a.lead < b.lead : place(a) < place(b);
    }
};

/// Under ASan, Abseil poisons the free places of a node, and gives the node back that way.
template <class T>
struct Nodes : InPool<T> {
    using InPool<T>::InPool;

    void deallocate(T* block, std::size_t count) noexcept {
        unpoison(std::as_bytes(std::span{block, count}));
        InPool<T>::deallocate(block, count);
    }
};

using PrimaryEntry = std::pair<const std::uint64_t, StoredRow*>;

StoredRow* row_in(const PrimaryEntry& entry) noexcept { return entry.second; }
StoredRow* row_in(const Keyed& entry) noexcept { return const_cast<StoredRow*>(entry.row); }

/// A tree that remembers where it was last used. A row does not know its place, and the next call is mostly about the
/// row that the last one gave. Every change must pass its result to `at`, since it invalidates all iterators.
template <class Tree>
struct Walked {
    Tree tree;
    Tree::iterator latest = tree.end();

    StoredRow* at(Tree::iterator position, RowSet::Hint hint = RowSet::Hint::moved) noexcept {
        if (hint == RowSet::Hint::moved) latest = position;
        return position == tree.end() ? nullptr : row_in(*position);
    }

    Tree::iterator locate(const StoredRow& row, const Tree::key_type& key) noexcept {
        return latest != tree.end() && row_in(*latest) == &row ? latest : tree.find(key);
    }

    StoredRow* before(Tree::iterator position, RowSet::Hint hint) noexcept {
        return position == tree.begin() ? nullptr : at(--position, hint);
    }
};

/// The first of some rows in the order `less`, among those whose place is `wanted`.
StoredRow* first_of(auto rows, Index index, auto less, const auto& wanted) noexcept {
    StoredRow* first = nullptr;
    Place best;
    for (const auto entry : rows) {
        const Place place = place_of(index, *entry.get());
        if (!wanted(place) || (first != nullptr && less(best, place))) continue;
        first = entry.get();
        best = place;
    }
    return first;
}

}  // namespace

/// The rows of one kind. A table has few kinds, so they are in a list.
struct RowSet::Trees {
    Trees(Pool& pool, Index kind, Trees* others)
        : next{others}, index{kind}, by_primary{ByPrimary{pool}}, by_key{ByKey{KeyOrder{kind}, pool}} {}

    bool add_by_primary(StoredRow& row) {
        // Keys mostly rise.
        return by_primary.at(by_primary.tree.try_emplace(by_primary.tree.end(), row.primary, &row)) == &row;
    }

    bool add(StoredRow& row) {
        if (!add_by_primary(row)) return false;
        if (index != Index::primary) by_key.at(by_key.tree.insert(by_key.tree.end(), Keyed{index, row}));
        return true;
    }

    // NOLINTNEXTLINE(modernize-use-transparent-functors): only with this one does it search a node without branching.
    using ByPrimary = absl::btree_map<std::uint64_t, StoredRow*, std::less<std::uint64_t>, Nodes<PrimaryEntry>>;
    using ByKey = absl::btree_set<Keyed, KeyOrder, Nodes<Keyed>>;

    Trees* next;
    Index index;
    Walked<ByPrimary> by_primary;
    Walked<ByKey> by_key;  ///< Empty for primary rows.
};

RowSet::Trees* RowSet::trees(Index index) const noexcept {
    auto* found = contents_.get<Trees>();
    while (found != nullptr && found->index != index) found = found->next;
    return found;
}

RowSet::Trees& RowSet::make_trees(Pool& pool, Index index) {
    const auto add = [&](Index kind, Trees* others) {
        auto* const added = new (pool.allocate(sizeof(Trees))) Trees{pool, kind, others};
        contents_ = {added, tree_form};
        return added;
    };
    if (has_trees()) {
        Trees* const found = trees(index);
        return found != nullptr ? *found : *add(index, contents_.get<Trees>());
    }
    const boost::container::static_vector<Tagged, longest_list> rows{list().begin(), list().end()};
    set_list(pool, {});
    Trees& added = *add(index, nullptr);
    for (const Tagged entry : rows) (void)link(pool, entry.index(), *entry.get());
    return added;
}

std::span<const RowSet::Tagged> RowSet::list() const noexcept {
    return {contents_.tag() == list_form ? contents_.get<Tagged>() : &contents_, size_};
}

std::span<const RowSet::Tagged> RowSet::list(Index index) const noexcept {
    return std::ranges::equal_range(list().data(), list().data() + size_, index, {}, &Tagged::index);
}

std::size_t RowSet::position(Index index, std::uint64_t primary) const noexcept {
    const std::span<const Tagged> rows = list();
    const auto earlier = [&](Tagged entry) {
        return entry.index() != index ? entry.index() < index : entry.get()->primary < primary;
    };
    return std::ranges::partition_point(rows, earlier) - rows.begin();
}

void RowSet::set_list(Pool& pool, std::span<const Tagged> rows) {
    Tagged contents = rows.empty() ? Tagged{} : rows.front();
    if (rows.size() > 1) {
        contents = {pool.allocate(std::bit_ceil(rows.size_bytes())), list_form};
        std::uninitialized_copy(rows.begin(), rows.end(), contents.get<Tagged>());
    }
    if (size_ > 1) pool.release(contents_.get<Tagged>(), std::bit_ceil(list().size_bytes()));
    contents_ = contents;
    size_ = static_cast<std::uint32_t>(rows.size());
}

std::size_t RowSet::count(Index index) const noexcept {
    if (!has_trees()) return list(index).size();
    const Trees* const kind = trees(index);
    return kind != nullptr ? kind->by_primary.tree.size() : 0;
}

StoredRow* RowSet::find(Index index, std::uint64_t primary, Hint hint) const noexcept {
    if (has_trees()) {
        Trees* const kind = trees(index);
        return kind != nullptr ? kind->by_primary.at(kind->by_primary.tree.find(primary), hint) : nullptr;
    }
    const std::size_t place = size_ == 1 ? 0 : position(index, primary);
    if (place == size_) return nullptr;
    const Tagged entry = list()[place];
    return entry.index() == index && entry.get()->primary == primary ? entry.get() : nullptr;
}

StoredRow* RowSet::seek(Index index, Bytes key, Bound bound, Hint hint) const noexcept {
    const bool lower = bound == Bound::lower;
    const Place from{sort_key(index, key.data()), lower ? 0 : ~std::uint64_t{0}};
    if (!has_trees())
        return first_of(list(index), index, std::less{},
                        [&](const Place& at) { return lower ? at >= from : at > from; });
    Trees* const kind = trees(index);
    if (kind == nullptr) return nullptr;
    const auto search = [&](auto& rows, const auto& value) {
        return rows.at(lower ? rows.tree.lower_bound(value) : rows.tree.upper_bound(value), hint);
    };
    const std::uint64_t lead = lead_of(index, from.first);
    return index == Index::primary ? search(kind->by_primary, lead) : search(kind->by_key, Sought{lead, from});
}

StoredRow* RowSet::next(Index index, const StoredRow& row, Hint hint) const noexcept {
    if (!has_trees()) {
        const Place from = place_of(index, row);
        return first_of(list(index), index, std::less{}, [&](const Place& at) { return at > from; });
    }
    const auto step = [&](auto& rows, const auto& key) { return rows.at(++rows.locate(row, key), hint); };
    Trees& kind = *trees(index);
    return index == Index::primary ? step(kind.by_primary, row.primary) : step(kind.by_key, Keyed{index, row});
}

StoredRow* RowSet::previous(Index index, const StoredRow* row, Hint hint) const noexcept {
    if (!has_trees()) {
        const Place from = row != nullptr ? place_of(index, *row) : Place{};
        return first_of(list(index), index, std::greater{},
                        [&](const Place& at) { return row == nullptr || at < from; });
    }
    Trees* const kind = trees(index);
    if (kind == nullptr) return nullptr;
    const auto step = [&](auto& rows, const auto& key) {
        return rows.before(row != nullptr ? rows.locate(*row, key()) : rows.tree.end(), hint);
    };
    return index == Index::primary ? step(kind->by_primary, [&] { return row->primary; })
                                   : step(kind->by_key, [&] { return Keyed{index, *row}; });
}

void RowSet::for_each(Index index, const std::function<void(const StoredRow&)>& visit) const {
    if (!has_trees()) {
        for (const Tagged entry : list(index)) visit(*entry.get());
    } else if (const Trees* const kind = trees(index)) {
        // Rows lie in the order of their making, so the next ones are fetched while this one is visited.
        constexpr std::size_t distance = 16;
        const Trees::ByPrimary& rows = kind->by_primary.tree;
        auto ahead = std::next(rows.begin(), std::min<std::ptrdiff_t>(std::ssize(rows), distance));
        for (const PrimaryEntry& entry : rows) {
            if (ahead != rows.end()) __builtin_prefetch(&ahead++->second->size);
            visit(*entry.second);
        }
    }
}

bool RowSet::link(Pool& pool, Index index, StoredRow& row) {
    if (has_trees() || size_ == longest_list) {
        const bool added = make_trees(pool, index).add(row);
        size_ += added ? 1 : 0;
        return added;
    }
    if (find(index, row.primary) != nullptr) return false;
    boost::container::static_vector<Tagged, longest_list> rows{list().begin(), list().end()};
    rows.emplace(rows.nth(position(index, row.primary)), &row, index);
    set_list(pool, {rows.data(), rows.size()});
    return true;
}

bool RowSet::link_all(Pool& pool, Index index, std::uint32_t count, const std::function<StoredRow&()>& next) {
    if (index == Index::primary || count <= longest_list) {
        while (count != 0 && link(pool, index, next())) --count;
        return count == 0;
    }
    // Sorted first, they fill the tree's nodes one after another.
    Trees& kind = make_trees(pool, index);
    std::vector<Keyed, HugePages<Keyed>> keys;
    for (; count != 0; --count, ++size_) {
        StoredRow& row = next();
        if (!kind.add_by_primary(row)) return false;
        keys.emplace_back(index, row);
    }
    boost::sort::pdqsort_branchless(keys.begin(), keys.end(), KeyOrder{index});
    for (const Keyed& key : keys) kind.by_key.at(kind.by_key.tree.insert(kind.by_key.tree.end(), key));
    return true;
}

void RowSet::unlink(Pool& pool, Index index, const StoredRow& row) {
    if (!has_trees()) {
        boost::container::static_vector<Tagged, longest_list> rows{list().begin(), list().end()};
        rows.erase(rows.nth(position(index, row.primary)));
        return set_list(pool, {rows.data(), rows.size()});
    }
    const auto erase = [&](auto& rows, const auto& key) { rows.at(rows.tree.erase(rows.locate(row, key))); };
    Trees& kind = *trees(index);
    erase(kind.by_primary, row.primary);
    if (index != Index::primary) erase(kind.by_key, Keyed{index, row});
    --size_;
}

void RowSet::rekey(Index index, StoredRow& row, Bytes key) {
    if (!has_trees()) return row.set_value(key);
    Walked<Trees::ByKey>& rows = trees(index)->by_key;
    const auto position = rows.locate(row, {index, row}), after = std::next(position);
    row.set_value(key);
    // A key often changes too little to pass its neighbours, and then its entry can stay.
    const Keyed changed{index, row};
    const KeyOrder less{index};
    if ((after == rows.tree.end() || less(changed, *after)) &&
        (position == rows.tree.begin() || less(*std::prev(position), changed))) {
        position->lead = changed.lead;
        return;
    }
    rows.tree.erase(position);
    rows.at(rows.tree.insert(changed).first);
}

void RowSet::release(Pool& pool) noexcept {
    for (Trees* kind = has_trees() ? contents_.get<Trees>() : nullptr; kind != nullptr;) {
        Trees* const done = std::exchange(kind, kind->next);
        std::destroy_at(done);
        pool.release(done, sizeof(Trees));
    }
    contents_ = {};
}

}  // namespace oribi::chain
