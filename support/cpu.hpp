#pragma once

namespace oribi {

/// The instruction sets that this processor has and that its system allows.
struct Cpu {
    bool sse4_2, popcnt, avx, avx2, bmi, bmi2, lzcnt, movbe, sha;
    bool avx512;  ///< Its foundation, and the instructions on bytes and words.

    [[nodiscard]] static const Cpu& get() noexcept;
};

/// How many this process may use.
[[nodiscard]] unsigned available_cores() noexcept;

}  // namespace oribi
