// Compares the engines on generated modules.

#include "tests/differential/comparison.hpp"
#include "tests/differential/options.hpp"
#include "tools/cli/console.hpp"
#include "tools/cli/files.hpp"

#include <spdlog/fmt/fmt.h>

#include <mutex>
#include <set>
#include <thread>

namespace oribi::differential {
namespace {

constexpr std::string_view usage =
    R"(usage: differential [--seed FIRST] [--count N] [--jobs N] [--effort N] [--unoptimised PERCENT] [--save DIR]
                    [--llvm PERCENT] [--endless N] [--fuel PERCENT] [--objects PERCENT]
Each seed makes one module, of about --effort instructions if that is given. A module on which the engines differ is
written to DIR/SEED.wasm, and the exit status is then 1. Each progress line has the options that resume from there.
With --llvm, only that share of the modules goes through LLVM, which takes most of the time. With --endless, each
module instead exports N functions that may never end. With --fuel, that share of the modules is metered and also runs
under random limits, and every other one of them claims to have source lines, so that its frames have offsets.
With --objects, at least that share has structs and arrays. Such a module also runs with a collection at every allocation.
)";

struct Options {
    std::uint64_t seed = 0;
    std::uint64_t count = 1000;
    unsigned jobs = 1;
    unsigned llvm = 100;
    unsigned endless = 0;
    unsigned fuel = 0;
    Mix mix;
    std::filesystem::path save = ".";
};

Options parse(std::span<char*> words) {
    Options options;
    parse_options(words, {{"--seed", cli::into(options.seed)},
                          {"--count", cli::into(options.count)},
                          {"--jobs", cli::into(options.jobs)},
                          {"--effort", cli::into(options.mix.effort)},
                          {"--unoptimised", cli::into(options.mix.unoptimised)},
                          {"--llvm", cli::into(options.llvm)},
                          {"--endless", cli::into(options.endless)},
                          {"--fuel", cli::into(options.fuel)},
                          {"--objects", cli::into(options.mix.objects)},
                          {"--save", cli::into(options.save)}});
    if (options.jobs == 0) throw std::invalid_argument{"at least one job"};
    return options;
}

void add_empty_line_table(std::vector<std::byte>& wasm) {
    using namespace std::string_view_literals;
    const Bytes section = std::as_bytes(std::span{"\0\14\13.debug_line"sv});
    wasm.insert(wasm.end(), section.begin(), section.end());
}

/// Deals out seeds to the jobs and keeps the tally.
class Campaign {
public:
    explicit Campaign(Options options) : options_{std::move(options)} {}

    /// True if the engines agreed on every module.
    bool run() {
        std::vector<std::jthread> jobs(options_.jobs);
        for (std::jthread& job : jobs) job = std::jthread{[this] { work(); }};
        jobs.clear();
        report();
        return differences_ == 0;
    }

private:
    void work() {
        std::map<std::pair<bool, bool>, Comparison> comparisons;
        while (const auto seed = take()) {
            Case test =
                options_.endless != 0 ? generate_endless(*seed, options_.endless) : generate(*seed, options_.mix);
            const bool optimises = *seed % 100 < options_.llvm, metered = *seed / 2 % 100 < options_.fuel;
            if (metered && *seed % 2 == 0) add_empty_line_table(test.wasm);
            Comparison& comparison =
                comparisons.try_emplace({optimises, metered}, "", optimises, metered).first->second;
            record(*seed, test, comparison.compare(test));
        }
    }

    std::optional<std::uint64_t> take() {
        const std::scoped_lock lock{mutex_};
        if (taken_ == options_.count) return std::nullopt;
        return *running_.insert(options_.seed + taken_++).first;
    }

    void record(std::uint64_t seed, const Case& test, const Verdict& verdict) {
        const std::scoped_lock lock{mutex_};
        running_.erase(seed);
        trials_ += verdict.trials;
        trials_out_of_fuel_ += verdict.trials_out_of_fuel;
        failed_trials_ += verdict.failed_trials;
        hung_trials_ += verdict.hung_trials;
        slow_functions_ += verdict.slow_functions;
        frames_moved_ += verdict.frames_moved;
        if (!verdict.difference.empty()) {
            ++differences_;
            cli::print(fmt::format("seed {} differs ({} bytes, {}{}{}): {}\n", seed, test.wasm.size(),
                                   test.options.rules == Rules::wasm3   ? "wasm3"
                                   : test.options.rules == Rules::wasm2 ? "wasm2"
                                                                        : "antelope",
                                   test.options.optimise ? "" : ", unoptimised",
                                   test.options.baseline_cpu ? ", baseline CPU" : "", verdict.difference));
            cli::write_file(options_.save / fmt::format("{}.wasm", seed), test.wasm);
        }
        ++done_;
        if (done_ % 5000 == 0 && done_ < options_.count) report();
    }

    void report() const {
        const std::uint64_t next = running_.empty() ? options_.seed + taken_ : *running_.begin();
        const std::uint64_t left = options_.seed + options_.count - next;
        cli::print(fmt::format(
            "{} modules, {} differ; {} runs an engine, {} of them to the end, {} out of fuel and {} endless; {} slow "
            "functions; "
            "{} frames moved in a loop{}\n",
            done_, differences_, trials_, trials_ - failed_trials_, trials_out_of_fuel_, hung_trials_, slow_functions_,
            frames_moved_, left == 0 ? "" : fmt::format("; resume with --seed {} --count {}", next, left)));
    }

    const Options options_;
    std::mutex mutex_;
    std::set<std::uint64_t> running_;
    std::uint64_t taken_ = 0;
    std::uint64_t done_ = 0;
    std::uint64_t differences_ = 0;
    std::uint64_t trials_ = 0;
    std::uint64_t failed_trials_ = 0;
    std::uint64_t hung_trials_ = 0;
    std::uint64_t trials_out_of_fuel_ = 0;
    std::uint64_t slow_functions_ = 0;
    std::uint64_t frames_moved_ = 0;
};

}  // namespace
}  // namespace oribi::differential

int main(int argc, char** argv) {
    using namespace oribi;
    try {
        differential::Campaign campaign{differential::parse(std::span{argv + 1, argv + argc})};
        return campaign.run() ? cli::exit_success : cli::exit_failed;
    } catch (const std::invalid_argument& expected) {
        fmt::print(stderr, "expected {}\n{}", expected.what(), differential::usage);
        return cli::exit_bad_input;
    }
}
