#include "tests/differential/enumeration/trials.hpp"

#include <oribi/antelope/contract.hpp>
#include <oribi/store.hpp>

#include <spdlog/fmt/fmt.h>

namespace oribi::enumeration {
namespace {

using namespace std::chrono_literals;

/// No statement reaches further than this from the start of memory or from the end of its first page.
constexpr std::size_t reach = 96;
constexpr std::array<std::size_t, 2> windows{0, page_size - reach};

/// All that an embedder can see of a run.
struct Behaviour {
    std::string ending;
    std::size_t seen = 0;  ///< A hash of the host calls, and of the memory at each.

    void add(std::size_t value) { seen = seen * 1'000'003 + value; }

    void add(Bytes memory) {
        add(memory.size());
        for (const std::size_t start : windows) {
            if (start >= memory.size()) continue;
            const Bytes window = memory.subspan(start, std::min(2 * reach, memory.size() - start));
            add(std::hash<std::string_view>{}({reinterpret_cast<const char*>(window.data()), window.size()}));
        }
    }

    friend bool operator==(const Behaviour&, const Behaviour&) = default;
};

constexpr std::string_view endless = "never ends";
constexpr std::string_view returns = "returns";

void observe(Caller& caller, std::uint64_t value) {
    caller.context<Behaviour>()->add(value);
    caller.context<Behaviour>()->add(caller.memory());
}

void report_endless(Caller& caller) { caller.trap(TrapKind::host); }

void leave(Caller& caller, std::int32_t code) {
    observe(caller, 0);
    caller.exit(code);
}

struct Input {
    std::uint32_t pointer;
    bool condition;
    bool endless;
};

/// A module on one engine.
class Subject {
public:
    Subject(Executor& executor, Module module, Semantics semantics)
        : executor_{executor}, module_{std::move(module)}, semantics_{semantics} {}

    void choose(std::size_t sequence) { function_ = module_.function(std::to_string(sequence)); }

    Behaviour run(const Input& input, std::chrono::microseconds patience) try {
        Behaviour behaviour;
        const std::array<Value, 3> arguments{input.pointer, std::int32_t{input.condition}, std::int32_t{input.endless}};
        if (semantics_ == Semantics::wasm2) renew_instance();
        const RunOptions options{.context = &behaviour, .deadline = std::chrono::steady_clock::now() + patience};
        const Outcome outcome = instance_ ? instance_->call(executor_, *function_, arguments, options)
                                          : executor_.run(*function_, arguments, options);
        // Under 2.0 the memory outlives a trap.
        if (instance_) behaviour.add(Bytes{instance_->memory()});
        behaviour.ending = ending_of(outcome);
        return behaviour;
    } catch (const antelope::Error& error) {
        return {std::string{error.name()}};
    }

private:
    [[nodiscard]] std::string_view ending_of(const Outcome& outcome) const {
        if (!outcome.trap) return outcome.exit_code ? "exits" : returns;
        if (outcome.trap->kind == TrapKind::host || outcome.trap->kind == TrapKind::deadline) return endless;
        return semantics_ == Semantics::antelope ? "traps" : to_string(outcome.trap->kind);
    }

    /// Putting the windows back is much quicker than a new instance.
    void renew_instance() {
        if (!instance_ || instance_->memory().size() != page_size) {
            instance_ = Store{}.instantiate(executor_, module_).instance;
            for (std::size_t i = 0; i < windows.size(); ++i)
                std::memcpy(fresh_[i].data(), &instance_->memory()[windows[i]], reach);
        }
        for (std::size_t i = 0; i < windows.size(); ++i)
            std::memcpy(&instance_->memory()[windows[i]], fresh_[i].data(), reach);
    }

    Executor& executor_;
    Module module_;
    Semantics semantics_;
    std::optional<Function> function_;
    std::optional<Instance> instance_;
    std::array<std::array<std::byte, reach>, windows.size()> fresh_{};
};

/// From where the farthest access just fits, to where the nearest is just outside.
std::vector<std::uint32_t> pointers() {
    std::vector<std::uint32_t> all;
    for (int offset = -21; offset <= 1; ++offset) all.push_back(page_size + offset);
    for (int offset = -21; offset <= 8; ++offset) all.push_back(offset);
    return all;
}

class SequenceCheck {
public:
    SequenceCheck(std::string_view tier, Subject& oracle, Subject& native, Findings& findings)
        : tier_{tier}, oracle_{oracle}, native_{native}, findings_{findings} {}

    /// The first difference, if there is one.
    std::optional<std::string> run(const Sequence& sequence, Semantics semantics) {
        const bool branches = mentions(sequence, semantics, "@c");
        const bool spins = mentions(sequence, semantics, "(spin)") || mentions(sequence, semantics, "@endless");
        for (const std::uint32_t pointer : pointers()) {
            for (const bool condition : {false, true}) {
                if (condition && !branches) continue;
                if (auto difference = check({pointer, condition, false})) return difference;
                if (auto difference = spins ? check({pointer, condition, true}) : std::nullopt) return difference;
            }
        }
        return std::nullopt;
    }

private:
    std::optional<std::string> check(const Input& input) {
        const Behaviour expected = oracle_.run(input, 1min);
        const bool hangs = expected.ending == endless;
        // Waiting for a deadline is slow. Once is enough, unless there is a later trap that could come too early.
        if (hangs && std::exchange(has_hung_, true) && last_ending_ == returns) return std::nullopt;
        last_ending_ = expected.ending;

        ++findings_.runs;
        Behaviour found = native_.run(input, hangs ? 50us : 100ms);
        // A busy machine may not have run it at all.
        if (!hangs && found.ending == endless) found = native_.run(input, 2s);
        if (hangs ? found.ending == endless : found == expected) return std::nullopt;
        return fmt::format("with p={:#x} c={:d} endless={:d}, {} code {} and the interpreter {}{}", input.pointer,
                           input.condition, input.endless, tier_, found.ending, expected.ending,
                           found.ending == expected.ending ? ", but the host sees other things" : "");
    }

    std::string_view tier_;
    Subject& oracle_;
    Subject& native_;
    Findings& findings_;
    bool has_hung_ = false;
    std::string last_ending_;
};

}  // namespace

Trials::Trials() : engine_{{.strategy = Strategy::aot, .compile_workers = 1}}, imports_{antelope::imports()} {
    imports_.define("env", "observe", host_function<observe>())
        .define("env", "endless", host_function<report_endless>())
        .define("env", "eosio_exit", host_function<leave>());
}

Findings Trials::compare(std::span<const Sequence> sequences, const ModuleOptions& options) {
    const Semantics semantics = semantics_of(options.rules);
    const auto wasm = make_module(sequences, semantics, false);
    const Module compiled = engine_.load(wasm, imports_, options);
    Subject oracle{executor_,
                   engine_.load(make_module(sequences, semantics, true), imports_,
                                {.rules = options.rules, .strategy = Strategy::interpreter}),
                   semantics};
    // A second attempt would hide a crash of the optimiser.
    if (const CompileStatus status = compiled.wait(); !status.reason.empty()) return {0, {status.reason}};
    std::vector<std::pair<std::string_view, Subject>> subjects{{"LLVM's", {executor_, compiled, semantics}}};
    // The baseline compiler has no options, so once for each semantics is enough.
    if (options.optimise) {
        const Module baseline = engine_.load(wasm, imports_, {.rules = options.rules, .strategy = Strategy::baseline});
        subjects.emplace_back("baseline", Subject{executor_, baseline, semantics});
    }

    Findings findings;
    for (std::size_t i = 0; i < sequences.size(); ++i) {
        oracle.choose(i);
        for (auto& [tier, native] : subjects) {
            native.choose(i);
            if (const auto difference = SequenceCheck{tier, oracle, native, findings}.run(sequences[i], semantics))
                findings.differences.push_back(describe(sequences[i]) + ": " + *difference);
        }
    }
    return findings;
}

}  // namespace oribi::enumeration
