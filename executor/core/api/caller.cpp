// What a host function can do to the run that called it.

#include "executor/core/run/run.hpp"
#include "executor/core/store/host_references.hpp"

namespace oribi {

// A trap is recorded before it is thrown. The exception only gets the host function out of the way, and a host function
// that swallows it cannot undo the trap.
void Caller::trap(TrapKind kind, std::string_view detail) const {
    core::Run::of(*this).set_trap(kind, std::nullopt, std::string{detail});
    throw core::HostTrap{};
}

void Caller::out_of_bounds(std::uint32_t address, std::uint64_t length) const {
    core::Run::of(*this).set_trap(
        TrapKind::out_of_bounds, std::max<std::uint64_t>(address, memory_->size),
        "a host function was given " + std::to_string(length) + " bytes at " + std::to_string(address));
    throw core::HostTrap{};
}

void Caller::use_fuel(std::uint64_t fuel) const {
    if (!core::Run::of(*this).pay(fuel, core::Run::Payee::host)) throw core::HostTrap{};
}

void Caller::hold(const Value& reference) const {
    if (core::HostReferences* const references = core::Run::of(*this).instance().host_references)
        references->hold(reference);
}

void Caller::release(const Value& reference) const {
    if (core::HostReferences* const references = core::Run::of(*this).instance().host_references)
        references->release(reference);
}

void Caller::exit(std::int32_t code) noexcept { core::Run::of(*this).set_exit(code); }

void Caller::fail_with_current_exception() noexcept { core::Run::of(*this).set_exception(); }

}  // namespace oribi
