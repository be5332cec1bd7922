#pragma once

#include "executor/core/store/heap.hpp"

namespace oribi::core {

class Run;

/// A tag is identified by its address, so two instances of one module have different tags.
struct Tag {
    const wasm::Module* module;
    std::uint32_t index;
    std::uint32_t type;        ///< The number of its type in the store.
    std::uint32_t number = 0;  ///< What stands for it in the heap.

    [[nodiscard]] const std::vector<ValueType>& payload() const { return module->payload_of(index); }
};

/// An exception on its way to a handler. It becomes an object in the heap only if one asks for its reference.
struct Exception {
    /// Reads the object that an `exnref` refers to.
    void load(const Heap& heap, std::uint32_t object);
    /// Makes its object. Returns false if that has stopped the run.
    [[nodiscard]] bool save(Run& run, Heap& heap);

    const Tag* tag = nullptr;
    std::vector<Slot> payload;
    std::uint32_t reference = 0;  ///< Its object, if it has one.
};

}  // namespace oribi::core
