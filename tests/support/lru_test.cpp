#include "support/lru.hpp"

#include <gtest/gtest.h>

namespace oribi {
namespace {

TEST(lru, drops_what_was_used_longest_ago_and_never_the_newest) {
    Lru<int, int> cache{300};
    for (const int key : {1, 2, 2, 3}) cache.add(key, key, 100);
    EXPECT_TRUE(cache.find(1));
    cache.add(4, 4, 100);
    EXPECT_FALSE(cache.find(2));
    EXPECT_TRUE(cache.find(1) && cache.find(3) && cache.find(4));

    cache.add(5, 5, 1 << 30);
    EXPECT_TRUE(cache.find(5));
    EXPECT_FALSE(cache.find(1) || cache.find(3) || cache.find(4));
}

TEST(lru, a_key_that_is_present_keeps_its_value_and_its_address) {
    Lru<int, int> cache{2};
    const int* const first = &cache.add(1, 10);
    cache.add(2, 20);
    EXPECT_EQ(&cache.add(1, 11), first);
    EXPECT_EQ(*first, 10);
}

}  // namespace
}  // namespace oribi
