#pragma once

#include "tools/chain/state/pool.hpp"
#include "tools/chain/types.hpp"

#include <functional>

namespace oribi::chain {

/// A row of any kind. Its value follows `size` in the same block, so a row that changes size is replaced.
struct StoredRow {
    std::uint64_t primary;
    Name payer;
    std::uint32_t size;

    [[nodiscard]] static std::size_t bytes_for(std::size_t size) noexcept {
        return offsetof(StoredRow, size) + sizeof(std::uint32_t) + size;
    }
    [[nodiscard]] std::span<std::byte> value() noexcept { return {reinterpret_cast<std::byte*>(&size + 1), size}; }
    [[nodiscard]] Bytes value() const noexcept { return {reinterpret_cast<const std::byte*>(&size + 1), size}; }
    /// To one of the same size.
    void set_value(Bytes bytes) noexcept { std::copy_n(bytes.data(), size, value().data()); }
};

/// Orders the rows of one table, which it does not own. Most tables of a chain have one row and a few have millions, so
/// it has three forms: the row itself, a sorted list, and from 17 rows on B-trees. Searches give null for no row.
class RowSet {
public:
    RowSet() = default;
    RowSet(const RowSet&) = delete;
    RowSet& operator=(const RowSet&) = delete;
    ~RowSet() = default;

    /// Counts primary rows and secondary entries alike.
    [[nodiscard]] std::uint32_t size() const noexcept { return size_; }
    [[nodiscard]] std::size_t count(Index index) const noexcept;

    /// A tree remembers where it was last searched, to speed up the next step. Only the one thread that writes may move
    /// that.
    enum class Hint : bool { left_alone, moved };

    [[nodiscard]] StoredRow* find(Index index, std::uint64_t primary, Hint hint = Hint::moved) const noexcept;
    [[nodiscard]] StoredRow* seek(Index index, Bytes key, Bound bound, Hint hint = Hint::moved) const noexcept;
    [[nodiscard]] StoredRow* next(Index index, const StoredRow& row, Hint hint) const noexcept;
    /// The row before null is the last.
    [[nodiscard]] StoredRow* previous(Index index, const StoredRow* row, Hint hint) const noexcept;
    /// Asks the processor for what a search reads first.
    void prefetch() const noexcept { __builtin_prefetch(contents_.get()); }
    /// In order of primary key.
    void for_each(Index index, const std::function<void(const StoredRow&)>& visit) const;

    /// False if that kind has the primary key already.
    [[nodiscard]] bool link(Pool& pool, Index index, StoredRow& row);
    /// The same for many, which is far faster for secondary rows. After a failure the set is of no use.
    [[nodiscard]] bool link_all(Pool& pool, Index index, std::uint32_t count, const std::function<StoredRow&()>& next);
    void unlink(Pool& pool, Index index, const StoredRow& row);
    /// Gives a secondary row another key.
    void rekey(Index index, StoredRow& row, Bytes key);
    /// Frees what an empty set still holds.
    void release(Pool& pool) noexcept;

private:
    struct Trees;

    /// A pointer, with a number in the bits that alignment leaves free: the `Index` of a row, or a form.
    class Tagged {
    public:
        Tagged() = default;
        Tagged(void* pointer, auto tag) noexcept
            : at_{static_cast<std::byte*>(pointer) + static_cast<std::size_t>(tag)} {}

        [[nodiscard]] std::size_t tag() const noexcept {
            return reinterpret_cast<std::uintptr_t>(at_) % Pool::alignment;
        }
        [[nodiscard]] Index index() const noexcept { return static_cast<Index>(tag()); }
        template <class T = StoredRow>
        [[nodiscard]] T* get() const noexcept {
            return reinterpret_cast<T*>(at_ - tag());
        }

    private:
        std::byte* at_ = nullptr;
    };

    static constexpr std::size_t list_form = index_kinds, tree_form = index_kinds + 1;
    static constexpr std::uint32_t longest_list = 16;

    [[nodiscard]] bool has_trees() const noexcept { return contents_.tag() == tree_form; }
    /// Null if that kind has none.
    [[nodiscard]] Trees* trees(Index index) const noexcept;
    Trees& make_trees(Pool& pool, Index index);

    /// For the two small forms. The order is by kind and then by primary key.
    [[nodiscard]] std::span<const Tagged> list() const noexcept;
    [[nodiscard]] std::span<const Tagged> list(Index index) const noexcept;
    /// Where that row is in the list, or would be.
    [[nodiscard]] std::size_t position(Index index, std::uint64_t primary) const noexcept;
    void set_list(Pool& pool, std::span<const Tagged> rows);

    Tagged contents_;
    std::uint32_t size_ = 0;
};

}  // namespace oribi::chain
