#include "memory/action_memory.hpp"

#include "memory/layout.hpp"

#include <emmintrin.h>

#include <algorithm>
#include <bit>

namespace oribi::memory {
namespace {

constexpr unsigned cards_per_page = page_size >> MemoryView::card_shift;
static_assert(cards_per_page == 64, "a page's cards are read as one word of bits");

/// Above this size, pages are given back to the system, because zeroing them by hand would mostly fault in pages that
/// were never touched.
constexpr std::uint64_t discard_above = 4 << 20;

/// A data image stays in memory for the next action, which must clear it if it has another image. An image above this
/// size is not kept, since clearing it would cost that action too much time.
constexpr std::uint64_t largest_kept_image = 256 << 10;

std::uint64_t marked_bits(const std::uint8_t* cards) noexcept {
    const auto quarter = [&](int i) { return _mm_loadu_si128(reinterpret_cast<const __m128i*>(cards) + i); };
    // A mark is 1, and the mask takes the top bit of each byte.
    const auto bits = [](__m128i marks) { return std::uint64_t(_mm_movemask_epi8(_mm_slli_epi16(marks, 7))); };
    const __m128i a = quarter(0), b = quarter(1), c = quarter(2), d = quarter(3);
    if (bits(a | b | c | d) == 0) return 0;
    return bits(a) | bits(b) << 16 | bits(c) << 32 | bits(d) << 48;
}

}  // namespace

void ActionMemory::use_cards(std::uint8_t* cards) noexcept {
    view_.cards = cards;
    reached_pages_ = 0;
}

template <class Visit>
void ActionMemory::for_each_marked_range(std::uint64_t first_page, std::uint64_t end_page, bool clear, Visit visit) {
    for (std::uint64_t page = first_page; page < end_page; ++page) {
        std::uint8_t* const cards = view_.cards + page * cards_per_page;
        std::uint64_t bits = marked_bits(cards);
        if (bits != 0 && clear) std::memset(cards, 0, cards_per_page);
        while (bits != 0) {
            const auto first = static_cast<std::uint64_t>(std::countr_zero(bits));
            const auto count = static_cast<std::uint64_t>(std::countr_one(bits >> first));
            const std::uint64_t begin = page * page_size + (first << MemoryView::card_shift);
            visit(begin, begin + (count << MemoryView::card_shift) + layout::card_reach);
            bits &= bits + (std::uint64_t{1} << first);
        }
    }
}

void ActionMemory::zero(std::uint64_t begin, std::uint64_t end) const noexcept {
    end = std::min(end, view_.size);
    if (begin < end) std::memset(view_.base + begin, 0, end - begin);
}

void ActionMemory::restore(std::uint64_t begin, std::uint64_t end) const noexcept {
    const std::uint64_t from = std::max(begin, image_begin_), to = std::min(end, image_end_);
    if (image_ == nullptr || from >= to) return zero(begin, end);
    zero(begin, from);
    std::memcpy(view_.base + from, image_->bytes.data() + (from - image_begin_), to - from);
    zero(to, end);
}

void ActionMemory::forget_image() noexcept {
    image_ = nullptr;
    image_begin_ = image_end_ = 0;
}

void ActionMemory::show(std::uint32_t pages) {
    try {
        view_.base = mirrors_.window(pages);
    } catch (...) {
        // The old window may be gone too, so nothing may be undone through it.
        view_.size = 0;
        window_lost_ = true;
        throw;
    }
    view_.size = pages * page_size;
    if (pages <= reached_pages_) return;
    // An earlier action may have marked cards beyond its own pages, and this one must not pay for them.
    std::memset(view_.cards + std::size_t{reached_pages_} * cards_per_page, 0,
                std::size_t{pages - reached_pages_} * cards_per_page);
    reached_pages_ = pages;
    high_water_pages_ = std::max(high_water_pages_, pages);
}

void ActionMemory::begin(const DataImage& image, std::uint32_t pages) {
    if (!undone_) [[unlikely]]
        undo_all();
    undone_ = false;
    // The old image is cleared through the window that the last action used, because the processor's cache holds its
    // lines under that address.
    if (image_ != &image) {
        zero(image_begin_, std::min(image_end_, image.begin));
        zero(std::max(image_begin_, image.end()), image_end_);
    }
    mirrors_.tick();
    reached_pages_ = std::min(reached_pages_, pages);
    show(pages);
    if (image_ == &image) return;
    std::copy_n(image.bytes.data(), image.bytes.size(), view_.base + image.begin);
    image_ = &image;
    image_begin_ = image.begin;
    image_end_ = image.end();
}

void ActionMemory::undo_marked() noexcept {
    if (window_lost_) [[unlikely]]
        return;
    if (image_ == nullptr || image_->bytes.size() > largest_kept_image) [[unlikely]] {
        zero(image_begin_, image_end_);
        forget_image();
    }
    for_each_marked_range(0, reached_pages_, true,
                          [&](std::uint64_t begin, std::uint64_t end) { restore(begin, end); });
    restore(0, layout::card_reach);  // A mark for these bytes can wrap around to the last card.
    undone_ = true;
}

void ActionMemory::undo_all() {
    if (view_.size <= discard_above && !window_lost_)
        zero(0, view_.size);
    else if (high_water_pages_ > 0)
        mirrors_.discard(high_water_pages_ * page_size);
    forget_image();
    reached_pages_ = 0;
    window_lost_ = false;
    undone_ = true;
}

void ActionMemory::resize(std::uint32_t pages) {
    if (const std::uint64_t size = pages * page_size; size < view_.size) {
        // The cards stay marked: code that marked one before the shrink may store there again after a grow.
        const auto zero_dropped = [&](std::uint64_t begin, std::uint64_t end) { zero(std::max(begin, size), end); };
        for_each_marked_range(pages == 0 ? 0 : pages - 1, this->pages(), false, zero_dropped);
        zero_dropped(0, layout::card_reach);
        zero_dropped(image_begin_, image_end_);
        if (size < image_end_) image_ = nullptr;
    }
    show(pages);
}

bool ActionMemory::is_as_new() {
    const std::uint32_t current = pages();
    view_.base = mirrors_.window(high_water_pages_);
    const auto all_zero = [](const std::byte* begin, const std::byte* end) {
        return begin == end || (*begin == std::byte{} && std::memcmp(begin, begin + 1, end - begin - 1) == 0);
    };
    const bool as_new = all_zero(view_.base, view_.base + image_begin_) &&
                        std::equal(image_->bytes.begin(), image_->bytes.end(), view_.base + image_begin_) &&
                        all_zero(view_.base + image_end_, view_.base + high_water_pages_ * page_size);
    show(current);
    return as_new;
}

}  // namespace oribi::memory
