#include "compiler/codegen/passes/passes.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>

namespace oribi::codegen {
namespace {

// A module has been through an optimiser before. These pipelines take what that one could not: the inlining of host
// calls and of what it kept apart for size, and the loads and stores which that brings together.
// No pass may turn calls into jumps (backtraces), drop arguments (cards) or make `memcpy` calls (GS).
constexpr std::string_view clean_up = "function(mem2reg,simplifycfg,early-cse)";
constexpr std::string_view optimise_fully =
    "cgscc(inline,function-attrs,function(early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>))";
constexpr std::string_view finish =
    "function(loop-mssa(loop-rotate,licm,simple-loop-unswitch<trivial>),gvn,dse,instcombine<no-verify-fixpoint>,"
    "adce,simplifycfg)";
constexpr std::string_view drop_unused = "elim-avail-extern,globaldce";
constexpr std::string_view vectorise =
    "instcombine<no-verify-fixpoint>,adce,loop-vectorize,instcombine<no-verify-fixpoint>,vector-combine,early-cse,"
    "instcombine<no-verify-fixpoint>,simplifycfg";

class Passes {
public:
    Passes(llvm::Module& module, llvm::TargetMachine& machine) : module_{module}, builder_{&machine} {
        builder_.registerModuleAnalyses(modules_);
        builder_.registerCGSCCAnalyses(components_);
        builder_.registerFunctionAnalyses(functions_);
        builder_.registerLoopAnalyses(loops_);
        builder_.crossRegisterProxies(loops_, functions_, components_, modules_);
    }

    template <class Manager>
    [[nodiscard]] Manager parse(std::string_view pipeline) {
        Manager passes;
        if (llvm::Error error = builder_.parsePassPipeline(passes, pipeline))
            throw std::logic_error{llvm::toString(std::move(error))};
        return passes;
    }

    /// Ours come between LLVM's and keep no analysis up to date.
    void run(std::string_view pipeline) {
        parse<llvm::ModulePassManager>(pipeline).run(module_, modules_);
        modules_.clear();
    }

    void run(std::invocable<llvm::Function&> auto pass) {
        for (llvm::Function* function : definitions(module_)) pass(*function);
    }

    [[nodiscard]] llvm::FunctionAnalysisManager& functions() noexcept { return functions_; }

private:
    llvm::Module& module_;
    llvm::PassBuilder builder_;
    llvm::LoopAnalysisManager loops_;
    llvm::FunctionAnalysisManager functions_;
    llvm::CGSCCAnalysisManager components_;
    llvm::ModuleAnalysisManager modules_;
};

/// Register allocation takes more than linear time in the blocks of a function, and inlining multiplies them.
void limit_inlining(llvm::Function& function) {
    constexpr std::size_t most_calls = 1000;
    llvm::SmallVector<llvm::CallInst*> calls;
    for (llvm::Instruction& instruction : llvm::instructions(function))
        if (is_real_call(instruction)) calls.push_back(llvm::cast<llvm::CallInst>(&instruction));
    if (calls.size() > most_calls)
        for (llvm::CallInst* call : calls) call->setIsNoInline();
}

void simplify_accesses(llvm::Function& function) {
    share_bases(function);
    merge_probes(function, false);
}

}  // namespace

std::vector<llvm::Function*> definitions(llvm::Module& module) {
    std::vector<llvm::Function*> found;
    for (llvm::Function& function : module)
        if (!function.isDeclaration()) found.push_back(&function);
    return found;
}

void run_passes(llvm::Module& module, llvm::TargetMachine& machine, bool antelope,
                std::span<llvm::Function* const> removable) {
    Passes passes{module, machine};
    passes.run(clean_up);
    passes.run(thread_dispatch);
    if (antelope) passes.run(simplify_accesses);
    passes.run(limit_inlining);
    passes.run(optimise_fully);
    // Only now: LLVM inlines the last call to an internal function whatever its size, and is slow on the result.
    for (llvm::Function* function : removable) function->setLinkage(llvm::GlobalValue::InternalLinkage);
    passes.run(drop_unused);
    if (antelope) passes.run(simplify_accesses);
    if (antelope) passes.run(store_whole_words);
    passes.run(finish);
    // Again, since LLVM puts the test of the range back. The first time kept the loop from being rotated.
    passes.run(thread_dispatch);

    auto vectoriser = passes.parse<llvm::FunctionPassManager>(vectorise);
    passes.run([&](llvm::Function& function) { vectorise_loops(function, passes.functions(), vectoriser, antelope); });
    if (antelope) passes.run([](llvm::Function& function) { merge_probes(function, true); });
}

}  // namespace oribi::codegen
