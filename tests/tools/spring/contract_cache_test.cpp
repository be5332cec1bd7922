// The rest of the adapter needs Spring, whose own tests cover it.

#include "tools/spring/contract_cache.hpp"

#include "tests/support/guest.hpp"
#include "tools/wat/assemble.hpp"

namespace oribi::spring {
namespace {

TEST(contract_cache, drops_what_ran_longest_ago_and_never_the_newest) {
    const Engine engine{{.strategy = Strategy::interpreter}};
    const Function apply = *engine.load(text::assemble(R"((func (export "apply")))")).function("apply");
    ContractCache cache{3 * (ContractCache::overhead + 100)};
    for (const std::uint64_t key : {1, 2, 2, 3}) cache.add({key}, apply, 100);
    EXPECT_TRUE(cache.find({1}));
    cache.add({4}, apply, 100);
    EXPECT_FALSE(cache.find({2}));
    EXPECT_TRUE(cache.find({1}) && cache.find({3}) && cache.find({4}));

    cache.add({5}, apply, 1 << 30);
    EXPECT_TRUE(cache.find({5}));
    EXPECT_FALSE(cache.find({1}) || cache.find({3}) || cache.find({4}));
}

}  // namespace
}  // namespace oribi::spring
