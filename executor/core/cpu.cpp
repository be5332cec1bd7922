#include "executor/core/cpu.hpp"

#include <oribi/engine.hpp>
#include "memory/gs.hpp"

#include <cpuid.h>

namespace oribi {
namespace {

/// Compilers do not all know these two by name.
bool has_bit_in_ecx(unsigned leaf, unsigned bit) {
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
    return __get_cpuid(leaf, &eax, &ebx, &ecx, &edx) != 0 && (ecx & bit) != 0;
}

std::string detect_features() {
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("popcnt"))
        throw ResourceError{"this processor lacks SSE4.2 or POPCNT, which Oribi needs"};
    std::string features;
    const auto add = [&](bool present, std::string_view name) {
        if (present) features.append(features.empty() ? "+" : ",+").append(name);
    };
    add(__builtin_cpu_supports("avx"), "avx");
    add(__builtin_cpu_supports("avx2"), "avx2");
    add(__builtin_cpu_supports("bmi"), "bmi");
    add(__builtin_cpu_supports("bmi2"), "bmi2");
    add(has_bit_in_ecx(0x8000'0001, bit_LZCNT), "lzcnt");
    add(has_bit_in_ecx(1, bit_MOVBE), "movbe");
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
