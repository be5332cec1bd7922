#include "tests/differential/comparison.hpp"

#include <oribi/antelope/contract.hpp>
#include "tests/support/pieces.hpp"

#include <algorithm>
#include <random>
#include <sstream>

namespace oribi::differential {
namespace {

/// What the host functions of one run see.
struct Watch {
    Behaviour& behaviour;
    const std::function<void()>& meanwhile;
};

std::uint64_t digest(Bytes memory) {
    static constexpr std::array<std::byte, 1024> zeros{};
    std::uint64_t digest = memory.size();
    for (std::size_t offset = 0; offset < memory.size(); offset += zeros.size()) {
        const std::string_view block{reinterpret_cast<const char*>(&memory[offset]), zeros.size()};
        if (std::memcmp(block.data(), zeros.data(), zeros.size()) != 0)
            digest = digest * 31 + offset + std::hash<std::string_view>{}(block);
    }
    return digest;
}

std::uint64_t observe(Caller& caller, std::uint64_t value, bool last) {
    // A call in a loop would otherwise spend the whole run reading memory.
    constexpr std::size_t early = 16;
    caller.context<Watch>()->meanwhile();
    std::vector<std::uint64_t>& calls = caller.context<Watch>()->behaviour.host_calls;
    calls.push_back(value);
    calls.push_back(last || calls.size() < early ? digest(caller.memory()) : caller.memory().size());
    return value * 3 + calls.size();
}

void scribble(Caller& caller, std::uint32_t address, std::uint32_t value, std::uint32_t length) {
    std::vector<std::uint64_t>& calls = caller.context<Watch>()->behaviour.host_calls;
    calls.insert(calls.end(), {address, value, length});
    for (std::byte& byte : caller.write(address, length)) byte ^= static_cast<std::byte>(value++);
}

std::ostream& operator<<(std::ostream& out, std::span<const Value> values) {
    for (const Value& value : values) {
        out << ' ' << to_string(value.type()) << ":0x" << std::hex << value.bits().low;
        if (value.type() == ValueType::v128) out << ",0x" << value.bits().high;
    }
    return out << std::dec;
}

std::string describe(Outcome outcome, Rules rules) {
    if (outcome.trap && outcome.trap->kind == TrapKind::deadline) throw std::runtime_error{"a run did not end"};
    // A chain sees only the name, and lets the optimiser choose among the traps between two host calls.
    if (outcome.trap && profile_of(rules) == Profile::antelope)
        return std::string{antelope::Error{std::move(*outcome.trap)}.name()};
    if (outcome.trap && outcome.trap->kind == TrapKind::uncaught_exception) {
        std::string text = "uncaught: " + outcome.trap->detail + ", in";
        for (const StackFrame& frame : outcome.trap->backtrace) text += ' ' + std::to_string(frame.function);
        return text;
    }
    if (outcome.trap) return std::string{to_string(outcome.trap->kind)};
    if (outcome.exit_code) return "exit " + std::to_string(*outcome.exit_code);
    return "result " + std::to_string(outcome.results.at(0).as<std::uint64_t>());
}

std::vector<Behaviour> run_trials(
    Executor& executor, const Module& module, const Case& test, bool interpreted,
    const std::function<void()>& meanwhile = [] {}) {
    const Function main = module.function("main").value();
    std::vector<Behaviour> behaviours;
    for (const Trial& trial : test.trials) {
        Behaviour& behaviour = behaviours.emplace_back();
        RunOptions options = trial.limits;
        Watch watch{behaviour, meanwhile};
        meanwhile();
        options.context = &watch;
        options.deadline = std::chrono::steady_clock::now() + std::chrono::minutes{2};
        try {
            Outcome outcome = executor.run(main, trial.arguments, options);
            if (outcome.interpreted != interpreted) throw std::runtime_error{"the wrong engine ran"};
            behaviour.failed = !outcome.ok();
            behaviour.ending = describe(std::move(outcome), test.options.rules);
        } catch (const antelope::Error& error) {
            behaviour.failed = true;
            behaviour.ending = std::string{error.name()} + ": " + error.what();
        }
    }
    return behaviours;
}

std::string describe(std::string_view tier, const Trial& trial, const Behaviour& native, const Behaviour& interpreted) {
    std::ostringstream out;
    out << "on " << tier << " code, main(" << std::span{trial.arguments} << " ) with at most "
        << trial.limits.max_pages.value() << " pages";
    if (trial.limits.max_call_depth) out << " and " << *trial.limits.max_call_depth << " frames";
    const std::size_t agreed =
        std::ranges::mismatch(native.host_calls, interpreted.host_calls).in1 - native.host_calls.begin();
    for (const Behaviour* behaviour : {&native, &interpreted}) {
        out << (behaviour == &native ? "\n  native:      " : "\n  interpreter: ") << behaviour->ending << ", after "
            << behaviour->host_calls.size() << " words to the host";
        if (agreed < behaviour->host_calls.size())
            out << "; word " << agreed << " is 0x" << std::hex << behaviour->host_calls[agreed] << std::dec;
    }
    return out.str();
}

EngineOptions engine_options(const std::filesystem::path& compiler, bool self_check) {
    return {.strategy = Strategy::aot, .compiler = compiler, .compile_workers = 1, .self_check = self_check};
}

}  // namespace

const Imports& host_imports() {
    static const Imports imports = Imports{antelope::imports()}
                                       .define("env", "observe", host_function<observe>())
                                       .define("env", "scribble", host_function<scribble>());
    return imports;
}

Comparison::Comparison(const std::filesystem::path& compiler, bool optimises)
    : optimises_{optimises}, plain_{engine_options(compiler, false)}, self_checking_{engine_options(compiler, true)} {}

Verdict Comparison::compare(const Case& test, Bytes reference) try {
    Setup& setup = test.self_check ? self_checking_ : plain_;
    const auto load = [&](Strategy strategy) {
        ModuleOptions options = test.options;
        options.strategy = strategy;
        return setup.engine.load(test.wasm, host_imports(), options);
    };
    const std::optional<Module> compiled = optimises_ ? std::optional{load(Strategy::aot)} : std::nullopt;
    const Module interpreted =
        setup.engine.load(reference, host_imports(), {.rules = test.options.rules, .strategy = Strategy::interpreter});
    const std::vector<Behaviour> expected = run_trials(setup.executor, interpreted, test, true);

    Verdict verdict{.failed_trials = static_cast<unsigned>(std::ranges::count_if(expected, &Behaviour::failed))};
    const auto check = [&](std::string_view tier, const std::vector<Behaviour>& found) {
        const std::size_t trial = std::ranges::mismatch(found, expected).in1 - found.begin();
        if (trial != found.size() && verdict.difference.empty())
            verdict.difference = describe(tier, test.trials[trial], found[trial], expected[trial]);
    };
    check("baseline", run_trials(setup.executor, load(Strategy::baseline), test, false));
    if (!compiled) return verdict;
    // A second attempt would hide a crash of the optimiser.
    if (const CompileStatus status = compiled->wait(); !status.reason.empty()) return {status.reason};
    check("LLVM's", run_trials(setup.executor, *compiled, test, false));

    // A contract changes tier only as a whole, which the runs above cover: they share an executor.
    if (profile_of(test.options.rules) == Profile::antelope || !test.options.optimise) return verdict;
    const Module tiered = test::load_in_pieces(setup.engine, test.wasm, host_imports(), test.options);
    std::mt19937 random(test.wasm.size());
    const auto now_and_then = [&] {
        if (random() % 4 == 0) test::optimise(tiered, random());
    };
    check("changing", run_trials(setup.executor, tiered, test, false, now_and_then));
    return verdict;
} catch (const std::exception& error) {
    return {error.what()};
}

}  // namespace oribi::differential
