// Prints what one of our passes makes of a file of IR.

#include "compiler/codegen/backend.hpp"
#include "compiler/codegen/passes/passes.hpp"

#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

#include <map>

int main(int argc, char** argv) {
    using namespace oribi::codegen;
    const std::map<std::string_view, void (*)(llvm::Function&)> function_passes{
        {"check-coverage",
         [](llvm::Function& function) {
             llvm::outs() << "; " << function.getName() << (accesses_are_covered(function) ? ": " : ": not ")
                          << "covered\n";
         }},
        {"mark-cards", mark_cards},
        {"merge-probes", [](llvm::Function& function) { merge_probes(function, false); }},
        {"merge-probes-final", [](llvm::Function& function) { merge_probes(function, true); }},
        {"reload-busy-values", [](llvm::Function& function) { reload_busy_values(function, 2); }},
        {"share-bases", share_bases},
        {"store-whole-words", store_whole_words},
        {"thread-dispatch", thread_dispatch},
    };
    const std::string_view pass = argc == 3 ? argv[1] : "";
    const bool on_loops = pass == "vectorise-loops" || pass == "roll-loops";
    if (!function_passes.contains(pass) && !on_loops) {
        llvm::errs() << "usage: run_pass PASS FILE.ll\n";
        return 2;
    }

    llvm::LLVMContext context;
    llvm::SMDiagnostic problem;
    const std::unique_ptr<llvm::Module> module = llvm::parseIRFile(argv[2], problem, context);
    if (!module) {
        problem.print("run_pass", llvm::errs());
        return 2;
    }
    const oribi::service::CodeOptions options;
    const Backend backend{options};
    backend.prepare(*module);
    if (on_loops)
        vectorise_loops(*module, backend.machine(), true);
    else
        for (llvm::Function* function : definitions(*module)) function_passes.at(pass)(*function);
    llvm::outs() << *module;
    return llvm::verifyModule(*module, &llvm::errs()) ? 1 : 0;
}
