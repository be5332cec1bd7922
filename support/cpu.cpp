#include "support/cpu.hpp"

#include <cpuid.h>
#include <sched.h>

#include <algorithm>
#include <thread>

namespace oribi {
namespace {

// Not `__builtin_cpu_supports`, which brings in an initialiser that runs before `main`.
struct CpuidLeaf {
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;

    explicit CpuidLeaf(unsigned leaf) { __get_cpuid_count(leaf, 0, &eax, &ebx, &ecx, &edx); }
};

bool system_saves(const CpuidLeaf& basic, unsigned registers) {
    unsigned low = 0, high = 0;
    if ((basic.ecx & bit_OSXSAVE) != 0) __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return (low & registers) == registers;
}

Cpu detect() {
    constexpr unsigned xmm_and_ymm = 0b110, masks_and_zmm = 0b1110'0000;
    const CpuidLeaf basic{1};
    const CpuidLeaf structured{7};
    const bool avx = (basic.ecx & bit_AVX) != 0 && system_saves(basic, xmm_and_ymm);
    return {.sse4_2 = (basic.ecx & bit_SSE4_2) != 0,
            .popcnt = (basic.ecx & bit_POPCNT) != 0,
            .avx = avx,
            .avx2 = avx && (structured.ebx & bit_AVX2) != 0,
            .bmi = (structured.ebx & bit_BMI) != 0,
            .bmi2 = (structured.ebx & bit_BMI2) != 0,
            .lzcnt = (CpuidLeaf{0x8000'0001}.ecx & bit_LZCNT) != 0,
            .movbe = (basic.ecx & bit_MOVBE) != 0,
            .sha = (structured.ebx & bit_SHA) != 0,
            .avx512 = avx && (structured.ebx & bit_AVX512F) != 0 && (structured.ebx & bit_AVX512BW) != 0 &&
                      system_saves(basic, masks_and_zmm)};
}

}  // namespace

const Cpu& Cpu::get() noexcept {
    static const Cpu cpu = detect();
    return cpu;
}

unsigned available_cores() noexcept {
    cpu_set_t cores;
    if (::sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
    return std::max(1U, std::thread::hardware_concurrency());
}

}  // namespace oribi
