// usage: oribi-bench-baseline MODULE.wasm
// Prints how many megabytes of function bodies the baseline compiler takes in a second, on one core.

#include "compiler/baseline/compiler.hpp"
#include "tools/cli/files.hpp"

#include <cstdio>

int main(int argc, char** argv) try {
    using namespace oribi;
    using Clock = std::chrono::steady_clock;
    if (argc != 2) throw std::invalid_argument{"usage: oribi-bench-baseline MODULE.wasm"};
    const std::vector<std::byte> binary = read_file(argv[1], std::uint64_t{1} << 30);
    const wasm::Module module = wasm::decode(binary, Rules::wasm2);
    if (!baseline::accepts(module)) throw std::invalid_argument{"the baseline compiler does not accept this module"};
    const std::vector<baseline::Target> targets(module.functions.size() + module.types.size());
    const baseline::Links links{module, targets.data()};

    double bytes = 0;
    const Clock::time_point start = Clock::now();
    while (Clock::now() - start < std::chrono::milliseconds{300}) {
        for (std::uint32_t function = module.imported_functions; function < module.functions.size(); ++function) {
            (void)baseline::Compilation{links, function}.finish();
            bytes += static_cast<double>(module.body_of(function).code.size());
        }
    }
    std::printf("%.1f\n", bytes / std::chrono::duration<double, std::micro>(Clock::now() - start).count());
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}
