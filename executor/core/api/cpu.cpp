#include "executor/core/api/cpu.hpp"

#include <oribi/engine.hpp>
#include "memory/gs.hpp"
#include "support/cpu.hpp"

namespace oribi {
namespace {

std::string spell_features() {
    const Cpu& cpu = Cpu::get();
    if (!cpu.sse4_2 || !cpu.popcnt) throw ResourceError{"this processor lacks SSE4.2 or POPCNT, which Oribi needs"};
    std::string features;
    const auto add = [&](bool present, std::string_view name) {
        if (present) features.append(features.empty() ? "+" : ",+").append(name);
    };
    add(cpu.avx, "avx");
    add(cpu.avx2, "avx2");
    add(cpu.bmi, "bmi");
    add(cpu.bmi2, "bmi2");
    add(cpu.lzcnt, "lzcnt");
    add(cpu.movbe, "movbe");
    return features;
}

}  // namespace

const std::string& core::cpu_features() {
    static const std::string features = spell_features();
    return features;
}

SystemInfo system_info() {
    const memory::Gs& gs = memory::Gs::get();
    return {ORIBI_VERSION, gs.uses_fsgsbase(), std::string{gs.reason()}, core::cpu_features()};
}

}  // namespace oribi
