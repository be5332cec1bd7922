#include "compiler/codegen/fault_locations.hpp"

#include "compiler/codegen/passes/passes.hpp"

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

namespace oribi::codegen {
namespace {

class RestoreLocations final : public llvm::MachineFunctionPass {
public:
    RestoreLocations() : MachineFunctionPass{identity()} {}

    [[nodiscard]] llvm::StringRef getPassName() const override { return "Restore the locations of accesses"; }

    void getAnalysisUsage(llvm::AnalysisUsage& usage) const override {
        usage.setPreservesAll();
        MachineFunctionPass::getAnalysisUsage(usage);
    }

    bool runOnMachineFunction(llvm::MachineFunction& function) override {
        llvm::DenseMap<const llvm::MDNode*, llvm::DebugLoc> locations;
        for (const llvm::Instruction& instruction : llvm::instructions(function.getFunction()))
            if (const llvm::MDNode* const tag = instruction.getMetadata(llvm::LLVMContext::MD_alias_scope))
                locations.try_emplace(tag, instruction.getDebugLoc());
        for (llvm::MachineBasicBlock& block : function) {
            for (llvm::MachineInstr& instruction : block) {
                for (const llvm::MachineMemOperand* const access : instruction.memoperands()) {
                    // An instruction that modifies memory in place faults as the load would.
                    if (const auto found = locations.find(access->getAAInfo().Scope);
                        found != locations.end() && (access->isLoad() || !instruction.mayLoad()))
                        instruction.setDebugLoc(found->second);
                }
            }
        }
        return !locations.empty();
    }

private:
    /// LLVM knows a pass by this address.
    static char& identity() {
        static char place = 0;
        return place;
    }
};

}  // namespace

void tag_accesses_with_locations(llvm::Module& module) {
    llvm::MDBuilder metadata{module.getContext()};
    llvm::MDNode* const domain = metadata.createAnonymousAliasScopeDomain();
    llvm::DenseMap<const llvm::DILocation*, llvm::MDNode*> tags;
    for (llvm::Function& function : module) {
        for (llvm::Instruction& instruction : llvm::instructions(function)) {
            if (linear_pointer(instruction) == nullptr || !instruction.getDebugLoc()) continue;
            llvm::MDNode*& tag = tags[instruction.getDebugLoc().get()];
            if (tag == nullptr)
                tag = llvm::MDNode::get(module.getContext(), metadata.createAnonymousAliasScope(domain));
            instruction.setMetadata(llvm::LLVMContext::MD_alias_scope, tag);
        }
    }
}

void LocationKeepingPasses::add(llvm::Pass* pass) {
    // The pass also runs early, since sharing stack slots drops the tags. The manager owns its passes.
    if (pass->getPassID() == &llvm::FinalizeISelID || pass->getPassID() == &llvm::FuncletLayoutID)
        PassManager::add(std::make_unique<RestoreLocations>().release());
    PassManager::add(pass);
}

}  // namespace oribi::codegen
