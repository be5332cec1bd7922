#pragma once

#include <oribi/value.hpp>
#include "executor/core/store/heap.hpp"

#include <unordered_map>

namespace oribi::core {

class Run;
struct Instance;

/// Translates references between the guest and the host. Objects move, so the host has *handles* for them. The guest's
/// references have 32 bits, so a larger number of the host's is put in a box.
class HostReferences {
public:
    explicit HostReferences(Heap& heap) : heap_{heap} { heap.add_roots(objects_); }

    /// Returns the host's form of one of the guest's values. If that is a handle, the host holds it once more.
    [[nodiscard]] Slot give(ValueType type, const Slot& value);
    void give(std::span<const ValueType> types, Slot* values);

    /// Throws `std::invalid_argument` for a reference of the host's that is not this store's, or not of the type that
    /// `instance` declares. `what` is how the message names the value, with its position after it.
    void check(const Instance& instance, std::span<const wasm::Type> declared, const Slot* values,
               std::string_view what) const;
    /// Gives checked values the guest's form. Returns false if that has stopped the run.
    [[nodiscard]] bool take(Run& run, std::span<const ValueType> types, Slot* values);

    // These are as in `Store`.
    void hold(const Value& reference);
    void release(const Value& reference);

    /// Whether a value in the host's form stands for an object.
    [[nodiscard]] bool is_handle(const Value& value) const noexcept;

private:
    struct Handle {
        std::size_t place;  ///< In `objects_`.
        std::uint32_t header;
        mutable std::uint64_t holds = 0;
    };

    [[nodiscard]] Referent referent(const Value& value) const noexcept;
    [[nodiscard]] std::uint64_t handle_of(std::uint32_t object);
    [[nodiscard]] const Handle& find(const Value& reference) const;
    [[nodiscard]] wasm::Type type_of(const Value& reference) const;

    Heap& heap_;
    std::unordered_map<std::uint64_t, Handle> handles_;
    std::vector<std::uint64_t> objects_;  ///< The roots. A place that is free holds null.
    std::vector<std::size_t> free_places_;
    /// An object has one handle at a time. This finds it, and is made afresh once objects have moved.
    std::unordered_map<std::uint32_t, std::uint64_t> by_object_;
    std::uint64_t indexed_after_ = 0;  ///< How many collections there had been then.
    /// Until the guest has given the host an object or an `i31` as an `externref`, every such value is the host's own.
    bool has_given_externref_ = false;
};

}  // namespace oribi::core
