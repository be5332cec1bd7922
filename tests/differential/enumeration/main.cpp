// Compares the engines on every short sequence of statements.

#include "tests/differential/enumeration/trials.hpp"
#include "tests/differential/options.hpp"
#include "tools/cli/console.hpp"

#include <spdlog/fmt/fmt.h>

#include <atomic>
#include <mutex>
#include <random>
#include <thread>

namespace oribi::enumeration {
namespace {

constexpr std::string_view usage = R"(usage: enumerate [--one-in N] [--seed N] [--jobs N] [--mode NAME]
Runs every sequence of up to three statements, or with --one-in all the shorter ones and a seeded share of the longest.
The modes are antelope, unoptimised and wasm2. The exit status is 1 if the engines differ.
)";

struct Options {
    unsigned one_in = 1;
    unsigned seed = 0;
    unsigned jobs = 1;
    std::string mode;
};

struct Mode {
    std::string_view name;
    ModuleOptions options;
};

/// True if the engines agree.
bool run_mode(const Mode& mode, const Options& options) {
    std::vector<Sequence> sequences = all_sequences(semantics_of(mode.options.rules));
    std::mt19937 random{options.seed};
    std::erase_if(sequences,
                  [&](const Sequence& sequence) { return sequence.size() > 2 && random() % options.one_in != 0; });

    constexpr std::size_t per_module = 100;
    std::atomic<std::size_t> next = 0, runs = 0, differences = 0;
    std::mutex printing;
    const auto work = [&] {
        Trials trials;
        for (std::size_t first = 0; (first = next.fetch_add(per_module)) < sequences.size();) {
            const std::size_t count = std::min(per_module, sequences.size() - first);
            const Findings findings = trials.compare(std::span{sequences}.subspan(first, count), mode.options);
            runs += findings.runs;
            differences += findings.differences.size();
            const std::scoped_lock lock{printing};
            for (const std::string& difference : findings.differences)
                cli::print(fmt::format("{}: {}\n", mode.name, difference));
        }
    };
    std::vector<std::jthread> jobs(options.jobs);
    for (std::jthread& job : jobs) job = std::jthread{work};
    jobs.clear();
    cli::print(fmt::format("{}: {} sequences, {} runs an engine, {} differ\n", mode.name, sequences.size(), runs.load(),
                           differences.load()));
    return differences == 0;
}

int run_all(std::span<char*> words) {
    Options options;
    differential::parse_options(words, {{"--one-in", cli::into(options.one_in)},
                                        {"--seed", cli::into(options.seed)},
                                        {"--jobs", cli::into(options.jobs)},
                                        {"--mode", cli::into(options.mode)}});
    std::vector<Mode> modes{{"antelope", {.rules = Rules::antelope}},
                            {"unoptimised", {.rules = Rules::antelope, .optimise = false}},
                            {"wasm2", {.rules = Rules::wasm2}}};
    std::erase_if(modes, [&](const Mode& mode) { return !options.mode.empty() && mode.name != options.mode; });
    if (options.jobs == 0 || options.one_in == 0 || modes.empty())
        throw std::invalid_argument{"numbers above 0 and a known mode"};
    bool agree = true;
    for (const Mode& mode : modes) agree &= run_mode(mode, options);
    return agree ? cli::exit_success : cli::exit_failed;
}

}  // namespace
}  // namespace oribi::enumeration

int main(int argc, char** argv) {
    using namespace oribi;
    try {
        return enumeration::run_all({argv + 1, argv + argc});
    } catch (const std::invalid_argument& expected) {
        fmt::print(stderr, "expected {}\n{}", expected.what(), enumeration::usage);
        return cli::exit_bad_input;
    }
}
