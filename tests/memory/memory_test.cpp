#include "memory/action_memory.hpp"
#include "memory/code_pages.hpp"
#include "memory/gs.hpp"
#include "memory/layout.hpp"

#include <gtest/gtest.h>

#include <deque>
#include <fstream>
#include <random>

namespace oribi::memory {
namespace {

constexpr std::uint32_t max_mirrored_pages = 528;

int mappings_of(std::string_view file) {
    std::ifstream maps{"/proc/self/maps"};
    int count = 0;
    for (std::string line; std::getline(maps, line);) count += line.find(file) != std::string::npos ? 1 : 0;
    return count;
}

TEST(gs, a_base_that_is_set_is_read_back) {
    const Gs& gs = Gs::get();
    const void* const before = gs.base();
    gs.set_base(&gs);
    EXPECT_EQ(gs.base(), &gs);
    gs.set_base(before);
}

TEST(code_pages, thousands_share_a_few_mappings_and_keep_their_own_code) {
    CodeSpace space;
    std::deque<std::optional<CodePages>> all(2000);
    for (std::size_t i = 0; i < all.size(); ++i) {
        CodePages& pages = all[i].emplace(space, i == 7 ? 9 << 20 : 5000);
        const std::vector code(pages.bytes().size(), static_cast<std::byte>(i));
        const CodePages::Room room = pages.take(code.size()).value();
        std::ranges::copy(code, room.writable);
        EXPECT_EQ(room.executable, pages.bytes().data());
        EXPECT_FALSE(pages.take(1));
    }
    EXPECT_EQ(mappings_of("oribi-code"), 6);
    for (std::size_t i = 0; i < all.size(); i += 2) all[i].reset();
    for (std::size_t i = 1; i < all.size(); i += 2) {
        EXPECT_EQ(all[i]->bytes().front(), static_cast<std::byte>(i));
        EXPECT_EQ(all[i]->bytes().back(), static_cast<std::byte>(i));
    }
    all.clear();
    EXPECT_EQ(mappings_of("oribi-code"), 0);
}

TEST(code_pages, a_forked_child_does_not_free_those_of_its_parent) {
    CodeSpace space;
    std::optional<CodePages> pages{std::in_place, space, 1};
    const auto [writable, code] = pages->take(1).value();
    *writable = std::byte{42};
    EXPECT_EXIT((pages.reset(), std::_Exit(0)), testing::ExitedWithCode(0), "");
    EXPECT_EQ(*code, std::byte{42});
}

TEST(mirrors, every_size_shows_the_same_pages) {
    Mirrors mirrors{max_mirrored_pages};
    mirrors.window(1)[5] = std::byte{42};
    for (std::uint32_t pages = 1; pages <= 600; ++pages) {
        std::byte* const base = mirrors.window(pages);
        EXPECT_EQ(base[5], std::byte{42});
        EXPECT_EQ(base[pages * page_size - 1], std::byte{0});
    }
}

TEST(mirrors, the_shared_window_maps_the_file_only_when_a_size_needs_it) {
    Mirrors mirrors{max_mirrored_pages};
    mirrors.window(max_mirrored_pages)[5] = std::byte{42};
    EXPECT_EQ(mappings_of("oribi-memory"), 1);
    EXPECT_EQ(mirrors.window(max_mirrored_pages + 1)[5], std::byte{42});
    EXPECT_GT(mappings_of("oribi-memory"), 1);
}

TEST(mirrors, recent_sizes_keep_their_mirrors_and_stale_ones_give_way) {
    Mirrors mirrors{max_mirrored_pages};
    std::byte* const first = mirrors.window(1);
    for (std::uint32_t pages = 2; pages <= Mirrors::max_mirrors; ++pages) (void)mirrors.window(pages);
    std::byte* const shared = mirrors.window(max_mirrored_pages + 1);
    EXPECT_EQ(mirrors.window(100), shared);
    for (int action = 0; action < 2000; ++action) {
        mirrors.tick();
        EXPECT_EQ(mirrors.window(1), first);
    }
    EXPECT_NE(mirrors.window(100), shared);
    EXPECT_EQ(mirrors.window(1), first);
}

TEST(action_memory, is_as_new_after_any_mix_of_writes_resizes_and_images) {
    const Mapping cards{layout::card_table_bytes, Mapping::Access::read_write, "cards"};
    const std::array<DataImage, 3> images{
        {{}, {100, std::vector(5000, std::byte{1})}, {3000, std::vector(64000, std::byte{2})}}};
    ActionMemory memory{max_mirrored_pages};
    memory.use_cards(reinterpret_cast<std::uint8_t*>(cards.data()));
    std::mt19937 random{1};
    for (int action = 0; action < 1000; ++action) {
        memory.begin(images[random() % images.size()], 2 + random() % 2);
        ASSERT_TRUE(memory.is_as_new()) << action;
        const bool unmarked = random() % 10 == 0;
        for (int step = 0; step < 6; ++step) {
            if (!unmarked && random() % 4 == 0) memory.resize(random() % 6);
            const MemoryView& view = memory.view();
            if (view.size == 0) continue;
            const auto address = static_cast<std::uint32_t>(random() % view.size);
            const std::uint64_t length = std::min<std::uint64_t>(random() % 3000, view.size - address);
            std::memset(view.base + address, 0xff, length);
            if (!unmarked) view.mark_written(address, length);
        }
        // An exception can end an action with neither.
        if (random() % 10 != 0) unmarked ? memory.undo_all() : memory.undo_marked();
    }
}

TEST(action_memory, the_self_check_sees_a_write_without_a_mark) {
    const Mapping cards{layout::card_table_bytes, Mapping::Access::read_write, "cards"};
    const DataImage image;
    ActionMemory memory{max_mirrored_pages};
    memory.use_cards(reinterpret_cast<std::uint8_t*>(cards.data()));
    memory.begin(image, 2);
    memory.view().base[70000] = std::byte{1};
    memory.undo_marked();
    memory.begin(image, 1);
    EXPECT_FALSE(memory.is_as_new());
}

TEST(action_memory, an_action_leaves_the_next_one_nothing_to_undo) {
    const Mapping cards{layout::card_table_bytes, Mapping::Access::read_write, "cards"};
    const DataImage none, large{0, std::vector(300 << 10, std::byte{1})};
    ActionMemory memory{max_mirrored_pages};
    memory.use_cards(reinterpret_cast<std::uint8_t*>(cards.data()));
    const auto is_zero = [](auto value) { return value == decltype(value){}; };
    memory.begin(large, 10);
    const MemoryView& view = memory.view();
    std::memset(view.base, 0xff, view.size);
    view.mark_written(0, view.size);
    // Code marks cards before a loop, whether or not it then stores there.
    std::memset(view.cards, 1, 100 * page_size >> MemoryView::card_shift);
    memory.undo_marked();
    EXPECT_TRUE(std::all_of(view.base, view.base + view.size, is_zero));

    memory.begin(none, 20);
    memory.resize(100);
    EXPECT_TRUE(std::all_of(view.cards, view.cards + (view.size >> MemoryView::card_shift), is_zero));
}

}  // namespace
}  // namespace oribi::memory
