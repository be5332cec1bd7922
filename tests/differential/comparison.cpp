#include "tests/differential/comparison.hpp"

#include <oribi/antelope/contract.hpp>
#include "compiler/wasm/instruction.hpp"
#include "tests/differential/random.hpp"
#include "tests/support/tiering.hpp"

#include <algorithm>
#include <sstream>

namespace oribi::differential {
namespace {

using namespace std::chrono_literals;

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
    caller.use_fuel(value % 5);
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
    // A chain sees only the name.
    if (outcome.trap && semantics_of(rules) == Semantics::antelope)
        return std::string{antelope::Error{std::move(*outcome.trap)}.name()};
    if (outcome.trap && outcome.trap->kind == TrapKind::uncaught_exception) return "uncaught: " + outcome.trap->detail;
    if (outcome.trap) return std::string{to_string(outcome.trap->kind)};
    if (outcome.exit_code) return "exit " + std::to_string(*outcome.exit_code);
    return "result " + std::to_string(outcome.results.at(0).as<std::uint64_t>());
}

/// A case's module on one engine.
struct Subject {
    std::string_view name;
    Module module;
    bool interpreted = false;
    /// LLVM's code for a contract may raise any of the traps that lie between two host calls, if one of the two is an
    /// access out of bounds.
    bool may_reorder_traps = false;
    std::function<void()> meanwhile = [] {};
};

Behaviour run(Executor& executor, const Subject& subject, const Case& test, const Trial& trial,
              std::chrono::microseconds patience) {
    Behaviour behaviour;
    RunOptions options = trial.limits;
    Watch watch{behaviour, subject.meanwhile};
    subject.meanwhile();
    const Function function = subject.module.function(trial.function).value();
    options.context = &watch;
    options.deadline = std::chrono::steady_clock::now() + patience;
    const auto note = [&](const Outcome& outcome) {
        behaviour.fuel = outcome.fuel;
        if (!outcome.trap) return;
        behaviour.failed = true;
        behaviour.trap = outcome.trap->kind;
        for (const StackFrame& frame : outcome.trap->backtrace)
            behaviour.backtrace.emplace_back(frame.function, frame.offset);
    };
    Outcome thrown;
    options.if_thrown = &thrown;
    try {
        Outcome outcome = executor.run(function, trial.arguments, options);
        if (outcome.interpreted != subject.interpreted) throw std::runtime_error{"the wrong engine ran"};
        note(outcome);
        behaviour.ending = describe(std::move(outcome), test.options.rules);
    } catch (const antelope::Error& error) {
        note(thrown);
        behaviour.ending = std::string{error.name()} + ": " + error.what();
    }
    if (behaviour.hangs() && !test.may_hang) throw std::runtime_error{"a run did not end"};
    return behaviour;
}

bool agree(const Subject& subject, const Behaviour& found, const Behaviour& expected) {
    if (found.ending != expected.ending) return false;
    if (found.hangs()) {
        // Each was stopped at a point of its own.
        const auto [ours, theirs] = std::ranges::mismatch(found.host_calls, expected.host_calls);
        return ours == found.host_calls.end() || theirs == expected.host_calls.end();
    }
    const bool reordered = subject.may_reorder_traps &&
                           (found.trap == TrapKind::out_of_bounds || expected.trap == TrapKind::out_of_bounds);
    return found.host_calls == expected.host_calls && found.fuel == expected.fuel &&
           (reordered || (found.trap == expected.trap && found.backtrace == expected.backtrace));
}

std::string describe(std::string_view tier, const Trial& trial, const Behaviour& native, const Behaviour& interpreted) {
    std::ostringstream out;
    out << "on " << tier << " code, " << trial.function << '(' << std::span{trial.arguments} << " ) with at most "
        << trial.limits.max_pages.value() << " pages";
    if (trial.limits.max_call_depth) out << " and " << *trial.limits.max_call_depth << " frames";
    if (trial.limits.max_heap_bytes != RunOptions{}.max_heap_bytes)
        out << " and a heap of " << trial.limits.max_heap_bytes;
    if (trial.limits.collects_at_every_allocation) out << ", always collecting";
    if (trial.limits.fuel) out << " and " << *trial.limits.fuel << " fuel";
    const std::size_t agreed =
        std::ranges::mismatch(native.host_calls, interpreted.host_calls).in1 - native.host_calls.begin();
    for (const Behaviour* behaviour : {&native, &interpreted}) {
        out << (behaviour == &native ? "\n  native:      " : "\n  interpreter: ") << behaviour->ending;
        if (behaviour->trap) out << " (" << to_string(*behaviour->trap) << ") in";
        for (const auto& [function, offset] : behaviour->backtrace) out << ' ' << function << '@' << offset;
        out << ", after " << behaviour->fuel << " fuel and " << behaviour->host_calls.size() << " words to the host";
        if (agreed < behaviour->host_calls.size())
            out << "; word " << agreed << " is 0x" << std::hex << behaviour->host_calls[agreed] << std::dec;
    }
    return out.str();
}

/// Holds engines to what the interpreter does with a case.
class Oracle {
public:
    Oracle(Executor& executor, const Case& test, Module interpreted)
        : executor_{executor}, test_{test}, interpreter_{"interpreted", std::move(interpreted), true} {
        prepare(interpreter_);
        for (const Trial& trial : test.trials)
            expected_.push_back(run(executor, interpreter_, test, trial, test.may_hang ? brief : patience()));
    }

    /// Repeats each trial with at most the fuel that it has used.
    void add_limited_trials(Random& random) {
        for (std::size_t i = 0; i < test_.trials.size(); ++i) {
            const std::uint64_t used = expected_[i].fuel;
            Trial& trial = trials_.emplace_back(test_.trials[i]);
            trial.limits.fuel =
                random.percent(20) ? used - std::min<std::uint64_t>(used, random.below(3)) : random.bits() % (used + 1);
            expected_.push_back(run(executor_, interpreter_, test_, trial, patience()));
        }
    }

    [[nodiscard]] const std::vector<Behaviour>& expected() const noexcept { return expected_; }

    /// The first difference, or nothing.
    [[nodiscard]] std::string check(const Subject& subject) {
        prepare(subject);
        for (std::size_t i = 0; const Trial& trial : trials_) {
            Behaviour& expected = expected_[i++];
            const Behaviour found = run(executor_, subject, test_, trial, expected.hangs() ? brief : patience());
            // The interpreter may only have been slow.
            if (expected.hangs() && !found.hangs()) expected = run(executor_, interpreter_, test_, trial, patience());
            if (!agree(subject, found, expected)) return describe(subject.name, trial, found, expected);
            if (std::string difference = check_collecting(subject, trial, expected); !difference.empty())
                return difference;
        }
        return {};
    }

    [[nodiscard]] const Subject& interpreter() const noexcept { return interpreter_; }

private:
    /// An access that has been moved past a loop traps at once.
    static constexpr std::chrono::microseconds brief = 100us;

    [[nodiscard]] std::chrono::microseconds patience() const noexcept { return test_.may_hang ? 5s : 120s; }

    /// The engines share the collector, so they are held to a run that seldom collects. A small limit is the exception,
    /// since collecting more often meets it sooner.
    [[nodiscard]] std::string check_collecting(const Subject& subject, Trial trial, Behaviour expected) {
        if (!test_.allocates) return {};
        trial.limits.collects_at_every_allocation = true;
        if (trial.limits.max_heap_bytes != RunOptions{}.max_heap_bytes)
            expected = run(executor_, interpreter_, test_, trial, patience());
        const Behaviour found = run(executor_, subject, test_, trial, patience());
        return agree(subject, found, expected) ? std::string{} : describe(subject.name, trial, found, expected);
    }

    /// A brief deadline must not pass while the code is made.
    void prepare(const Subject& subject) const {
        if (test_.may_hang && !subject.module.prepare(patience())) throw std::runtime_error{"the code was not made"};
    }

    Executor& executor_;
    const Case& test_;
    std::vector<Trial> trials_ = test_.trials;
    Subject interpreter_;
    std::vector<Behaviour> expected_;
};

EngineOptions engine_options(const std::filesystem::path& compiler, bool self_check, bool metered) {
    return {.strategy = Strategy::aot,
            .compiler = compiler,
            .compile_workers = 1,
            .self_check = self_check,
            .counts_branches_from_start = true,
            .metered = metered};
}

/// Counts for some of a module's functions and branches, with outcomes that need not be possible.
service::BranchCounts random_counts(const wasm::Module& module, Random& random) {
    service::BranchCounts counts;
    const auto add = [&](std::uint32_t site) {
        for (unsigned left = random.below(4); left > 0; --left) {
            const std::uint32_t outcome = random.below(random.percent(70) ? 3 : 40);
            const unsigned shift = random.below(64);
            counts.push_back({site, outcome, random.bits() >> shift});
        }
    };
    for (std::uint32_t function = module.imported_functions; function < module.functions.size(); ++function) {
        wasm::InstructionReader code{module, function};
        add(code.site());
        while (!code.done())
            if (code.next().info->op < wasm::Op::drop) add(code.site());
    }
    return counts;
}

}  // namespace

const Imports& host_imports() {
    static const Imports imports =
        Imports{antelope::imports()}
            .define("env", "observe", host_function<observe>())
            .define("env", "scribble", host_function<scribble>())
            .set_price("env", "scribble", {7, [](const Slot* arguments) noexcept {
                                               return std::uint64_t{arguments[2].get<std::uint32_t>() % 100};
                                           }});
    return imports;
}

Comparison::Comparison(const std::filesystem::path& compiler, bool optimises, bool metered)
    : optimises_{optimises},
      plain_{engine_options(compiler, false, metered)},
      self_checking_{engine_options(compiler, true, metered)} {}

Verdict Comparison::compare(const Case& test, Bytes reference) try {
    Setup& setup = test.self_check ? self_checking_ : plain_;
    const auto load = [&](Strategy strategy) {
        ModuleOptions options = test.options;
        options.strategy = strategy;
        return setup.engine.load(test.wasm, host_imports(), options);
    };
    Oracle oracle{
        setup.executor, test,
        setup.engine.load(reference, host_imports(), {.rules = test.options.rules, .strategy = Strategy::interpreter})};
    const bool antelope = semantics_of(test.options.rules) == Semantics::antelope;
    Random random{std::hash<std::string_view>{}({reinterpret_cast<const char*>(test.wasm.data()), test.wasm.size()})};
    if (setup.engine.is_metered()) oracle.add_limited_trials(random);

    Verdict verdict;
    const auto check = [&](const Subject& subject) {
        if (verdict.difference.empty()) verdict.difference = oracle.check(subject);
        verdict.failed_trials = std::ranges::count_if(oracle.expected(), &Behaviour::failed);
        verdict.hung_trials = std::ranges::count_if(oracle.expected(), &Behaviour::hangs);
        verdict.trials = oracle.expected().size();
        verdict.trials_out_of_fuel = std::ranges::count(oracle.expected(), TrapKind::out_of_fuel, &Behaviour::trap);
    };
    if (test.allocates) check(oracle.interpreter());
    check({"baseline", load(Strategy::baseline)});

    const Module compiled = load(Strategy::tiered);
    test::tiers_of(compiled).replace_heat([] { return false; });
    if (antelope) check({"counting", compiled});
    if (!optimises_) return verdict;
    if (random.percent(70)) test::tiers_of(compiled).replace_counts(random_counts(test::wasm_of(compiled), random));
    const CompileStatus status = compiled.wait();
    // A second attempt would hide a crash of the optimiser.
    if (!status.reason.empty()) return {status.reason};
    verdict.slow_functions = status.slow_functions;
    check({.name = "LLVM's", .module = compiled, .may_reorder_traps = antelope && test.options.optimise});

    // A contract changes tier only as a whole, which the runs above cover: they share an executor. And the wait for an
    // excerpt would take the time of a run that may hang.
    if (antelope || !test.options.optimise || test.may_hang) return verdict;
    const Module tiered = load(Strategy::tiered);
    // A frame moves at an inner loop only if it is hot there twice.
    test::tiers_of(tiered).replace_heat(
        [&, was_hot = false]() mutable { return was_hot = random.percent(was_hot ? 70 : 15); });
    const auto now_and_then = [&] {
        if (random.percent(5)) test::optimise(tiered, random.bits());
    };
    check({.name = "changing", .module = tiered, .meanwhile = now_and_then});
    verdict.frames_moved = test::tiers_of(tiered).frames_moved();
    return verdict;
} catch (const std::exception& error) {
    return {error.what()};
}

}  // namespace oribi::differential
