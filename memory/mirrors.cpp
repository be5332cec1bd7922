#include "memory/mirrors.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

namespace oribi::memory {
namespace {

/// A mirror that was unused for this many actions may be replaced. If that happened sooner, an action that passes
/// through more sizes than there are mirrors would remap all of them each time it ran.
constexpr std::uint64_t stale_after = 1024;

constinit std::atomic<std::size_t> mirrors_in_process{0};

/// Returns how many mirrors the process may have. Under a limit on address space it is fewer, so that mirrors leave
/// room for the rest of the program.
std::size_t budget() {
    static const std::size_t mirrors = [] {
        rlimit limit{};
        const bool limited = ::getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
        return limited ? std::min<std::size_t>(Mirrors::process_budget, limit.rlim_cur >> 35) : Mirrors::process_budget;
    }();
    return mirrors;
}

/// A share of the process's budget.
struct Share {
    Share() = default;
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share() { --mirrors_in_process; }

    const bool granted = ++mirrors_in_process <= budget();
};

}  // namespace

struct Mirrors::File {
    File() {
        if (descriptor < 0) throw_exhausted("create a linear memory");
    }
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File() { ::close(descriptor); }

    void extend(std::uint64_t bytes) {
        if (bytes <= size) return;
        if (::ftruncate(descriptor, static_cast<off_t>(bytes)) != 0) throw_exhausted("extend a linear memory");
        size = bytes;
    }

    const int descriptor = ::memfd_create("oribi-memory", MFD_CLOEXEC);
    std::uint64_t size = 0;
};

struct Mirrors::Mirror {
    Share share;
    std::optional<Window> window;
    std::uint32_t pages = 0;
};

Mirrors::Mirrors(std::uint32_t max_mirrored_pages)
    : file_{std::make_unique<File>()}, by_pages_(max_mirrored_pages + 1) {}

Mirrors::~Mirrors() = default;

bool Mirrors::plentiful() { return budget() == process_budget && mirrors_in_process < process_budget / 4; }

void Mirrors::evict_if_stale() {
    const auto oldest =
        std::ranges::min_element(mirrors_, {}, [&](const auto& mirror) { return by_pages_[mirror->pages].last_used; });
    if (oldest == mirrors_.end() || clock_ - by_pages_[(*oldest)->pages].last_used < stale_after) return;
    by_pages_[(*oldest)->pages] = {};
    mirrors_.erase(oldest);
}

std::byte* Mirrors::map(std::uint32_t pages) {
    const std::uint64_t bytes = pages * page_size;
    file_->extend(bytes);
    if (pages < by_pages_.size()) {
        if (mirrors_.size() == max_mirrors || mirrors_in_process >= budget()) evict_if_stale();
        if (auto mirror = std::make_unique<Mirror>(); mirror->share.granted && mirrors_.size() < max_mirrors) {
            try {
                mirror->window.emplace().show(file_->descriptor, bytes, true);
            } catch (const ResourceError&) {
                mirror->window.reset();  // The shared window does the same job, more slowly.
            }
            if (mirror->window) {
                mirror->pages = pages;
                by_pages_[pages] = {mirrors_.emplace_back(std::move(mirror))->window->base(), clock_};
                return by_pages_[pages].base;
            }
        }
    }
    if (!shared_shows_file_) {
        shared_.show(file_->descriptor, std::uint64_t{1} << 32, false);
        shared_shows_file_ = true;
    }
    shared_.resize(bytes);
    return shared_.base();
}

void Mirrors::discard(std::uint64_t bytes) const {
    if (::fallocate(file_->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(bytes)) != 0)
        throw_exhausted("clear a linear memory");
}

}  // namespace oribi::memory
