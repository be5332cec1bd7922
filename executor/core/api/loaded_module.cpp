#include "executor/core/api/loaded_module.hpp"

#include "compiler/wasm/fuel.hpp"
#include "compiler/wasm/validator.hpp"
#include "executor/core/api/cpu.hpp"
#include "executor/core/api/engine_state.hpp"
#include "executor/core/run/run.hpp"

namespace oribi::core {
namespace {

memory::DataImage flatten(const std::vector<wasm::DataSegment>& segments) {
    std::uint64_t begin = ~std::uint64_t{0}, end = 0;
    for (const wasm::DataSegment& segment : segments) {
        if (segment.bytes.empty()) continue;
        begin = std::min<std::uint64_t>(begin, segment.offset.u32());
        end = std::max(end, segment.offset.u32() + segment.bytes.size());
    }
    if (end == 0) return {};
    memory::DataImage image{begin, std::vector<std::byte>(end - begin)};
    for (const wasm::DataSegment& segment : segments)
        if (!segment.bytes.empty()) std::ranges::copy(segment.bytes, &image.bytes[segment.offset.u32() - begin]);
    return image;
}

}  // namespace

InitialState::InitialState(const wasm::Module& module)
    : pages{module.memories.empty() ? 0 : static_cast<std::uint32_t>(module.memories[0].initial)} {
    const auto fits = [&](const wasm::DataSegment& segment) {
        return segment.offset.u32() + segment.bytes.size() <= pages * page_size;
    };
    if (!module.constant_table())
        failure = TrapKind::table_out_of_bounds;
    else if (!std::ranges::all_of(module.data, fits))
        failure = TrapKind::out_of_bounds;
    else
        data = flatten(module.data);
    for (std::uint32_t i = 0; i < module.globals.size(); ++i)
        if (!module.is_constant_global(i)) mutable_globals.emplace_back(i, module.globals[i].initial.bits[0]);
}

DecodedModule::DecodedModule(Bytes bytes, Rules rules, const Limits& limits)
    : binary{std::make_shared<const std::vector<std::byte>>(bytes.begin(), bytes.end())},
      wasm{wasm::decode_sections(*binary, rules, limits)},
      rules{rules},
      limits{limits} {}

LoadedModule::LoadedModule(std::shared_ptr<EngineState> engine, DecodedModule source, const Imports& imports,
                           const ModuleOptions& options)
    : engine_{std::move(engine)},
      source_{std::move(source)},
      options_{options},
      tiers_{*engine_, wasm(), options.strategy.value_or(engine_->options().strategy)} {
    // Validating the bodies is most of the cost of a load, so it waits until the code cache has missed: a worker has
    // validated any cached code. A worker applies only the widest rules, so stricter ones must be checked now.
    if (!source_.can_run && source_.rules != wasm().traits().widest_rules) validate();
    const std::shared_ptr<ProfileBook> book = engine_->profile();
    if (engine_->options().metered) source_.wasm.metering = book ? wasm::Metering::by_function : wasm::Metering::total;
    bind(imports);
    if (wasm().has_source_lines()) {
        DebugInfo info{source_.binary, {}, wasm().code_start};
        for (const auto& [name, content] : wasm().dwarf) info.dwarf.push_back({std::string{name}, content});
        debug_info_ = std::make_shared<DebugInfo>(std::move(info));
    }
    if (book) {
        profile_ = book->add(wasm());
        profile_->watch(imports_);
    }
    if (wasm().traits().fresh_instance_per_run) initial_state_.emplace(wasm());
}

LoadedModule::~LoadedModule() = default;

void LoadedModule::validate() {
    const std::lock_guard lock{validation_};
    if (program_) return;
    if (!source_.can_run) {
        wasm::Dialect dialect{source_.rules, source_.limits};
        // The legacy `setcode` admits code after a function's end, and a node then refuses to run the contract.
        dialect.code_after_end = false;
        wasm::validate_bodies(source_.wasm, dialect, wasm::Threads::as_needed);
        source_.can_run = true;
    }
    program_.emplace(wasm());
}

void LoadedModule::bind(const Imports& imports) {
    imports_.resize(wasm().imported_functions);
    builtins_.resize(wasm().imported_functions);
    for (const wasm::Import& import : wasm().imports) {
        const HostFunction* const host = imports.find(import.module, import.name);
        if (host == nullptr || import.kind != ExternKind::function) continue;
        if (const FunctionType& type = wasm().type_of(import.index); type != host->type)
            throw ModuleError{ModuleError::Stage::unlinkable, full_name(import) + " is imported as " + to_string(type) +
                                                                  ", but its type is " + to_string(host->type)};
        imports_[import.index] = {host->call, host->state.get()};
        builtins_[import.index] = host->builtin;
        if (host->state) import_states_.push_back(host->state);
        if (wasm().is_metered()) set_price(import.index, *host);
    }
}

// Direct calls pay the fixed price with their stretch, so an inlined builtin costs no more time than it did. A function
// that can be reached in other ways pays on each call instead, and is never inlined.
void LoadedModule::set_price(std::uint32_t import, const HostFunction& host) {
    struct Priced {
        layout::Import host;
        Price price;
    };
    Price price = host.price;
    if (host.builtin != Builtin::none) price.by_arguments = nullptr;
    const bool moves_bytes =
        host.builtin == Builtin::memcpy || host.builtin == Builtin::memmove || host.builtin == Builtin::memset;
    if (moves_bytes && host.type.params.size() == 3)
        price.by_arguments = [](const Slot* cells) noexcept {
            return wasm::fuel_for_bytes(cells[2].get<std::uint32_t>());
        };
    wasm::Function& function = source_.wasm.functions[import];
    if (function.escapes)
        builtins_[import] = Builtin::none;
    else
        function.price = std::exchange(price.call, 0);
    function.tests_fuel = builtins_[import] == Builtin::none;
    if (price.call == 0 && price.by_arguments == nullptr) return;

    const auto call = [](void* state, Caller& caller, Slot* cells) noexcept {
        const auto& [inner, price] = *static_cast<const Priced*>(state);
        constexpr std::uint64_t most = std::numeric_limits<std::int64_t>::max();
        const std::uint64_t fuel =
            price.call + (price.by_arguments != nullptr ? std::min(price.by_arguments(cells), most) : 0);
        if (fuel == 0 || Run::of(caller).pay(fuel, Run::Payee::host)) inner.call(inner.state, caller, cells);
    };
    imports_[import] = {call,
                        import_states_.emplace_back(std::make_shared<Priced>(Priced{imports_[import], price})).get()};
}

void LoadedModule::require_all_imports() const {
    for (const wasm::Import& import : wasm().imports)
        if (import.kind != ExternKind::function || imports_[import.index].call == nullptr)
            refuse_unknown_import(wasm(), import);
}

service::Request LoadedModule::request() const {
    service::Request request{source_.binary,
                             {wasm().semantics, options_.optimise, engine_->options().self_check,
                              options_.baseline_cpu ? "" : cpu_features(), builtins_}};
    request.options.is_metered = wasm().is_metered();
    request.options.meters_by_function = wasm().metering == wasm::Metering::by_function;
    for (std::uint32_t import = 0; wasm().is_metered() && import < wasm().imported_functions; ++import)
        request.options.prices.push_back(wasm().functions[import].price);
    std::vector<std::uint32_t> body_sizes;
    for (const wasm::Body& body : wasm().bodies) body_sizes.push_back(static_cast<std::uint32_t>(body.code.size()));
    request.pieces = service::split(body_sizes, std::max(options_.piece_bytes, 1U));
    request.priority = options_.priority;
    request.wasm_hash = options_.sha256;
    return request;
}

void LoadedModule::compile() {
    tiers_.start(request(), [this] { validate(); });
}

bool LoadedModule::prepare(Clock::time_point until) {
    const GiveUp give_up = [until] { return Clock::now() >= until; };
    if (!tiers_.await_code(give_up)) return false;
    const Tier tier = tiers_.tier();
    for (std::uint32_t function = prepared_; tier != Tier::optimised && function < wasm().functions.size();) {
        const bool made = tier == Tier::baseline ? tiers_.prepare_baseline(function, give_up)
                                                 : function < wasm().imported_functions ||
                                                       program_->translate(function, give_up) != nullptr;
        if (!made) return false;
        prepared_ = ++function;
        if (function < wasm().functions.size() && give_up()) return false;
    }
    return true;
}

ModuleInfo describe(const wasm::Module& module) {
    const auto types = std::make_shared<std::vector<FunctionType>>(module.types);
    const FunctionType& none = types->emplace_back();
    const auto type = [&](const auto& entry) -> const FunctionType& {
        return entry.kind == ExternKind::function ? (*types)[module.functions[entry.index].type] : none;
    };
    ModuleInfo info;
    for (const wasm::Import& entry : module.imports)
        info.imports.push_back({std::string{entry.module}, std::string{entry.name}, entry.kind, type(entry), types});
    for (const wasm::Export& entry : module.exports)
        info.exports.push_back({{}, std::string{entry.name}, entry.kind, type(entry), types});
    info.functions = static_cast<std::uint32_t>(module.bodies.size());
    return info;
}

void refuse_unknown_import(const wasm::Module& module, const wasm::Import& import) {
    // Such a module first imports its memory, which says less about what is wrong.
    for (const wasm::Import& other : module.imports)
        if (other.module == "wasi" && other.name == "thread-spawn")
            throw ModuleError{ModuleError::Stage::unlinkable,
                              "it starts threads with " + full_name(other) + ", which Oribi does not run"};
    throw ModuleError{ModuleError::Stage::unlinkable, "unknown import " + full_name(import)};
}

std::string full_name(const wasm::Import& import) {
    return std::string{import.module} + '.' + std::string{import.name};
}

}  // namespace oribi::core
