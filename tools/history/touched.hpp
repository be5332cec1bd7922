#pragma once

#include "tools/chain/arena.hpp"
#include "tools/chain/state/journal.hpp"
#include "tools/history/buffer.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <ranges>

namespace oribi::history {

/// A row of a delta, serialised.
struct DeltaRow {
    bool present;
    Bytes bytes;
};

/// Whether a delta lists an object that was written to but has the bytes that it had.
enum class Unchanged : std::uint8_t { listed, left_out };

/// Where and how touches are kept.
struct Notebook {
    chain::Journal& journal;  ///< The observer's own, which follows the sessions of the state.
    chain::Arena& arena;
    Unchanged unchanged;
};

/// The objects of one of a node's tables that a block has touched. An `Object` is a view of a live one, with an
/// `identity` that no other live one has, and it `write`s itself. A session that is undone takes its touches back.
template <class Object>
class Touched {
public:
    explicit Touched(const Notebook& notebook)
        : journal_{notebook.journal}, arena_{notebook.arena}, unchanged_{notebook.unchanged} {}

    void note(chain::Change change, const Object& object) {
        const auto [place, first] = live_.try_emplace(object.identity(), static_cast<Position>(entries_.size()));
        if (first) {
            const bool created = change == chain::Change::created;
            entries_.push_back({object, created ? Bytes{} : serialize(object), created});
            journal_.on_undo([this] {
                live_.erase(entries_.back().object.identity());
                entries_.pop_back();
            });
        }
        if (change != chain::Change::removing) return;
        // Its identity may now pass to a new object.
        entries_[removals_.emplace_back(place->second)].removed = true;
        live_.erase(place);
        journal_.on_undo([this] {
            Entry& entry = entries_[removals_.back()];
            entry.removed = false;
            live_.emplace(entry.object.identity(), removals_.back());
            removals_.pop_back();
        });
    }

    /// A touched object has taken another identity.
    void move(const Object& from, const Object& to) {
        rebind(from, to);
        journal_.on_undo([this, from, to] { rebind(to, from); });
    }

    /// In a node's order: those that changed, the last to be touched first; those that were removed, the last first and
    /// as the block found them; and those that are new, the oldest first.
    void list(std::vector<DeltaRow>& rows) {
        for (const Entry& entry : entries_ | std::views::reverse) {
            if (entry.created || entry.removed) continue;
            const Bytes now = serialize(entry.object);
            if (unchanged_ == Unchanged::listed || !std::ranges::equal(now, entry.before)) rows.push_back({true, now});
        }
        for (const Position removed : removals_ | std::views::reverse)
            if (!entries_[removed].created) rows.push_back({false, entries_[removed].before});
        for_each_new([&](const Object& object) { rows.push_back({true, serialize(object)}); });
    }

    void for_each_new(const auto& visit) const {
        for (const Entry& entry : entries_)
            if (entry.created && !entry.removed) visit(entry.object);
    }

    [[nodiscard]] bool is_new(const Object& object) const {
        const auto found = live_.find(object.identity());
        return found != live_.end() && entries_[found->second].created;
    }

    /// The journal must forget what it has recorded too.
    void clear() noexcept {
        if (entries_.empty()) return;
        entries_.clear();
        removals_.clear();
        live_.clear();
    }

private:
    using Position = std::uint32_t;

    struct Entry {
        Object object;
        Bytes before;
        bool created = false;
        bool removed = false;
    };

    Bytes serialize(const Object& object) {
        antelope::Counter counter;
        object.write(counter);
        const std::span<std::byte> room = arena_.allocate(counter.size);
        antelope::Cursor cursor{room.data()};
        object.write(cursor);
        return room;
    }

    void rebind(const Object& from, const Object& to) {
        const auto found = live_.find(from.identity());
        const Position position = found->second;
        live_.erase(found);
        live_.emplace(to.identity(), position);
        entries_[position].object = to;
    }

    chain::Journal& journal_;
    chain::Arena& arena_;
    Unchanged unchanged_;
    std::vector<Entry> entries_;  ///< By first touch.
    std::vector<Position> removals_;
    boost::unordered_flat_map<std::uintptr_t, Position> live_;
};

}  // namespace oribi::history
