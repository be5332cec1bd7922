#include "compiler/codegen/compiler.hpp"

#include "compiler/codegen/backend.hpp"
#include "compiler/codegen/conventions.hpp"
#include "compiler/codegen/object_loader.hpp"
#include "compiler/codegen/unit.hpp"

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DebugInfo.h>

namespace oribi::codegen {

struct Compiler::State {
    State(std::vector<std::byte> wasm, service::CodeOptions code_options)
        : binary{std::move(wasm)},
          options{std::move(code_options)},
          module{wasm::decode(binary, wasm::traits_of(options.semantics).widest_rules)},
          calls{module},
          backend{options} {
        if (options.builtins.size() > module.imported_functions)
            throw std::invalid_argument{"more builtins than imported functions"};
    }

    /// Gives `use` the optimised IR of a range.
    template <class Use>
    auto with_ir(service::FunctionRange range, Use use) const {
        if (range.first > range.end || range.end > module.bodies.size())
            throw std::invalid_argument{"no such range of functions"};
        // Nothing is inlined into a function that has failed, so its callees may fail in their turn. None can once
        // every access is volatile.
        constexpr unsigned attempts_before_everywhere = 4;
        AllVolatile all_volatile;
        for (unsigned attempt = 1;; ++attempt) {
            llvm::LLVMContext context;
            context.setDiscardValueNames(true);
            llvm::Module ir{"wasm", context};
            backend.prepare(ir);
            Unit unit{{module, calls, options}, range, all_volatile, ir};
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
    wasm::Module module;
    CallGraph calls;
    Backend backend;
};

Compiler::Compiler(std::vector<std::byte> wasm, service::CodeOptions options)
    : state_{std::make_unique<State>(std::move(wasm), std::move(options))} {}

Compiler::~Compiler() = default;

std::uint32_t Compiler::function_count() const noexcept {
    return static_cast<std::uint32_t>(state_->module.bodies.size());
}

service::Image Compiler::compile(service::FunctionRange range) const {
    return state_->with_ir(range, [&](llvm::Module& ir) {
        service::Image image = load_object(state_->backend.emit(ir, false), state_->module.imported_functions);
        image.slow_functions = llvm::count_if(
            ir, [](const llvm::Function& function) { return function.hasFnAttribute(all_volatile_attribute); });
        return image;
    });
}

std::string Compiler::listing(service::TextKind kind) const {
    return state_->with_ir({0, function_count()}, [&](llvm::Module& ir) {
        llvm::StripDebugInfo(ir);
        if (kind == service::TextKind::assembly) return state_->backend.emit(ir, true);
        std::string text;
        llvm::raw_string_ostream{text} << ir;
        return text;
    });
}

std::string llvm_version() { return LLVM_VERSION_STRING; }

}  // namespace oribi::codegen
