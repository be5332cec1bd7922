// The public handles that are shared between threads.
#include "compiler/wasm/fuel.hpp"
#include "compiler/wasm/validator.hpp"
#include "executor/core/api/engine_state.hpp"
#include "executor/core/api/loaded_module.hpp"

namespace oribi {

using core::Access;

namespace {

/// Returns the moment that lies `time` ahead. It is capped at a year, because a huge duration would overflow the clock.
template <class Duration>
core::Clock::time_point after(Duration time) {
    return core::Clock::now() + std::min<Duration>(time, std::chrono::years{1});
}

Module load_decoded(const std::shared_ptr<core::EngineState>& engine, core::DecodedModule source,
                    const Imports& imports, const ModuleOptions& options) {
    auto module = std::make_shared<core::LoadedModule>(engine, std::move(source), imports, options);
    try {
        if (options.standalone || module->wasm().traits().imports_only_host_functions) module->require_all_imports();
    } catch (const ModuleError&) {
        module->validate();  // If the module is also invalid, that error is the one to report.
        throw;
    }
    module->compile();
    return Access::make<Module>(std::move(module));
}

}  // namespace

core::EngineState::EngineState(EngineOptions options)
    : options_{std::move(options)},
      service_{{options_.compiler, options_.compile_workers,
                [this](bool warning, std::string_view message) {
                    log(warning ? LogLevel::warning : LogLevel::debug, message);
                },
                options_.cache_dir, options_.cache_bytes, options_.compile_limits}} {}

Engine::Engine(EngineOptions options) : state_{std::make_shared<core::EngineState>(std::move(options))} {}

Strategy Engine::strategy() const noexcept { return state_->options().strategy; }

bool Engine::is_metered() const noexcept { return state_->options().metered; }

Module Engine::load(Bytes wasm, const Imports& imports, const ModuleOptions& options) const {
    return load_decoded(state_, {wasm, options.rules, options.limits}, imports, options);
}

Module Engine::load(const ValidModule& module, const Imports& imports, const ModuleOptions& options) const {
    return load_decoded(state_, *Access::state(module), imports, options);
}

std::string Engine::listing(Bytes wasm, Listing kind, const Imports& imports, const ModuleOptions& options) const {
    core::LoadedModule module{state_, {wasm, options.rules, options.limits}, imports, options};
    module.validate();
    if (options.rules == Rules::wasm3) module.wasm().require_tables_to_fit();
    return state_->service().listing(module.request(),
                                     kind == Listing::ir ? service::TextKind::ir : service::TextKind::assembly);
}

void Engine::add_source_lines(std::span<StackFrame> backtrace) const {
    std::map<const core::DebugInfo*, std::vector<StackFrame*>> by_module;
    for (StackFrame& frame : backtrace)
        if (frame.debug_info && frame.source.empty()) by_module[frame.debug_info.get()].push_back(&frame);
    for (const auto& [module, frames] : by_module) {
        service::SourceQuery query{module->dwarf};
        for (const StackFrame* const frame : frames) query.addresses.push_back(frame->offset - module->code_start);
        try {
            service::SourceLines lines = state_->service().source_lines(std::move(query));
            for (std::size_t i = 0; i < frames.size(); ++i) frames[i]->source = std::move(lines[i]);
        } catch (const std::runtime_error& error) {
            state_->log(LogLevel::warning, std::string{"cannot read a module's DWARF: "} + error.what());
        }
    }
}

ModuleInfo validate(Bytes wasm, Rules rules, const Limits& limits) { return ValidModule{wasm, rules, limits}.info(); }

ValidModule::ValidModule(Bytes wasm, Rules rules, const Limits& limits) {
    auto source = std::make_shared<core::DecodedModule>(wasm, rules, limits);
    wasm::validate_bodies(source->wasm, wasm::Dialect{rules, limits}, wasm::Threads::as_needed);
    if (rules == Rules::wasm3) source->wasm.require_tables_to_fit();
    source->can_run = !source->wasm.has_code_after_end;
    state_ = std::move(source);
}

Bytes ValidModule::binary() const noexcept { return *state_->binary; }

Rules ValidModule::rules() const noexcept { return state_->rules; }

const Limits& ValidModule::limits() const noexcept { return state_->limits; }

ModuleInfo ValidModule::info() const { return core::describe(state_->wasm); }

std::optional<Function> Module::function(std::string_view name) const {
    const wasm::Export* const entry = module_->wasm().find_export(name);
    if (entry == nullptr || entry->kind != ExternKind::function) return std::nullopt;
    return Access::make<Function>(module_, entry->index);
}

ModuleInfo Module::info() const { return core::describe(module_->wasm()); }

Tier Module::tier() const noexcept { return module_->tiers().tier(); }

bool Module::prepare(std::chrono::nanoseconds time) const { return module_->prepare(after(time)); }

void Module::optimise() const { module_->tiers().want_all(); }

CompileStatus Module::status() const { return module_->tiers().status(); }

CompileStatus Module::wait() const {
    module_->tiers().wait_until(core::never);
    return status();
}

CompileStatus Module::wait_for(std::chrono::milliseconds time) const {
    module_->tiers().wait_until(after(time));
    return status();
}

void Module::cancel() const { module_->tiers().cancel(); }

const FunctionType& Function::type() const noexcept { return module_->wasm().type_of(index_); }

Imports& Imports::define(std::string_view module, std::string_view name, HostFunction function) {
    if (function.call == nullptr) throw std::invalid_argument{"the host function " + std::string{name} + " is empty"};
    if (function.price.call > wasm::highest_price)
        throw std::invalid_argument{"the price of " + std::string{name} + " is over 2^30"};
    modules_[std::string{module}].insert_or_assign(std::string{name}, std::move(function));
    return *this;
}

Imports& Imports::set_price(std::string_view module, std::string_view name, Price price) {
    const HostFunction* const known = find(module, name);
    if (known == nullptr) throw std::invalid_argument{"there is no host function " + std::string{name}};
    HostFunction priced = *known;
    priced.price = price;
    return define(module, name, std::move(priced));
}

const HostFunction* Imports::find(std::string_view module, std::string_view name) const {
    const auto functions = modules_.find(module);
    if (functions == modules_.end()) return nullptr;
    const auto function = functions->second.find(name);
    return function == functions->second.end() ? nullptr : &function->second;
}

}  // namespace oribi
