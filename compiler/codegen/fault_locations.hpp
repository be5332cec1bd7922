#pragma once

// A backtrace finds the inlined functions at a fault from the location of the instruction that faulted. When the back
// end folds a load into the instruction that uses it, that instruction keeps its own location, which may be in the
// caller. So each access carries a tag through the back end, in its alias scope, and gets its location back at the end.

#include <llvm/IR/LegacyPassManager.h>

namespace llvm {
class Module;
}

namespace oribi::codegen {

/// No instruction names these scopes in a `noalias`, so they tell LLVM nothing.
void tag_accesses_with_locations(llvm::Module& module);

/// Takes the back end's passes, and puts the one that restores the locations after those that rewrite instructions.
class LocationKeepingPasses final : public llvm::legacy::PassManager {
public:
    void add(llvm::Pass* pass) override;
};

}  // namespace oribi::codegen
