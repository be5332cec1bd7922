// clang --target=wasm32 -O2 -g -fdebug-compilation-dir=. --no-wasm-opt -nostdlib -Wl,--no-entry,--export=average
// average.c -o average.wasm

static int divide(int amount, int count) { return amount / count; }

int average(int sum, int count) { return divide(sum, count) + 1; }
