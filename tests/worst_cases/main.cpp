// Times each stage on the modules that are worst for it, at one size and at ten times that.

#include "tests/differential/options.hpp"
#include "tests/worst_cases/shapes.hpp"
#include "tools/cli/console.hpp"

#include <oribi/antelope/contract.hpp>
#include <oribi/store.hpp>

#include <fmt/format.h>

namespace oribi::worst_cases {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::string_view usage = R"(usage: worst_cases [--size BYTES] [--llvm-size BYTES] [--only NAME]
Prints milliseconds for each shape of module, at about that size and at ten times that. An engine's time runs from the
bytes to the end of a first run, with code for every function. LLVM is slow, so it has a size of its own; 0 leaves it out.
)";

struct Options {
    std::uint32_t size = 50'000;
    std::uint32_t llvm_size = 5'000;
    std::string only;
};

void require(bool holds, const Shape& shape, std::string_view otherwise) {
    if (!holds) throw std::runtime_error{fmt::format("{}: {}", shape.name, otherwise)};
}

/// Returns a mark for a module that did not get the code of its strategy.
std::string_view run(const Engine& engine, const Shape& shape, Bytes wasm, Bytes library, Strategy strategy) {
    Executor executor{engine};
    const Module module = engine.load(wasm, antelope::imports(), {.rules = shape.rules, .strategy = strategy});
    require(module.prepare(std::chrono::hours{1}), shape, "its code was not made");
    const Function main = module.function("main").value();
    if (semantics_of(shape.rules) == Semantics::antelope) {
        require(executor.run(main).ok(), shape, "it trapped");
    } else {
        const Store store;
        if (!library.empty()) {
            const Module supplier = engine.load(library, {}, {.strategy = Strategy::interpreter});
            store.publish("library", store.instantiate(executor, supplier).instance.value());
        }
        require(store.instantiate(executor, module).instance.value().call(executor, main).ok(), shape, "it trapped");
    }
    if (strategy != Strategy::interpreter && module.tier() == Tier::interpreter) return " (interpreted)";
    return module.status().state == CompileState::unoptimised ? " (unoptimised)" : "";
}

/// Without a strategy it only validates.
std::string measure(const Engine& engine, const Shape& shape, std::uint32_t size, std::optional<Strategy> strategy) {
    const std::vector<std::byte> wasm = shape.make(size);
    const auto library = shape.make_library != nullptr ? shape.make_library(size) : std::vector<std::byte>{};
    std::string_view mark;
    const Clock::time_point start = Clock::now();
    try {
        strategy ? void(mark = run(engine, shape, wasm, library, *strategy)) : void(validate(wasm, shape.rules));
    } catch (const ModuleError& error) {
        require(error.stage() == ModuleError::Stage::refused, shape, error.what());
        mark = " (refused)";
    }
    return fmt::format("{:.1f}{}", std::chrono::duration<double, std::milli>(Clock::now() - start).count(), mark);
}

void print_table(const Options& options) {
    const Engine engine{{.compile_workers = 1}};
    cli::print("| Shape | Validate | Interpreter | Baseline | LLVM |\n|---|---|---|---|---|\n");
    for (const Shape& shape : shapes()) {
        if (!options.only.empty() && shape.name != options.only) continue;
        const auto cell = [&](std::uint32_t size, std::optional<Strategy> strategy) {
            if (size == 0) return std::string{};
            const std::string small = measure(engine, shape, size, strategy);
            return small + " → " + measure(engine, shape, 10 * size, strategy);
        };
        cli::print(fmt::format("| {} | {} | {} | {} | {} |\n", shape.name, cell(options.size, std::nullopt),
                               cell(options.size, Strategy::interpreter), cell(options.size, Strategy::baseline),
                               cell(options.llvm_size, Strategy::aot)));
    }
}

}  // namespace
}  // namespace oribi::worst_cases

int main(int argc, char** argv) {
    using namespace oribi;
    try {
        worst_cases::Options options;
        differential::parse_options({argv + 1, argv + argc}, {{"--size", cli::into(options.size)},
                                                              {"--llvm-size", cli::into(options.llvm_size)},
                                                              {"--only", cli::into(options.only)}});
        worst_cases::print_table(options);
        return cli::exit_success;
    } catch (const std::invalid_argument& expected) {
        fmt::print(stderr, "expected {}\n{}", expected.what(), worst_cases::usage);
        return cli::exit_bad_input;
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}\n", error.what());
        return cli::exit_failed;
    }
}
