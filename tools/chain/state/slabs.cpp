#include "tools/chain/state/slabs.hpp"

#include "memory/mapping.hpp"
#include "support/sanitizers.hpp"
#include "tools/chain/state/huge_pages.hpp"

#include <fcntl.h>

#include <algorithm>
#include <bit>

namespace oribi::chain {
namespace {

constexpr std::size_t slab_size = 16 * huge_page_size;

}  // namespace

Slabs::Slabs(std::filesystem::path folder) : folder_{std::move(folder)} {
    if (folder_.empty()) return;
    std::error_code error;
    create_directories(folder_, error);
    check(error.value());
    std::string name = folder_ / "state-XXXXXX";
    file_ = Descriptor{::mkostemp(name.data(), O_CLOEXEC)};
    check(file_ && ::unlink(name.c_str()) == 0 ? 0 : errno);
}

void Slabs::Unmap::operator()(std::byte* start) const noexcept {
    unpoison({start, size});
    ::munmap(start, size);
}

std::span<std::byte> Slabs::bytes_of(const Slab& slab) noexcept { return {slab.get(), slab.get_deleter().size}; }

std::span<std::byte> Slabs::add() {
    const std::span<std::byte> slab = bytes_of(slabs_.emplace_back(file_ ? extend_file() : extend_memory()));
    size_ += slab.size();
    advise(slab);
    return slab;
}

Slabs::Slab Slabs::extend_memory() {
    const auto fresh = [] { return Slab{HugePages<std::byte>{}.allocate(slab_size), Unmap{slab_size}}; };
    Slab slab = spare_.valid() ? spare_.get() : fresh();
    // The kernel clears a page when it is first written, which would be a third of a load. So once a state has outgrown
    // one slab, another thread has that done to the next.
    if (!slabs_.empty())
        spare_ = std::async([fresh] {
            Slab next = fresh();
            for (std::size_t offset = 0; offset < slab_size; offset += memory::host_page_size)
                next.get()[offset] = std::byte{};
            return next;
        });
    return slab;
}

Slabs::Slab Slabs::extend_file() const {
    // Each is a mapping, of which a process has only so many.
    const std::size_t size = std::max(std::bit_floor(size_ / 64), slab_size);
    const auto end = static_cast<off_t>(size_);
    // A full disk would otherwise show as a SIGBUS, at some later store.
    int error = 0;
    do error = ::posix_fallocate(file_.get(), end, static_cast<off_t>(size));
    while (error == EINTR);
    check(error);
    void* const slab = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), end);
    check(slab == MAP_FAILED ? errno : 0);
    return Slab{static_cast<std::byte*>(slab), Unmap{size}};
}

void Slabs::expect(Access access) const {
    if (!file_ || std::exchange(access_, access) == access) return;
    for (const Slab& slab : slabs_) advise(bytes_of(slab));
}

void Slabs::advise(std::span<std::byte> slab) const {
    if (!file_) return;
    check(::madvise(slab.data(), slab.size(), access_ == Access::scattered ? MADV_RANDOM : MADV_NORMAL) == 0 ? 0
                                                                                                             : errno);
}

void Slabs::check(int error) const {
    if (error != 0) throw std::system_error{error, std::generic_category(), folder_.string()};
}

}  // namespace oribi::chain
