#include "executor/core/store/linking.hpp"

namespace oribi::core {
namespace {

bool is_within(std::uint64_t size, std::optional<std::uint64_t> maximum, const wasm::Size& wanted) {
    return size >= wanted.initial && (!wanted.maximum || (maximum && *maximum <= *wanted.maximum));
}

}  // namespace

bool satisfies(const Instance& owner, const wasm::Export& offered, const Instance& importer,
               const wasm::Import& wanted) {
    if (offered.kind != wanted.kind) return false;
    const wasm::Module &theirs = owner.wasm(), &ours = importer.wasm();
    switch (wanted.kind) {
    case ExternKind::function:
        return importer.has_type(owner.shared->functions[offered.index], ours.functions[wanted.index].type);
    case ExternKind::tag:
        return owner.type_number(theirs.tags[offered.index]) == importer.type_number(ours.tags[wanted.index]);
    case ExternKind::table: {
        const Table& table = owner.table(offered.index);
        const wasm::Table &given = theirs.tables[offered.index], &asked = ours.tables[wanted.index];
        return owner.in_store(given.type) == importer.in_store(asked.type) &&
               given.size.address == asked.size.address && is_within(table.size, table.maximum, asked.size);
    }
    case ExternKind::memory: {
        const Memory& memory = owner.memories[offered.index];
        const wasm::Size& asked = ours.memories[wanted.index];
        return theirs.memories[offered.index].address == asked.address &&
               theirs.memories[offered.index].is_shared == asked.is_shared &&
               is_within(memory.linear->pages(), memory.maximum, asked);
    }
    case ExternKind::global: {
        const wasm::Global &given = theirs.globals[offered.index], &asked = ours.globals[wanted.index];
        const wasm::Type found = owner.in_store(given.type), expected = importer.in_store(asked.type);
        return given.is_mutable == asked.is_mutable &&
               (asked.is_mutable ? found == expected : owner.heap->types().matches(found, expected));
    }
    }
    return false;
}

}  // namespace oribi::core
