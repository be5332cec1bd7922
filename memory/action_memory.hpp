#pragma once

#include "memory/linear_memory.hpp"
#include "memory/mirrors.hpp"

namespace oribi::memory {

/// What a memory starts with: these bytes at `begin`, and zeros elsewhere.
struct DataImage {
    std::uint64_t begin = 0;
    std::vector<std::byte> bytes;

    [[nodiscard]] std::uint64_t end() const noexcept { return begin + bytes.size(); }
};

/// A memory that is reset for each action by undoing only what the last one wrote. Each action undoes its own writes,
/// so that the time is not billed to whoever pays for the next action.
/// During an action, every byte that differs from the image is covered by a marked card or lies in the first
/// `layout::card_reach` bytes, and every byte beyond the current size is zero.
class ActionMemory final : public LinearMemory {
public:
    explicit ActionMemory(std::uint32_t max_mirrored_pages) : mirrors_{max_mirrored_pages} {}

    /// Sets the card table, which has `layout::card_table_bytes` bytes.
    void use_cards(std::uint8_t* cards) noexcept;

    /// Starts an action. `image` must fit in `pages`. An image is recognised by its address, so it must live until
    /// another one replaces it.
    void begin(const DataImage& image, std::uint32_t pages);

    /// Ends an action by undoing what the cards show.
    void undo_marked() noexcept;
    /// Ends an action that was stopped at an arbitrary instruction, perhaps between a store and its mark.
    void undo_all();

    void resize(std::uint32_t pages) override;

    /// Compares every byte with the image, in the pages beyond the current size too.
    [[nodiscard]] bool is_as_new();

private:
    template <class Visit>
    void for_each_marked_range(std::uint64_t first_page, std::uint64_t end_page, bool clear, Visit visit);
    void restore(std::uint64_t begin, std::uint64_t end) const noexcept;
    void forget_image() noexcept;
    void zero(std::uint64_t begin, std::uint64_t end) const noexcept;
    void show(std::uint32_t pages);

    Mirrors mirrors_;
    const DataImage* image_ = nullptr;  ///< The image that the memory holds, or null if it holds no complete one.
    std::uint64_t image_begin_ = 0;
    std::uint64_t image_end_ = 0;
    bool undone_ = true;  ///< False during an action, and after one that an exception ended.
    bool window_lost_ = false;
    std::uint32_t reached_pages_ = 0;     ///< The most pages that this action has had. The cards beyond them are stale.
    std::uint32_t high_water_pages_ = 0;  ///< The most pages that any action has had.
};

}  // namespace oribi::memory
