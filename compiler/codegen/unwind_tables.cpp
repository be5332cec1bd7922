#include "compiler/codegen/unwind_tables.hpp"

#include "memory/layout.hpp"

#include <llvm/DebugInfo/DWARF/DWARFDebugFrame.h>
#include <llvm/Support/DataExtractor.h>

namespace oribi::codegen {
namespace {

using service::Image;

/// DWARF's numbers for the registers of `layout::SavedRegisters`.
constexpr std::array<std::uint64_t, layout::SavedRegisters::count> preserved{3, 6, 12, 13, 14, 15};

}  // namespace

void record_frames(Image& image, const llvm::dwarf::FDE& function, bool with_saves) {
    using namespace llvm::dwarf;
    const std::uint32_t start = narrow(function.getInitialLocation());
    Image::FrameSize row{start, sizeof(void*)};
    image.frames.push_back(row);
    // A function pushes its registers once, and makes every call after that.
    layout::SavedRegisters saved;
    for (const auto& instruction : function.cfis()) {
        switch (instruction.Opcode) {
        case DW_CFA_advance_loc:
        case DW_CFA_advance_loc1:
        case DW_CFA_advance_loc2:
        case DW_CFA_advance_loc4: row.offset += narrow(instruction.Ops[0]); break;
        case DW_CFA_def_cfa:
        case DW_CFA_def_cfa_offset:
            row.size = narrow(instruction.Ops.back());
            image.frames.push_back(row);
            break;
        case DW_CFA_offset:
            if (const auto* const which = std::ranges::find(preserved, instruction.Ops[0]);
                with_saves && which != preserved.end())
                saved.set(which - preserved.begin(), instruction.Ops[1] * sizeof(void*));
            break;
        default: break;
        }
    }
    if (saved.bits != 0) image.saves.push_back({start, saved.bits});
}

void record_handlers(Image& image, std::uint32_t offset, llvm::StringRef table) {
    using namespace llvm::dwarf;
    const llvm::DataExtractor data{table, true, sizeof(void*)};
    llvm::DataExtractor::Cursor at{0};
    // No base of its own for the landings, no types to catch, and the encoding of the rows.
    const bool is_plain =
        data.getU8(at) == DW_EH_PE_omit && data.getU8(at) == DW_EH_PE_omit && data.getU8(at) == DW_EH_PE_uleb128;
    const std::uint64_t bytes = data.getULEB128(at);
    for (const std::uint64_t end = at.tell() + bytes; is_plain && at && at.tell() < end;) {
        const std::uint64_t start = data.getULEB128(at), size = data.getULEB128(at), landing = data.getULEB128(at);
        data.getULEB128(at);  // The action, which is always to clean up.
        if (landing != 0)
            image.handlers.push_back(
                {offset + narrow(start), narrow(size), static_cast<std::int32_t>(landing - start)});
    }
    if (llvm::errorToBool(at.takeError()) || !is_plain) throw std::logic_error{"unexpected table of call sites"};
}

}  // namespace oribi::codegen
