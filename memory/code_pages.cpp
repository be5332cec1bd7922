#include "memory/code_pages.hpp"

#include "support/descriptor.hpp"

#include <sys/mman.h>

#include <algorithm>

namespace oribi::memory {

CodePages::CodePages(std::size_t size)
    : writable_{whole_host_pages(size), Mapping::Access::none, "baseline code"},
      executable_{writable_.size(), Mapping::Access::none, "baseline code"} {
    const Descriptor file{::memfd_create("oribi-code", MFD_CLOEXEC)};
    if (!file || ::ftruncate(file.get(), static_cast<off_t>(writable_.size())) != 0)
        throw_exhausted("make room for baseline code");
    writable_.show(0, writable_.size(), Mapping::Access::read_write, file.get());
    executable_.show(0, executable_.size(), Mapping::Access::read_execute, file.get());
}

const std::byte* CodePages::append(std::span<const std::byte> code) noexcept {
    constexpr std::size_t alignment = 16;
    if (code.size() > writable_.size() - used_) return nullptr;
    std::ranges::copy(code, writable_.data() + used_);
    return executable_.data() + std::exchange(used_, (used_ + code.size() + alignment - 1) / alignment * alignment);
}

}  // namespace oribi::memory
