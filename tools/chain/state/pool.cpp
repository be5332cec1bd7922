#include "tools/chain/state/pool.hpp"

namespace oribi::chain {

void Pool::refill(Bin& bin, std::size_t size) {
    constexpr std::size_t run = 16 * 1024;
    const std::size_t taken = (run / size + 1) * size;
    if (slab_.size() < taken) slab_ = slabs.add();
    bin.fresh = std::exchange(slab_, slab_.subspan(taken)).first(taken);
}

void* Pool::allocate_on_heap(std::size_t size) {
    auto memory = std::make_unique_for_overwrite<std::byte[]>(size);
    void* const block = memory.get();
    on_heap_.emplace(block, std::move(memory));
    heap_size_ += size;
    return block;
}

}  // namespace oribi::chain
