#pragma once

// The type checks that let one instance import from another.

#include "executor/core/store/instance.hpp"

#include <map>

namespace oribi::core {

/// Numbers the function types of a store, so that equal ones of different modules have one number.
class TypeNumbers {
public:
    /// Fills `Instance::type_numbers`, unless that is done.
    void assign(Instance& instance);

private:
    std::map<wasm::Signature, std::uint32_t> numbers_;
};

/// Whether what `owner` exports has the type that `importer` wants.
[[nodiscard]] bool satisfies(const Instance& owner, const wasm::Export& offered, const Instance& importer,
                             const wasm::Import& wanted);

}  // namespace oribi::core
