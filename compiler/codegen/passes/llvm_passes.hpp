#pragma once

#include <llvm/Passes/PassBuilder.h>

namespace oribi::codegen {

/// LLVM's own passes, named as `opt -passes` does, and the analyses that they need.
class LlvmPasses {
public:
    explicit LlvmPasses(llvm::TargetMachine& machine) : builder_{&machine} {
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

    /// It leaves no analysis behind, since our passes come between LLVM's and keep none up to date.
    void run(llvm::Module& module, std::string_view pipeline) {
        parse<llvm::ModulePassManager>(pipeline).run(module, modules_);
        modules_.clear();
    }

    [[nodiscard]] llvm::FunctionAnalysisManager& analyses() noexcept { return functions_; }

private:
    llvm::PassBuilder builder_;
    llvm::LoopAnalysisManager loops_;
    llvm::FunctionAnalysisManager functions_;
    llvm::CGSCCAnalysisManager components_;
    llvm::ModuleAnalysisManager modules_;
};

}  // namespace oribi::codegen
