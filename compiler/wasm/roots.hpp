#pragma once

// Where the collector finds a function's references. The validator plans this, and every engine follows the plan, so
// the same objects are live in all of them.
//
// Beside the native stack there is a *root stack* of 32-bit slots, which grows down. All that lies between its bottom
// and `layout::Instance::roots` is a reference. A function takes a *root frame* from it on entry, and gives it back
// before it returns or makes a tail call:
//
//     the caller's slots
//     the last local       The locals that hold references live here, and nowhere else.
//     ...
//     the first local      <- the frame's address
//     operand 0            An operand is saved here before the first block or collection that it must outlast, and is
//     operand 1            restored when an instruction takes it.
//
// Before the collector may run, the function *covers* the operands that are saved then, by setting `roots` below them.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

namespace oribi::wasm {

using Root = std::uint32_t;

struct Roots {
    /// What happens before the instruction at a site, if that can be reached.
    struct Note {
        enum class Kind : std::uint8_t { save, restore, cover };

        std::uint32_t site;
        Kind kind;
        std::uint32_t height;  ///< The operand's place on the operand stack.
        std::uint32_t slot;    ///< The operand's number in the root frame, or how many operands are covered.
    };

    // These four are distances in bytes from the frame's address.
    [[nodiscard]] static constexpr std::int64_t operand_offset(std::uint32_t slot) { return covering(slot + 1); }
    [[nodiscard]] static constexpr std::int64_t covering(std::uint32_t operands) {
        return -std::int64_t{operands} * std::int64_t{sizeof(Root)};
    }
    [[nodiscard]] std::int64_t end_offset() const { return static_cast<std::int64_t>(locals.size() * sizeof(Root)); }
    /// Nothing for a local that lives where the others do.
    [[nodiscard]] std::optional<std::int64_t> local_offset(std::uint32_t local) const {
        const auto found = std::ranges::lower_bound(locals, local);
        if (found == locals.end() || *found != local) return std::nullopt;
        return (found - locals.begin()) * std::int64_t{sizeof(Root)};
    }

    /// Whether the function moves `layout::Instance::roots` at all.
    [[nodiscard]] bool has_slots() const noexcept { return !locals.empty() || operands != 0; }

    /// Calls `move` with each save and restore of a site. Returns how many operands the instruction covers, or for a
    /// `try_table` or a `try` how many its landing does.
    std::uint32_t follow(std::uint32_t site, auto move) const {
        for (auto note = std::ranges::lower_bound(notes, site, {}, &Note::site);
             note != notes.end() && note->site == site; ++note) {
            if (note->kind == Note::Kind::cover) return note->slot;
            move(*note);
        }
        return 0;
    }

    /// The function needs its frame's address. One that catches does, since the frames that an exception has left have
    /// not given back their slots.
    bool has_frame = false;
    bool only_allocates = false;        ///< It has no call and no handler, so it collects only when the heap is full.
    std::uint32_t operands = 0;         ///< The most that are saved at once.
    std::vector<std::uint32_t> locals;  ///< Those in the frame, ascending. One that is never read is not among them.
    std::vector<Note> notes;            ///< By ascending site.
};

}  // namespace oribi::wasm
