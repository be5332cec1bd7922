// A module's DWARF is as untrusted as its code, so it is read here, in a worker.

#include "compiler/codegen/compiler.hpp"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/MemoryBuffer.h>

namespace oribi::codegen {

service::SourceLines Compiler::source_lines(const service::SourceQuery& query) {
    constexpr std::uint8_t address_bytes = 4;
    constexpr std::uint32_t most_inlined = 32;
    constexpr std::size_t longest_text = 1024;
    llvm::StringMap<std::unique_ptr<llvm::MemoryBuffer>> sections;
    for (const auto& [name, content] : query.dwarf)
        sections[llvm::StringRef{name}.drop_front()] =
            llvm::MemoryBuffer::getMemBufferCopy({reinterpret_cast<const char*>(content.data()), content.size()});
    // What is damaged gives no lines.
    const auto ignore = [](llvm::Error error) { llvm::consumeError(std::move(error)); };
    const auto dwarf = llvm::DWARFContext::create(sections, address_bytes, true, ignore, ignore);

    const llvm::DILineInfoSpecifier wanted{llvm::DILineInfoSpecifier::FileLineInfoKind::RelativeFilePath,
                                           llvm::DINameKind::LinkageName};
    service::SourceLines found;
    for (const std::uint32_t address : query.addresses) {
        const llvm::DIInliningInfo calls = dwarf->getInliningInfoForAddress({address}, wanted);
        std::vector<SourceLine>& lines = found.emplace_back();
        for (std::uint32_t i = 0; i < std::min(calls.getNumberOfFrames(), most_inlined); ++i) {
            const llvm::DILineInfo& place = calls.getFrame(i);
            const std::string name = place.FunctionName == llvm::DILineInfo::BadString ? "" : place.FunctionName;
            if (place.Line != 0)
                lines.push_back({llvm::demangle(name).substr(0, longest_text), place.FileName.substr(0, longest_text),
                                 place.Line, place.Column});
        }
    }
    return found;
}

}  // namespace oribi::codegen
