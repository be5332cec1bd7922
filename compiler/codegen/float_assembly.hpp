#pragma once

// Float arithmetic as assembly. SSE gives the chain's NaN bits when the left operand is the first source. LLVM's own
// operations promise no particular NaN and may swap or drop operands, so LLVM never sees one of them.

#include <llvm/IR/IRBuilder.h>

namespace oribi::codegen {

/// The attribute of a piece of assembly that does the same to each lane. Its value is the stem, such as `add`.
inline constexpr char lanewise_attribute[] = "oribi-lanewise";

class FloatAssembly {
public:
    /// `cpu_features` is in LLVM's spelling.
    explicit FloatAssembly(llvm::StringRef cpu_features);

    /// The end of the mnemonics for a type of floats: `ss`, `sd`, `ps` or `pd`.
    [[nodiscard]] static std::string suffix(const llvm::Type* type);

    /// One instruction on one or two operands of one type.
    llvm::CallInst* instruction(llvm::IRBuilderBase& out, const std::string& mnemonic, llvm::Type* result,
                                llvm::ArrayRef<llvm::Value*> operands, std::string_view immediate = "") const;
    /// An instruction whose packed form treats each lane exactly as its scalar form treats a float.
    llvm::CallInst* lanewise(llvm::IRBuilderBase& out, llvm::StringRef stem,
                             llvm::ArrayRef<llvm::Value*> operands) const;

    /// Turns each scalar lanewise instruction into the call of a function that LLVM knows nothing about, except that it
    /// has vector variants. The vectoriser can widen such a call, and no pass can reorder or fold its operands.
    void offer_to_vectoriser(llvm::Function& function) const;
    /// Turns those calls, widened or not, into assembly again.
    void take_back(llvm::Function& function) const;

private:
    bool has_avx_;
};

}  // namespace oribi::codegen
