#include "compiler/codegen/object_loader.hpp"

#include "compiler/codegen/conventions.hpp"
#include "compiler/codegen/unwind_tables.hpp"

#include <llvm/DebugInfo/DWARF/DWARFCompileUnit.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/DebugInfo/DWARF/DWARFDebugFrame.h>
#include <llvm/Object/ELFObjectFile.h>

#include <map>
#include <span>

namespace oribi::codegen {
namespace {

using service::Image;

template <class T>
T take(llvm::Expected<T> value) {
    if (!value) throw std::runtime_error{"unreadable object: " + llvm::toString(value.takeError())};
    return std::move(*value);
}

std::optional<std::uint32_t> number_after(llvm::StringRef prefix, llvm::StringRef name) {
    std::uint32_t number = 0;
    if (!name.consume_front(prefix) || name.getAsInteger(10, number)) return std::nullopt;
    return number;
}

class Loader {
public:
    Loader(const llvm::object::ObjectFile& object, const wasm::Module& module)
        : object_{object}, imported_functions_{module.imported_functions}, keeps_sites_{module.has_source_lines()} {}

    Image load() && {
        // The code comes first, so that offsets into its section are offsets into the image.
        for (const bool text : {true, false})
            for (const llvm::object::ELFSectionRef section : object_.sections())
                if ((section.getFlags() & llvm::ELF::SHF_ALLOC) != 0 && section.isText() == text) place(section);
        for (const llvm::object::SectionRef section : object_.sections()) relocate(section);
        for (const llvm::object::SectionRef section : object_.sections()) find_handlers(section);
        for (const llvm::object::ELFSymbolRef symbol : object_.symbols()) record(symbol);

        const auto debug = llvm::DWARFContext::create(object_);
        for (const llvm::dwarf::FrameEntry& entry : take(debug->getDebugFrame())->entries())
            if (const auto* function = llvm::dyn_cast<llvm::dwarf::FDE>(&entry))
                record_frames(image_, *function, can_throw_);
        for (const auto& unit : debug->compile_units()) {
            for (const llvm::DWARFDie function : unit->getUnitDIE(false).children()) record_inlined(function, 0);
            if (const auto* const lines = keeps_sites_ ? debug->getLineTableForUnit(unit.get()) : nullptr)
                record_sites(*lines);
        }

        std::ranges::sort(image_.symbols, {}, &Image::Symbol::offset);
        std::ranges::sort(image_.calls, {}, &Image::Call::offset);
        std::ranges::sort(image_.saves, {}, &Image::Saves::offset);
        std::ranges::sort(image_.handlers, {}, &Image::Handler::offset);
        std::ranges::sort(image_.frames, {}, [](const auto& row) { return std::pair{row.offset, row.size}; });
        std::ranges::sort(image_.inlined, {}, [](const auto& row) { return std::pair{row.offset, row.depth}; });
        return std::move(image_);
    }

private:
    void place(const llvm::object::ELFSectionRef& section) {
        const llvm::StringRef name = take(section.getName());
        // These are for the system's unwinder, which never sees guest code.
        if (name == ".eh_frame" || name == ".gcc_except_table" || name.starts_with(".data.DW.ref.")) return;
        if ((name != ".text" && !name.starts_with(".rodata")) || section.getAlignment() > Image::alignment)
            throw std::logic_error{"unexpected section " + name.str()};
        const std::size_t offset = llvm::alignTo(image_.code.size(), section.getAlignment());
        const llvm::StringRef content = take(section.getContents());
        image_.code.resize(offset + content.size());
        std::ranges::copy(std::as_bytes(std::span{content.data(), content.size()}), image_.code.data() + offset);
        offsets_[section.getIndex()] = offset;
    }

    void relocate(const llvm::object::SectionRef& relocations) {
        const auto target = take(relocations.getRelocatedSection());
        if (target == object_.section_end() || !offsets_.contains(target->getIndex())) return;
        for (const llvm::object::ELFRelocationRef relocation : relocations.relocations()) {
            if (relocation.getType() != llvm::ELF::R_X86_64_PC32 && relocation.getType() != llvm::ELF::R_X86_64_PLT32)
                throw std::logic_error{"unexpected relocation of type " + std::to_string(relocation.getType())};
            const std::uint64_t offset = offsets_.at(target->getIndex()) + relocation.getOffset();
            const auto addend = static_cast<std::int32_t>(take(relocation.getAddend()));
            const llvm::object::SymbolRef symbol = *relocation.getSymbol();
            if (const auto section = take(symbol.getSection()); section != object_.section_end()) {
                const std::uint32_t distance =
                    narrow(offsets_.at(section->getIndex()) + take(symbol.getValue()) + addend - offset);
                std::memcpy(&image_.code.at(offset), &distance, sizeof distance);
            } else if (const auto function = number_after(function_prefix, take(symbol.getName()))) {
                image_.calls.push_back({narrow(offset), *function, addend});
            } else {
                throw std::logic_error{"unexpected call to " + take(symbol.getName()).str()};
            }
        }
    }

    void record(const llvm::object::ELFSymbolRef& symbol) {
        if (symbol.getELFType() != llvm::ELF::STT_FUNC || symbol.getSize() == 0) return;
        const llvm::StringRef name = take(symbol.getName());
        Image::Symbol record{Image::SymbolKind::helper, Image::no_function, narrow(take(symbol.getValue())),
                             narrow(symbol.getSize())};
        if (const auto type = number_after(entry_prefix, name)) {
            record.kind = Image::SymbolKind::entry;
            record.index = *type;
        } else if (const auto function = number_after(function_prefix, name)) {
            const bool private_import = *function < imported_functions_ && symbol.getBinding() == llvm::ELF::STB_LOCAL;
            if (!private_import) record.kind = Image::SymbolKind::function;
            record.index = *function;
        }
        image_.symbols.push_back(record);
    }

    /// In `.eh_frame`, a function's entry points to its code, and then to its table of call sites if it has one.
    void find_handlers(const llvm::object::SectionRef& relocations) {
        const auto target = take(relocations.getRelocatedSection());
        if (target == object_.section_end() || take(target->getName()) != ".eh_frame") return;
        can_throw_ = true;
        for (std::uint32_t function = 0; const llvm::object::ELFRelocationRef relocation : relocations.relocations()) {
            const llvm::object::SymbolRef symbol = *relocation.getSymbol();
            const auto section = take(symbol.getSection());
            if (section == object_.section_end()) continue;
            const std::uint64_t offset = take(symbol.getValue()) + take(relocation.getAddend());
            if (section->isText()) function = narrow(offset);
            if (take(section->getName()) == ".gcc_except_table")
                record_handlers(image_, function, take(section->getContents()).substr(offset));
        }
    }

    void record_inlined(const llvm::DWARFDie& parent, std::uint32_t depth) {
        for (const llvm::DWARFDie child : parent.children()) {
            if (child.getTag() != llvm::dwarf::DW_TAG_inlined_subroutine) continue;
            const auto function = number_after(function_prefix, child.getShortName());
            const bool is_kept = function || keeps_sites_;
            const std::uint32_t site = site_of(llvm::dwarf::toUnsigned(child.find(llvm::dwarf::DW_AT_call_line), 0));
            if (is_kept)
                for (const llvm::DWARFAddressRange& range : take(child.getAddressRanges()))
                    image_.inlined.push_back({narrow(range.LowPC), narrow(range.HighPC - range.LowPC),
                                              function.value_or(Image::no_function), depth, site});
            record_inlined(child, is_kept ? depth + 1 : depth);
        }
    }

    void record_sites(const llvm::DWARFDebugLine::LineTable& lines) {
        std::map<std::uint32_t, std::uint32_t> sites;
        for (const llvm::DWARFDebugLine::Row& row : lines.Rows)
            if (!row.EndSequence) sites[narrow(row.Address.Address)] = site_of(row.Line);
        for (const auto [offset, site] : sites)
            if (image_.sites.empty() || image_.sites.back().site != site) image_.sites.push_back({offset, site});
    }

    static std::uint32_t site_of(std::uint64_t line) { return line == line_of_no_site ? 0 : narrow(line); }

    const llvm::object::ObjectFile& object_;
    std::uint32_t imported_functions_;
    bool keeps_sites_;
    std::map<std::uint64_t, std::uint64_t> offsets_;  ///< In the image, by section index.
    bool can_throw_ = false;
    Image image_;
};

}  // namespace

Image load_object(std::string_view object, const wasm::Module& module) {
    const auto file = take(llvm::object::ObjectFile::createELFObjectFile({object, "object"}));
    return Loader{*file, module}.load();
}

}  // namespace oribi::codegen
