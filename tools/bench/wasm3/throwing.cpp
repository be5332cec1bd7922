// Throws through a few frames with destructors, and catches. It brings the least that C++ needs of a runtime.

using u32 = unsigned;

// The tag of C++ exceptions, which is usually in the compiler's library.
asm(".globl __cpp_exception\n"
    ".tagtype __cpp_exception i32\n"
    "__cpp_exception:\n");

namespace {

u32 thrown;
u32 cleaned;

struct Guard {
    u32 weight;
    ~Guard() { cleaned = cleaned * 31 + weight; }
};

[[gnu::noinline]] u32 parse(u32 word, u32 depth) {
    if (depth == 0) {
        if (word % 2 == 0) return word;
        thrown = word;
        __builtin_wasm_throw(0, &thrown);
    }
    const Guard guard{depth};
    return parse(word, depth - 1) + depth;
}

}  // namespace

extern "C" void* __cxa_begin_catch(void* exception) noexcept { return exception; }
extern "C" void __cxa_end_catch() {}

/// Half of the calls throw, from 0 to 3 frames below the first.
extern "C" [[clang::export_name("run")]] u32 run(u32 steps) {
    u32 sum = 0, state = 1;
    for (u32 step = 0; step < steps; ++step) {
        state = state * 1664525 + 1013904223;
        try {
            sum += parse(state >> 8, state >> 30);
        } catch (...) {
            sum ^= thrown;
        }
    }
    return sum + cleaned;
}
