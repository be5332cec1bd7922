// Counts keys in a hash table, with 64-bit addresses that the engine cannot foresee. The table is small enough for the
// processor's caches, so that waiting for memory does not hide what the checks of bounds cost.

using u32 = unsigned;
using u64 = unsigned long long;

namespace {

struct Entry {
    u64 key;
    u64 count;
};

constexpr u32 table_bits = 14, keys = 6000;
Entry table[1 << table_bits];
u64 stream[keys];

u64 count(u64 key) {
    u64 slot = key * 0x9e37'79b9'7f4a'7c15 >> (64 - table_bits);
    while (table[slot].count != 0 && table[slot].key != key) slot = (slot + 1) % (1 << table_bits);
    table[slot].key = key;
    return ++table[slot].count + slot;
}

}  // namespace

/// A step is one pass over the keys.
extern "C" [[clang::export_name("run")]] u32 run(u32 steps) {
    u64 state = 1, sum = 0;
    for (u64& key : stream) key = state = state * 6364136223846793005 + 1442695040888963407;
    for (u32 step = 0; step < steps; ++step)
        for (const u64 key : stream) sum = sum * 3 + count(key);
    return static_cast<u32>(sum ^ sum >> 32);
}
