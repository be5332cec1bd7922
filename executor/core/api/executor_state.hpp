#pragma once

#include "executor/core/api/engine_state.hpp"
#include "executor/core/run/run.hpp"
#include "executor/core/store/action_instance.hpp"

namespace oribi::core {

/// The arguments of a call, checked against its type, with room for its results.
class Arguments {
public:
    Arguments(const FunctionType& type, std::span<const Value> values);

    [[nodiscard]] Slot* cells() noexcept { return many_.empty() ? few_.data() : many_.data(); }

private:
    std::array<Slot, 8> few_;
    std::vector<Slot> many_;
};

class ExecutorState {
public:
    explicit ExecutorState(std::shared_ptr<EngineState> engine);

    Outcome run(const std::shared_ptr<LoadedModule>& module, std::uint32_t function, std::span<const Value> values,
                const RunOptions& options);

    /// Calls `body` with a new `Run` at the next level of nesting.
    template <class Body>
    auto with_run(const wasm::Module& module, const RunOptions& options, Body body) {
        const Nesting nesting{*this};
        Run run{alarm_, nesting_ == 1, level().stacks, module, options};
        return body(run);
    }

    void interrupt() noexcept { alarm_.interrupt(); }

private:
    /// What one level of nested runs keeps from one run to the next.
    struct Level {
        Run::Stacks stacks;
        ActionInstancePool actions;
    };

    class Nesting {
    public:
        explicit Nesting(ExecutorState& executor);
        Nesting(const Nesting&) = delete;
        Nesting& operator=(const Nesting&) = delete;
        ~Nesting() { --executor_.nesting_; }

    private:
        ExecutorState& executor_;
    };

    [[nodiscard]] Level& level() const noexcept { return *levels_[nesting_ - 1]; }
    void run_action(Run& run, const std::shared_ptr<LoadedModule>& module, const Code* code, std::uint32_t function,
                    Slot* cells);

    std::shared_ptr<EngineState> engine_;
    Alarm alarm_;
    std::vector<std::unique_ptr<Level>> levels_;
    std::size_t nesting_ = 0;
};

}  // namespace oribi::core
