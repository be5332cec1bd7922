// Measures what an embedder feels: how soon a contract starts and stops, and how the executor scales and lasts.
#include <oribi/oribi.hpp>
#include "tools/wat/assemble.hpp"

#include <algorithm>
#include <fstream>
#include <iostream>
#include <iterator>
#include <random>
#include <thread>

namespace oribi::bench {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

void report(std::string_view what, std::vector<double> samples, std::string_view unit) {
    std::ranges::sort(samples);
    std::cout << what << ": median " << samples[samples.size() / 2] << unit << ", from " << samples.front() << " to "
              << samples.back() << " in " << samples.size() << " samples\n";
}

void require(bool holds, const char* otherwise) {
    if (!holds) throw std::runtime_error{otherwise};
}

Function contract(const Engine& engine, const std::string& text, const Imports& imports = {}) {
    return engine.load(text::assemble(text), imports, {.rules = Rules::antelope}).function("f").value();
}

/// Calls the host, grows, writes to two pages, and returns its argument plus `id`.
Function small_action(const Engine& engine, int id) {
    Imports imports;
    imports.define("env", "read", [](std::span<std::byte> out) { std::ranges::fill(out, std::byte{1}); });
    return contract(engine,
                    R"wat((module (import "env" "read" (func $read (param i32 i32))) (memory 1)
      (data (i32.const 8192) "some data")
      (func (export "f") (param i32) (result i32)
        (call $read (i32.const 4096) (i32.const 64))
        (drop (memory.grow (i32.const )wat" +
                        std::to_string(1 + id % 32) + R"wat()))
        (i32.store (i32.const 70000) (local.get 0))
        (i32.add (i32.load (i32.const 70000)) (i32.const )wat" +
                        std::to_string(id) + "))))",
                    imports);
}

/// From the bytes of a contract, in a new engine, to the first host call of its `apply`.
void start(const std::string& file, Strategy strategy, const std::filesystem::path& cache = {}) {
    std::ifstream in{file, std::ios::binary};
    require(in.good(), "cannot read the contract");
    const std::string content{std::istreambuf_iterator{in}, {}};
    const Bytes wasm = std::as_bytes(std::span{content});
    Imports imports;
    for (const Extern& import : validate(wasm, Rules::antelope_deployed).imports)
        imports.define(import.module, import.name,
                       HostFunction{import.type, [](void*, Caller& caller, Slot*) noexcept { caller.exit(); }});

    std::vector<double> samples;
    for (int round = 0; round < 22; ++round) {
        const Clock::time_point begin = Clock::now();
        const Engine engine{{.strategy = strategy, .cache_dir = cache}};
        const Module module = engine.load(wasm, imports, {.rules = Rules::antelope_deployed});
        Executor executor{engine};
        const std::uint64_t name = 1;
        const Outcome outcome = executor.run(module.function("apply").value(), {name, name, name});
        const double time = seconds_since(begin);
        require(outcome.ok() && outcome.interpreted == (strategy == Strategy::interpreter), "the action went wrong");
        require(cache.empty() || round == 0 || module.status().from_cache, "the code was not cached");
        if (round > 0 || strategy == Strategy::interpreter)
            samples.push_back(time * 1e3);  // The first fills the cache.
    }
    report("start", samples, " ms");
}

void deadline() {
    const Engine engine{{.strategy = Strategy::aot}};
    const Function spin = contract(engine, R"((module (memory 1) (func (export "f") (loop (br 0)))))");
    Executor executor{engine};
    std::vector<double> samples;
    for (int round = 0; round < 501; ++round) {
        const Clock::time_point due = Clock::now() + 2ms;
        const Outcome outcome = executor.run(spin, {}, {.deadline = due});
        samples.push_back(seconds_since(due) * 1e6);
        require(outcome.trap && outcome.trap->kind == TrapKind::deadline, "the loop did not stop for its deadline");
    }
    report("late by", samples, " us");
}

void threads() {
    const Engine engine{{.strategy = Strategy::aot}};
    const Function action = small_action(engine, 0);
    const auto actions_a_second = [&](std::size_t count) {
        constexpr int actions = 1'000'000;
        const Clock::time_point begin = Clock::now();
        std::vector<std::jthread> running;
        while (running.size() < count) {
            running.emplace_back([&] {
                Executor executor{engine};
                for (int i = 0; i < actions; ++i)
                    require(executor.run(action, {i}, {.deadline = begin + 1h}).results.at(0) == Value{i},
                            "wrong result");
            });
        }
        running.clear();
        return static_cast<double>(count) * actions / seconds_since(begin);
    };
    std::vector<double> ones, ratios;
    for (int round = 0; round < 11; ++round) {
        ones.push_back(actions_a_second(1));
        ratios.push_back(actions_a_second(2) / ones.back());
    }
    report("one thread", ones, " actions a second");
    report("two threads against one", ratios, " times");
}

void print_usage_of_resources(int actions) {
    std::size_t pages = 0, resident = 0;
    std::ifstream{"/proc/self/statm"} >> pages >> resident;
    std::ifstream maps{"/proc/self/maps"};
    std::cout << actions << " actions: " << resident * 4 << " KiB resident, "
              << std::count(std::istreambuf_iterator{maps}, {}, '\n') << " mappings, "
              << std::distance(std::filesystem::directory_iterator{"/proc/self/fd"}, {}) << " descriptors\n";
}

/// A node's life: it keeps a hundred of a thousand contracts loaded, and replaces one every 2,000 actions. The code
/// cache is too small for them all.
void soak(const std::string& cache) {
    const Engine engine{{.strategy = Strategy::tiered, .cache_dir = cache, .cache_bytes = 256 << 10}};
    Executor executor{engine};
    std::mt19937 random{1};
    std::vector<std::pair<int, Function>> loaded;
    for (int id = 0; loaded.size() < 100; ++id) loaded.emplace_back(id, small_action(engine, id));
    for (int action = 1; action <= 10'000'000; ++action) {
        auto& [id, function] = loaded[random() % loaded.size()];
        if (action % 2000 == 0) {
            id = static_cast<int>(random() % 1000);
            function = small_action(engine, id);
        }
        require(executor.run(function, {action}).results.at(0) == Value{action + id}, "wrong result");
        if (action % 1'000'000 == 0) print_usage_of_resources(action);
    }
}

bool run(const std::vector<std::string>& words) {
    if (words.size() == 2 && words[0] == "start-interpreted")
        start(words[1], Strategy::interpreter);
    else if (words.size() == 3 && words[0] == "start-cached")
        start(words[1], Strategy::aot, words[2]);
    else if (words == std::vector<std::string>{"deadline"})
        deadline();
    else if (words == std::vector<std::string>{"threads"})
        threads();
    else if (words.size() == 2 && words[0] == "soak")
        soak(words[1]);
    else
        return false;
    return true;
}

}  // namespace
}  // namespace oribi::bench

int main(int argc, char** argv) try {
    if (oribi::bench::run({argv + 1, argv + argc})) return 0;
    std::cerr << "usage: oribi-bench-embedding start-interpreted FILE | start-cached FILE DIR | deadline | threads | "
                 "soak DIR\n";
    return 2;
} catch (const std::exception& error) {
    std::cerr << "oribi-bench-embedding: " << error.what() << '\n';
    return 1;
}
