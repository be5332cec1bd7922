#include "compiler/baseline/operands.hpp"

namespace oribi::baseline {

void Operands::spill(std::size_t height) {
    Value& value = values_[height];
    if (value.in == Value::In::constant) return;
    const Value place = cell(value.type, height);
    out_.move(place, value);
    held_ &= ~bit_of(value);
    value = place;
}

void Operands::resume(std::size_t height, std::span<const ValueType> types) {
    drop_to(height);
    for (const ValueType type : types) values_.push_back(cell(type, values_.size()));
    spilled_ = values_.size();
}

void Operands::spill_all() {
    while (spilled_ < values_.size()) spill(spilled_++);
}

void Operands::free_registers(std::size_t kept) {
    for (std::size_t height = spilled_; height + kept < values_.size(); ++height)
        if (bit_of(values_[height]) != 0) spill(height);
}

Value Operands::move_to_cell(std::size_t height) {
    Value& value = values_[height];
    held_ &= ~bit_of(value);
    return value = cell(value.type, height);
}

void Operands::detach(std::uint32_t local) {
    for (std::size_t height = spilled_; height < values_.size(); ++height)
        if (values_[height].local == local) spill(height);
}

Value Operands::take(ValueType type, std::uint32_t candidates) {
    const int number = std::countr_zero(candidates);
    in_use_ |= 1U << number;
    return {type, number < 16 ? Value::In::gpr : Value::In::xmm, static_cast<std::uint8_t>(number % 16)};
}

Value Operands::fresh(ValueType type) {
    // No instruction uses a whole pool, so the stack holds the rest. Its oldest value is needed last.
    const std::uint32_t pool = pool_of(type);
    for (std::size_t height = spilled_; (pool & ~(held_ | in_use_)) == 0; ++height)
        if ((bit_of(values_.at(height)) & pool) != 0) spill(height);
    return take(type, pool & ~(held_ | in_use_));
}

Value Operands::loaded(const Value& value) {
    if (value.is_register()) return value;
    const Value place = fresh(value.type);
    out_.move(place, value);
    return place;
}

Value Operands::result(ValueType type) {
    if (aim_ != nullptr) {
        detach(aim_->local);
        return *aim_;
    }
    const std::uint32_t popped = pool_of(type) & in_use_ & ~held_;
    return popped != 0 ? take(type, popped) : fresh(type);
}

Value Operands::result_from(const Value& value, const Value& other) {
    const bool aims = aim_ != nullptr && !aim_->is_at(other);
    if (!aims && bit_of(value) != 0) return value;
    const Value place = aims ? result(value.type) : fresh(value.type);
    out_.move(place, value);
    return place;
}

}  // namespace oribi::baseline
