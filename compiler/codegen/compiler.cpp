#include "compiler/codegen/compiler.hpp"

#include "compiler/codegen/backend.hpp"
#include "compiler/codegen/conventions.hpp"
#include "compiler/codegen/object_loader.hpp"
#include "compiler/codegen/unit.hpp"
#include "compiler/wasm/validator.hpp"

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DebugInfo.h>

namespace oribi::codegen {

struct Compiler::State {
    State(std::vector<std::byte> wasm, service::CodeOptions code_options, service::BranchCounts counts)
        : binary{std::move(wasm)},
          options{std::move(code_options)},
          dialect{wasm::traits_of(options.semantics).widest_rules},
          module{wasm::decode_sections(binary, wasm::traits_of(options.semantics).widest_rules, {})},
          frequencies{std::move(counts)},
          backend{options} {
        if (std::max(options.builtins.size(), options.prices.size()) > module.imported_functions)
            throw std::invalid_argument{"more builtins or prices than imported functions"};
        if (options.is_metered)
            module.metering = options.meters_by_function ? wasm::Metering::by_function : wasm::Metering::total;
        for (std::size_t import = 0; import < options.prices.size(); ++import) {
            module.functions[import].price = options.prices[import];
            module.functions[import].tests_fuel =
                import >= options.builtins.size() || options.builtins[import] == Builtin::none;
        }
    }

    /// Validates every body, the first time.
    Part part_for(service::FunctionRange range) {
        if (range.first > range.end || range.end > module.bodies.size())
            throw std::invalid_argument{"no such range of functions"};
        if (!calls) {
            wasm::validate_bodies(module, dialect);
            calls.emplace(module);
        }
        return {range, *calls};
    }

    /// Validates only what the excerpt may hold, since all of a large program would take longer than most runs.
    Part part_for(const service::Excerpt& excerpt) {
        const std::uint32_t index = excerpt.function - module.imported_functions;
        if (index >= module.bodies.size() || !module.traits().tiers_by_function)
            throw std::invalid_argument{"no such excerpt"};
        module.has_tail_calls |= excerpt.has_tail_calls;
        module.has_handlers |= excerpt.has_handlers;
        if (!unknown_calls) unknown_calls = CallGraph::unknown(module);
        std::vector<std::uint32_t> pending{excerpt.function};
        llvm::DenseSet<std::uint32_t> seen{excerpt.function};
        const auto note = [&](std::uint32_t callee) {
            if (callee >= module.imported_functions && may_be_copied(module, callee) && seen.insert(callee).second)
                pending.push_back(callee);
        };
        while (!pending.empty()) {
            const std::uint32_t function = pending.back();
            pending.pop_back();
            wasm::validate_body(module, dialect, function);
            for (wasm::InstructionReader code{module, function}; !code.done();) {
                const wasm::Instruction& step = code.next();
                if (wasm::is_direct_call(step.info->op)) note(step.index);
                const LikelyCallees::Functions* const likely =
                    step.info->op == wasm::Op::call_ref     ? likely_callees.of_type(step.index)
                    : step.info->op == wasm::Op::struct_get ? likely_callees.in_field(step.index, step.second)
                                                            : nullptr;
                if (likely != nullptr) llvm::for_each(*likely, note);
            }
        }
        return {{index, index + 1}, *unknown_calls, &excerpt};
    }

    service::Image compile(const Part& part) const {
        return with_ir(part, [&](llvm::Module& ir) {
            service::Image image = load_object(backend.emit(ir, false), module);
            image.slow_functions = llvm::count_if(
                ir, [](const llvm::Function& function) { return function.hasFnAttribute(all_volatile_attribute); });
            return image;
        });
    }

    /// Gives `use` the optimised IR of a part.
    template <class Use>
    std::invoke_result_t<Use, llvm::Module&> with_ir(const Part& part, Use use) const {
        // Nothing is inlined into a function that has failed, so its callees may fail in their turn. None can once
        // every access is volatile.
        constexpr unsigned attempts_before_everywhere = 4;
        AllVolatile all_volatile;
        for (unsigned attempt = 1;; ++attempt) {
            llvm::LLVMContext context;
            context.setDiscardValueNames(true);
            llvm::Module ir{"wasm", context};
            backend.prepare(ir);
            Unit unit{{module, frequencies, likely_callees, options}, part, all_volatile, ir};
            unit.lower();
            const std::vector<std::string> uncovered = backend.optimise(ir, unit.private_functions());
            if (uncovered.empty()) return use(ir);
            if (all_volatile.everywhere) throw std::logic_error{"LLVM has added an access to " + uncovered.front()};
            all_volatile.everywhere = attempt == attempts_before_everywhere;
            all_volatile.names.insert(uncovered.begin(), uncovered.end());
        }
    }

    std::vector<std::byte> binary;
    service::CodeOptions options;
    wasm::Dialect dialect;
    wasm::Module module;
    std::optional<CallGraph> calls;
    std::optional<CallGraph> unknown_calls;
    Frequencies frequencies;
    LikelyCallees likely_callees{module};
    Backend backend;
};

Compiler::Compiler(std::vector<std::byte> wasm, service::CodeOptions options, service::BranchCounts counts)
    : state_{std::make_unique<State>(std::move(wasm), std::move(options), std::move(counts))} {}

Compiler::~Compiler() = default;

std::uint32_t Compiler::function_count() const noexcept {
    return static_cast<std::uint32_t>(state_->module.bodies.size());
}

service::Image Compiler::compile(service::FunctionRange range) const {
    return state_->compile(state_->part_for(range));
}

service::Image Compiler::compile(const service::Excerpt& excerpt) const {
    return state_->compile(state_->part_for(excerpt));
}

std::string Compiler::listing(service::TextKind kind) const {
    return state_->with_ir(state_->part_for(service::FunctionRange{0, function_count()}), [&](llvm::Module& ir) {
        llvm::StripDebugInfo(ir);
        if (kind == service::TextKind::assembly) return state_->backend.emit(ir, true);
        std::string text;
        llvm::raw_string_ostream{text} << ir;
        return text;
    });
}

std::string llvm_version() { return LLVM_VERSION_STRING; }

}  // namespace oribi::codegen
