#include "memory/mapping.hpp"

#include "memory/layout.hpp"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <string>
#include <system_error>

namespace oribi::memory {
namespace {

int protection(Mapping::Access access) {
    if (access == Mapping::Access::none) return PROT_NONE;
    return PROT_READ | (access == Mapping::Access::read_write ? PROT_WRITE : PROT_EXEC);
}

std::string mebibytes(std::uint64_t bytes) { return std::to_string((bytes + (1 << 20) - 1) >> 20) + " MiB"; }

}  // namespace

void throw_exhausted(std::string_view doing) {
    const int error = errno;
    std::string message = "cannot " + std::string{doing} + ": " + std::generic_category().message(error);
    if (rlimit limit{}; error == ENOMEM && ::getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        message += "; `ulimit -v` allows " + mebibytes(limit.rlim_cur) + ", and each memory in use needs " +
                   mebibytes(layout::window_bytes) + " of address space on top of the program's own";
    throw ResourceError{message};
}

Mapping::Mapping(std::size_t size, Access access, std::string_view purpose) {
    void* base = ::mmap(nullptr, size, protection(access), MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (base == MAP_FAILED) throw_exhausted("reserve " + mebibytes(size) + " for " + std::string{purpose});
    bytes_ = {static_cast<std::byte*>(base), size};
}

Mapping::~Mapping() {
    // This fails only if splitting a merged mapping would pass the kernel's limit, and the only harm then is leaked
    // address space.
    if (!bytes_.empty()) (void)::munmap(bytes_.data(), bytes_.size());
}

void Mapping::protect(std::size_t offset, std::size_t length, Access access) const {
    if (::mprotect(data() + offset, length, protection(access)) != 0) throw_exhausted("change the access to pages");
}

void Mapping::discard(std::size_t offset, std::size_t length) const {
    if (::madvise(data() + offset, length, MADV_DONTNEED) != 0) throw_exhausted("give pages back");
}

void Mapping::prefer_huge_pages(std::size_t offset, std::size_t length) const noexcept {
    // This fails where the kernel has no huge pages, and the small ones then serve.
    (void)::madvise(data() + offset, length, MADV_HUGEPAGE);
}

void Mapping::show(std::size_t offset, std::size_t length, Access access, int file) const {
    if (length > 0 &&
        ::mmap(data() + offset, length, protection(access), MAP_SHARED | MAP_FIXED, file, 0) == MAP_FAILED)
        throw_exhausted("map linear memory");
}

Window::Window(bool is_64)
    : mapping_{guard_below + layout::window_bytes_of(is_64), Mapping::Access::none, "a linear memory"} {}

void Window::resize(std::uint64_t bytes) {
    if (bytes == accessible_) return;
    const auto [low, high] = std::minmax(bytes, accessible_);
    mapping_.protect(guard_below + low, high - low,
                     bytes > accessible_ ? Mapping::Access::read_write : Mapping::Access::none);
    accessible_ = bytes;
}

void Window::show(int file, std::uint64_t bytes, bool accessible) {
    mapping_.show(guard_below, bytes, accessible ? Mapping::Access::read_write : Mapping::Access::none, file);
    accessible_ = accessible ? bytes : 0;
}

void Stack::replace(std::size_t bytes) {
    // The size is a power of two, so that a series of slightly larger requests does not remap each time.
    const std::size_t size = std::bit_ceil(bytes);
    Mapping larger{guard_bytes_ + size, Mapping::Access::none, "a guest stack"};
    larger.protect(guard_bytes_, size, Mapping::Access::read_write);
    mapping_ = std::move(larger);
}

}  // namespace oribi::memory
