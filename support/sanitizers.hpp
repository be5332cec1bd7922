#pragma once

// Whether a sanitizer is in this build, and what it must be told about stacks and memory that it did not make.

#include <cstddef>
#include <span>

// The compiler is asked, since a node may bring its own flags.
#ifndef __has_feature
#define __has_feature(name) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#define ORIBI_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#endif

namespace oribi {

#if defined(ORIBI_ADDRESS_SANITIZER) || defined(__SANITIZE_THREAD__) || __has_feature(thread_sanitizer)
inline constexpr bool has_shadow_memory = true;
#else
inline constexpr bool has_shadow_memory = false;
#endif

/// For memory that is not from `malloc`, before it is used for something else.
inline void unpoison([[maybe_unused]] std::span<const std::byte> bytes) noexcept {
#ifdef ORIBI_ADDRESS_SANITIZER
    __asan_unpoison_memory_region(bytes.data(), bytes.size());
#endif
}

/// While it lives, ASan takes `stack` for the thread's own, and so can clean it when a host function throws.
class AnnouncedStack {
public:
#ifdef ORIBI_ADDRESS_SANITIZER
    explicit AnnouncedStack(std::span<const std::byte> stack) noexcept { announce(stack.data(), stack.size()); }
    ~AnnouncedStack() { announce(bottom_, size_); }

private:
    void announce(const void* bottom, std::size_t size) noexcept {
        void* fake_stack = nullptr;
        __sanitizer_start_switch_fiber(&fake_stack, bottom, size);
        __sanitizer_finish_switch_fiber(fake_stack, &bottom_, &size_);
    }

    const void* bottom_ = nullptr;
    std::size_t size_ = 0;
#else
    explicit AnnouncedStack(std::span<const std::byte> /*stack*/) noexcept {}
#endif
};

}  // namespace oribi
