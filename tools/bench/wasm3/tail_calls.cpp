// An interpreter in which each instruction ends by calling the next one's handler, directly or through a table.

using u32 = unsigned;

namespace {

struct Instruction;
using Handler = u32(const Instruction* at, u32 a, u32 b, u32 steps);

struct Instruction {
    Handler* handler;
    u32 operand;
};

constexpr u32 length = 64;
Instruction program[length];

[[gnu::always_inline]] inline u32 next(const Instruction* at, u32 a, u32 b, u32 steps) {
    [[clang::musttail]] return at[1].handler(at + 1, a, b, steps);
}

u32 add(const Instruction* at, u32 a, u32 b, u32 steps) {
    [[clang::musttail]] return next(at, a + at->operand, b, steps);
}

u32 multiply(const Instruction* at, u32 a, u32 b, u32 steps) {
    [[clang::musttail]] return next(at, a * (at->operand | 1), b, steps);
}

u32 mix(const Instruction* at, u32 a, u32 b, u32 steps) {
    [[clang::musttail]] return next(at, a, b ^ a >> at->operand % 32, steps);
}

[[gnu::noinline]] u32 swap(const Instruction* at, u32 a, u32 b, u32 steps) {
    [[clang::musttail]] return next(at, b, a, steps);
}

u32 add_and_swap(const Instruction* at, u32 a, u32 b, u32 steps) {
    [[clang::musttail]] return swap(at, a + b, b, steps);
}

u32 repeat(const Instruction* /*at*/, u32 a, u32 b, u32 steps) {
    if (steps == 0) return a ^ b;
    [[clang::musttail]] return program[0].handler(program, a, b, steps - 1);
}

}  // namespace

/// A step is one pass over the program.
extern "C" [[clang::export_name("run")]] u32 run(u32 steps) {
    Handler* const handlers[] = {add, multiply, mix, swap, add_and_swap};
    u32 state = 1;
    for (Instruction& instruction : program) {
        state = state * 1664525 + 1013904223;
        instruction = {handlers[(state >> 16) % 5], state >> 8};
    }
    program[length - 1].handler = repeat;
    return repeat(program, 1, 2, steps);
}
