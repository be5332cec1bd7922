#include "memory/code_pages.hpp"

#include "support/descriptor.hpp"

#include <sys/mman.h>
#include <unistd.h>

namespace oribi::memory {

/// One file, mapped once for writing and once for executing. No part of it is given out twice, and it is unmapped when
/// its last user is destroyed.
struct CodeSpace::Region {
    static constexpr std::size_t shared_size = 8 << 20;

    explicit Region(std::size_t size)
        : writable{size, Mapping::Access::none, "baseline code"},
          executable{size, Mapping::Access::none, "baseline code"} {
        const Descriptor file{::memfd_create("oribi-code", MFD_CLOEXEC)};
        if (!file || ::ftruncate(file.get(), static_cast<off_t>(size)) != 0)
            throw_exhausted("make room for baseline code");
        writable.show(0, size, Mapping::Access::read_write, file.get());
        executable.show(0, size, Mapping::Access::read_execute, file.get());
    }

    Mapping writable;
    Mapping executable;
    std::size_t taken = 0;
    pid_t owner = ::getpid();
};

CodePages::CodePages(CodeSpace& space, std::size_t size) {
    using Region = CodeSpace::Region;
    size = whole_host_pages(size);
    const std::lock_guard lock{space.mutex_};
    if (size > Region::shared_size / 4) {
        region_ = std::make_shared<Region>(size);
    } else if (region_ = space.open_.lock(); !region_ || size > Region::shared_size - region_->taken) {
        space.open_ = region_ = std::make_shared<Region>(Region::shared_size);
    }
    const std::size_t offset = std::exchange(region_->taken, region_->taken + size);
    writable_ = {region_->writable.data() + offset, size};
    executable_ = region_->executable.data() + offset;
}

CodePages::~CodePages() {
    // A forked child that exits shares the file, and must leave its parent's code alone. After a failure the pages
    // only stay allocated until the region is unmapped.
    if (region_->owner == ::getpid()) (void)::madvise(writable_.data(), writable_.size(), MADV_REMOVE);
}

std::optional<CodePages::Room> CodePages::take(std::size_t size) noexcept {
    constexpr std::size_t alignment = 16;
    if (size > writable_.size() - used_) return std::nullopt;
    const std::size_t start = std::exchange(used_, (used_ + size + alignment - 1) / alignment * alignment);
    return Room{writable_.data() + start, executable_ + start};
}

}  // namespace oribi::memory
