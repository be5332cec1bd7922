#pragma once

#include "compiler/wasm/type_section.hpp"
#include "memory/heap_layout.hpp"

#include <memory>

namespace oribi::core {

/// A defined type as a whole store knows it, with what the collector needs to know of its objects. Those of a function
/// type are the exceptions of the tags that have it.
struct StoreType : wasm::Lineage {
    std::uint32_t bytes = wasm::granule_bytes;  ///< All of a struct, or what comes before an array's elements.
    std::uint32_t element_bytes = 0;            ///< 0 unless it is an array.
    bool has_traced_elements = false;
    std::vector<std::uint32_t> traced_offsets;

    void set_fields(std::span<const wasm::Field> fields, std::uint32_t size);
};

/// Numbers the types of a store, so that equal ones of different modules have one number.
class StoreTypes {
public:
    /// The first type is that of a *box*, an object that holds a number of the host's as if it were an array's element.
    static constexpr std::uint32_t box_header = 0, box_bytes = wasm::elements_offset + sizeof(std::uint64_t);

    StoreTypes() { types_.emplace_back().bytes = box_bytes; }

    /// Returns the number of each of the module's types. Throws `ResourceError`.
    [[nodiscard]] std::vector<std::uint32_t> add(const std::shared_ptr<const wasm::Module>& module);

    [[nodiscard]] std::uint32_t size() const noexcept { return static_cast<std::uint32_t>(types_.size()); }
    [[nodiscard]] const StoreType& operator[](std::uint32_t number) const noexcept { return types_[number]; }
    [[nodiscard]] StoreType& operator[](std::uint32_t number) noexcept { return types_[number]; }

    [[nodiscard]] std::uint32_t header_of(std::uint32_t number) const noexcept {
        return number << layout::header_shift | static_cast<std::uint32_t>(types_[number].form);
    }
    /// It is safe for any bits, as whatever reads the heap must be.
    [[nodiscard]] std::uint32_t number_of(std::uint32_t header) const noexcept {
        const std::uint32_t number = header >> layout::header_shift;
        return number < types_.size() ? number : 0;
    }

    /// The type of a reference of some kind that is not null, and whose function or object has this header.
    [[nodiscard]] wasm::Type type_of(ValueType kind, std::uint32_t header) const noexcept;
    [[nodiscard]] bool matches(wasm::Type found, wasm::Type wanted) const {
        return wasm::matches(found, wanted, types_);
    }

private:
    std::vector<std::uint32_t> number(const wasm::Module& module, bool finds_equal_groups);

    std::vector<StoreType> types_;
    std::map<wasm::GroupKey, std::uint32_t> groups_;  ///< The number of each one's first type.
    /// Most stores have one module, so its groups get their keys only when a second comes.
    std::shared_ptr<const wasm::Module> first_;
    std::vector<std::uint32_t> numbers_of_first_;
};

}  // namespace oribi::core
