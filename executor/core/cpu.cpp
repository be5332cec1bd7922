#include "executor/core/cpu.hpp"

#include <oribi/engine.hpp>
#include "memory/gs.hpp"

#include <cpuid.h>

namespace oribi {
namespace {

// Not `__builtin_cpu_supports`, which brings in an initialiser that runs before `main`.
struct CpuidLeaf {
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;

    explicit CpuidLeaf(unsigned leaf) { __get_cpuid_count(leaf, 0, &eax, &ebx, &ecx, &edx); }
};

bool system_saves_avx_registers(const CpuidLeaf& basic) {
    constexpr unsigned xmm_and_ymm = 0b110;
    unsigned low = 0, high = 0;
    if ((basic.ecx & bit_OSXSAVE) != 0) __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return (low & xmm_and_ymm) == xmm_and_ymm;
}

std::string detect_features() {
    const CpuidLeaf basic{1};
    const CpuidLeaf structured{7};
    if ((basic.ecx & bit_SSE4_2) == 0 || (basic.ecx & bit_POPCNT) == 0)
        throw ResourceError{"this processor lacks SSE4.2 or POPCNT, which Oribi needs"};
    std::string features;
    const auto add = [&](bool present, std::string_view name) {
        if (present) features.append(features.empty() ? "+" : ",+").append(name);
    };
    const bool avx = (basic.ecx & bit_AVX) != 0 && system_saves_avx_registers(basic);
    add(avx, "avx");
    add(avx && (structured.ebx & bit_AVX2) != 0, "avx2");
    add((structured.ebx & bit_BMI) != 0, "bmi");
    add((structured.ebx & bit_BMI2) != 0, "bmi2");
    add((CpuidLeaf{0x8000'0001}.ecx & bit_LZCNT) != 0, "lzcnt");
    add((basic.ecx & bit_MOVBE) != 0, "movbe");
    return features;
}

}  // namespace

const std::string& core::cpu_features() {
    static const std::string features = detect_features();
    return features;
}

SystemInfo system_info() {
    const memory::Gs& gs = memory::Gs::get();
    return {ORIBI_VERSION, gs.uses_fsgsbase(), std::string{gs.reason()}, core::cpu_features()};
}

}  // namespace oribi
