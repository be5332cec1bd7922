#include "memory/gs.hpp"

#include "memory/mapping.hpp"

#include <asm/hwcap2.h>
#include <asm/prctl.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace oribi::memory {
namespace {

/// The call worked when `Gs` chose it, so a failure is unexpected. It aborts, because going on with the wrong base
/// would hand the guest the host's memory.
void arch_prctl_or_abort(int operation, const void* argument) noexcept {
    if (::syscall(SYS_arch_prctl, operation, argument) == 0) return;
    std::perror("oribi: arch_prctl stopped working");
    std::abort();
}

}  // namespace

const Gs& Gs::get() {
    static const Gs gs;
    return gs;
}

Gs::Gs() {
    if (std::getenv("ORIBI_DISABLE_FSGSBASE") != nullptr) {
        reason_ = "ORIBI_DISABLE_FSGSBASE is set";
    } else if (std::getenv("SPRING_DISABLE_FSGSBASE") != nullptr) {
        reason_ = "SPRING_DISABLE_FSGSBASE is set";
    } else if ((::getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE) == 0) {
        reason_ = "the kernel or the processor does not offer wrgsbase";
    } else {
        fsgsbase_ = true;
        reason_ = "the kernel allows wrgsbase";
        if (works()) return;
        fsgsbase_ = false;
        reason_ = "wrgsbase is offered but has no effect";
    }
    const void* base = nullptr;
    if (::syscall(SYS_arch_prctl, ARCH_GET_GS, &base) != 0 || ::syscall(SYS_arch_prctl, ARCH_SET_GS, base) != 0)
        throw_exhausted("set the GS base");
    if (!works()) throw ResourceError{"cannot set the GS base: arch_prctl has no effect"};
}

bool Gs::works() const noexcept {
    const void* const before = base();
    const void* const self = static_cast<const void*>(&self);
    set_base(static_cast<const void*>(&self));
    const void* seen = nullptr;
    if (base() == self) asm volatile("movq %%gs:0, %0" : "=r"(seen) : : "memory");
    set_base(before);
    return seen == self;
}

const void* Gs::base_from_kernel() noexcept {
    const void* base = nullptr;
    arch_prctl_or_abort(ARCH_GET_GS, static_cast<const void*>(&base));
    return base;
}

void Gs::set_base_in_kernel(const void* base) noexcept { arch_prctl_or_abort(ARCH_SET_GS, base); }

}  // namespace oribi::memory
