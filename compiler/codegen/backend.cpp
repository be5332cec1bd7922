#include "compiler/codegen/backend.hpp"

#include "compiler/codegen/conventions.hpp"
#include "compiler/codegen/fault_locations.hpp"
#include "compiler/codegen/passes/passes.hpp"

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <map>
#include <mutex>

namespace oribi::codegen {
namespace {

auto triple() {
    constexpr const char* name = "x86_64-unknown-linux-gnu";
#if LLVM_VERSION_MAJOR >= 21
    return llvm::Triple{name};
#else
    return std::string{name};
#endif
}

void initialise_llvm() {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeX86AsmParser();
    llvm::install_bad_alloc_error_handler([](void* /*data*/, const char* /*reason*/, bool /*diagnose*/) {
        if (const std::new_handler handler = std::get_new_handler()) handler();
        std::abort();
    });
    const std::array arguments{
        "oribi-compile",
        // That pass moves the load of a conditional move into a branch, even a volatile one, and its trap with it.
        "-x86-cmov-converter=false",
        // Contracts move a word at a time, and a wider load stalls on the stores that come just before it.
        "-combiner-store-merging=false",
        // One instruction that stands for two inlined functions would have the backtrace of neither.
        "-simplifycfg-hoist-common=false",
        "-enable-tail-merge=false",
        // For `thread_dispatch`: a little over `most_threaded_cases`.
        "-tail-dup-pred-size=300",
        "-tail-dup-succ-size=300",
        // This would replace accesses by others, after they were checked.
        "-lower-interleaved-accesses=false",
        // Arguments are stored and not pushed, so that a landing finds the stack pointer where the call left it.
        "-no-x86-call-frame-opt",
        // What was rare while branches were counted may become frequent, so it is not made small at the cost of speed.
        "-pgso=false",
        // These take time, and find nothing in what is lowered from wasm.
        "-experimental-debug-variable-locations=false",
        "-disable-mergeicmps",
        "-disable-partial-libcall-inlining",
    };
    if (!llvm::cl::ParseCommandLineOptions(arguments.size(), arguments.data(), "", &llvm::errs()))
        throw std::logic_error{"this LLVM lacks an option that Oribi depends on"};
}

std::unique_ptr<llvm::TargetMachine> make_machine(const service::CodeOptions& options) {
    static std::once_flag initialised;
    std::call_once(initialised, initialise_llvm);
    std::string error;
    const llvm::Target* const target = llvm::TargetRegistry::lookupTarget(triple(), error);
    if (target == nullptr) throw std::runtime_error{error};
    llvm::TargetOptions target_options;
    target_options.TrapUnreachable = true;         // A return address then always lies inside its function.
    target_options.ForceDwarfFrameSection = true;  // In one format, whether or not a function can throw.
    target_options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
    return std::unique_ptr<llvm::TargetMachine>{target->createTargetMachine(
        triple(), "x86-64-v2", options.cpu_features, target_options, llvm::Reloc::PIC_, llvm::CodeModel::Small,
        options.optimise ? llvm::CodeGenOptLevel::Default : llvm::CodeGenOptLevel::None)};
}

/// LLVM's passes from IR to a file.
class CodeGenerator {
public:
    CodeGenerator(llvm::TargetMachine& machine, llvm::CodeGenFileType kind) {
        if (machine.addPassesToEmitFile(passes_, stream_, nullptr, kind))
            throw std::logic_error{"LLVM cannot emit x86-64 code"};
    }

    std::string run(llvm::Module& module) {
        output_.clear();
        tag_accesses_with_locations(module);
        passes_.run(module);
        return std::string{output_};
    }

private:
    llvm::SmallString<0> output_;
    llvm::raw_svector_ostream stream_{output_};
    LocationKeepingPasses passes_;
};

}  // namespace

/// Setting these up takes as long as compiling a small module, so a thread keeps them.
struct Backend::Target {
    explicit Target(const service::CodeOptions& options) : machine{make_machine(options)} {}

    std::unique_ptr<llvm::TargetMachine> machine;
    CodeGenerator objects{*machine, llvm::CodeGenFileType::ObjectFile};
};

Backend::Target& Backend::target() const {
    thread_local std::map<std::pair<bool, std::string>, Target> targets;
    return targets.try_emplace({options_.optimise, options_.cpu_features}, options_).first->second;
}

llvm::TargetMachine& Backend::machine() const { return *target().machine; }

void Backend::prepare(llvm::Module& module) const {
    module.setTargetTriple(triple());
    module.setDataLayout(machine().createDataLayout());
}

void Backend::verify(const llvm::Module& module) const {
    std::string problems;
    llvm::raw_string_ostream stream{problems};
    if (options_.verify && llvm::verifyModule(module, &stream)) throw std::logic_error{"invalid IR: " + problems};
}

std::vector<std::string> Backend::optimise(llvm::Module& module, std::span<llvm::Function* const> removable) const {
    const wasm::Traits& traits = wasm::traits_of(options_.semantics);
    verify(module);
    if (options_.optimise)
        if (auto uncovered = run_passes(module, machine(), traits, removable); !uncovered.empty()) return uncovered;
    if (traits.marks_cards)
        llvm::for_each(definitions(module), [](llvm::Function* function) { mark_cards(*function); });
    if (options_.optimise)
        llvm::for_each(definitions(module), [](llvm::Function* function) { reload_busy_values(*function); });

    if (llvm::GlobalVariable* memory = module.getNamedGlobal(memory_symbol)) {
        memory->replaceAllUsesWith(llvm::Constant::getNullValue(memory->getType()));
        memory->eraseFromParent();
    }
    verify(module);
    return {};
}

std::string Backend::emit(llvm::Module& module, bool assembly) const {
    if (!assembly) return target().objects.run(module);
    return CodeGenerator{machine(), llvm::CodeGenFileType::AssemblyFile}.run(module);
}

}  // namespace oribi::codegen
