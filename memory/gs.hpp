#pragma once

#include <cstdint>
#include <string_view>

namespace oribi::memory {

/// Reads and writes the calling thread's GS base, in the best way that works here.
class Gs {
public:
    /// Chooses on first use, and throws `ResourceError` if no way works.
    [[nodiscard]] static const Gs& get();

    [[nodiscard]] bool uses_fsgsbase() const noexcept { return fsgsbase_; }
    [[nodiscard]] std::string_view reason() const noexcept { return reason_; }

    [[nodiscard]] const void* base() const noexcept {
        if (!fsgsbase_) return base_from_kernel();
        const void* base = nullptr;
        asm volatile("rdgsbase %0" : "=r"(base));
        return base;
    }

    void set_base(const void* base) const noexcept {
        if (fsgsbase_)
            asm volatile("wrgsbase %0" : : "r"(base) : "memory");
        else
            set_base_in_kernel(base);
    }

private:
    Gs();

    [[nodiscard]] bool works() const noexcept;
    [[nodiscard]] static const void* base_from_kernel() noexcept;
    static void set_base_in_kernel(const void* base) noexcept;

    bool fsgsbase_ = false;
    std::string_view reason_;
};

}  // namespace oribi::memory
