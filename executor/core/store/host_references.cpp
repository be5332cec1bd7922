#include "executor/core/store/host_references.hpp"

#include "executor/core/run/run.hpp"

namespace oribi::core {
namespace {

/// Handles are numbered for the whole process, so that no store takes another's for its own.
constinit std::atomic<std::uint64_t> next_handle{0};

constexpr wasm::Field boxed_number{ValueType::i64, wasm::Shape::i64, false, wasm::elements_offset};

constexpr bool is_small_number(std::uint64_t number) { return number >> 30 == 0; }

}  // namespace

Referent HostReferences::referent(const Value& value) const noexcept {
    const Referent found = referent_of(value);
    return value.type() == ValueType::externref && found != Referent::null && !has_given_externref_ ? Referent::host
                                                                                                    : found;
}

bool HostReferences::is_handle(const Value& value) const noexcept {
    return wasm::is_traced(value.type()) && referent(value) >= Referent::struct_;
}

std::uint64_t HostReferences::handle_of(std::uint32_t object) {
    if (indexed_after_ != heap_.collections()) {
        by_object_.clear();
        for (const auto& [bits, handle] : handles_) by_object_.emplace(objects_[handle.place], bits);
        indexed_after_ = heap_.collections();
    }
    if (const auto known = by_object_.find(object); known != by_object_.end()) return known->second;

    const std::uint32_t header = heap_.word(object);
    const auto form = static_cast<wasm::Form>(header & layout::form_mask);
    const Referent referent = form == wasm::Form::struct_ ? Referent::struct_
                              : form == wasm::Form::array ? Referent::array
                                                          : Referent::exception;
    const std::uint64_t bits = detail::marked(referent, next_handle++ % (std::uint64_t{1} << detail::referent_shift));
    if (free_places_.empty()) {
        objects_.push_back(0);
        free_places_.push_back(objects_.size() - 1);
    }
    handles_.emplace(bits, Handle{free_places_.back(), header});
    objects_[free_places_.back()] = object;
    free_places_.pop_back();
    by_object_.emplace(object, bits);
    return bits;
}

Slot HostReferences::give(ValueType type, const Slot& value) {
    const auto reference = value.get<std::uint32_t>();
    if (!wasm::is_traced(type) || reference == 0) return value;
    if ((reference & layout::reference_tags) == layout::small_number_tag) return {reference >> 2, 0};
    const bool is_i31 = (reference & layout::i31_tag) != 0;
    if (!is_i31 && heap_.word(reference) == StoreTypes::box_header) return heap_.read(reference, boxed_number);
    has_given_externref_ |= type == ValueType::externref;
    if (is_i31) return make_i31(static_cast<std::int32_t>(reference >> 1)).bits();
    const std::uint64_t bits = handle_of(reference);
    ++handles_.at(bits).holds;
    return {bits, 0};
}

void HostReferences::give(std::span<const ValueType> types, Slot* values) {
    for (std::size_t i = 0; i < types.size(); ++i)
        if (wasm::is_traced(types[i])) values[i] = give(types[i], values[i]);
}

const HostReferences::Handle& HostReferences::find(const Value& reference) const {
    const auto found = handles_.find(reference.as<std::uint64_t>());
    const bool is_exception = found != handles_.end() && (found->second.header & layout::form_mask) == 0;
    if (found == handles_.end() || is_exception != (reference.type() == ValueType::exnref))
        throw std::invalid_argument{"a reference to an object is no longer held, or does not come from this store"};
    return found->second;
}

wasm::Type HostReferences::type_of(const Value& reference) const {
    const ValueType kind = reference.type();
    switch (referent(reference)) {
    case Referent::null: return {kind, wasm::Abstract::bottom};
    case Referent::host: return wasm::Type{kind}.non_null();
    case Referent::i31:
        return wasm::Type{kind, kind == ValueType::anyref ? wasm::Abstract::i31 : wasm::Abstract::top}.non_null();
    case Referent::function:
        if (const layout::FunctionRef* const function = heap_.find_function(reference.as<std::uint64_t>()))
            return heap_.types().type_of(kind, function->header);
        throw std::invalid_argument{"a function reference does not come from the store that it is passed to"};
    default: return heap_.types().type_of(kind, find(reference).header);
    }
}

void HostReferences::check(const Instance& instance, std::span<const wasm::Type> declared, const Slot* values,
                           std::string_view what) const {
    for (std::size_t i = 0; i < declared.size(); ++i)
        if (declared[i].is_reference() &&
            !heap_.types().matches(type_of({declared[i].kind(), values[i]}), instance.in_store(declared[i])))
            throw std::invalid_argument{std::string{what} + ' ' + std::to_string(i + 1) + " is not a " +
                                        describe(declared[i])};
}

bool HostReferences::take(Run& run, std::span<const ValueType> types, Slot* values) {
    // All the room is made first, so that nothing moves once a value has the guest's form.
    std::uint64_t bytes = 0;
    for (std::size_t i = 0; i < types.size(); ++i)
        if (wasm::is_traced(types[i]) && referent({types[i], values[i]}) == Referent::host &&
            !is_small_number(values[i].low))
            bytes += StoreTypes::box_bytes;
    if (bytes != 0 && !run.make_room(heap_, bytes)) return false;

    for (std::size_t i = 0; i < types.size(); ++i) {
        if (!wasm::is_traced(types[i])) continue;
        const Value value{types[i], values[i]};
        std::uint64_t& bits = values[i].low;
        if (is_handle(value)) {
            bits = objects_[find(value).place];
        } else if (referent(value) == Referent::i31) {
            bits = value.as<std::uint32_t>() | layout::i31_tag;
        } else if (!is_small_number(bits)) {
            const std::uint32_t box = heap_.allocate(StoreTypes::box_header, StoreTypes::box_bytes);
            heap_.write(box, boxed_number, value.bits());
            bits = box;
        } else if (bits != 0) {
            bits = bits << 2 | layout::small_number_tag;
        }
    }
    return true;
}

void HostReferences::hold(const Value& reference) {
    if (is_handle(reference)) ++find(reference).holds;
}

void HostReferences::release(const Value& reference) {
    if (!is_handle(reference)) return;
    const Handle& handle = find(reference);
    if (handle.holds == 1) free_places_.push_back(handle.place);
    if (--handle.holds != 0) return;
    // If the index is out of date, this may take out another object's entry, and the index is made afresh anyway.
    by_object_.erase(static_cast<std::uint32_t>(std::exchange(objects_[handle.place], 0)));
    handles_.erase(reference.as<std::uint64_t>());
}

}  // namespace oribi::core
