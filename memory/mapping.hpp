#pragma once

#include <oribi/memory_view.hpp>

#include <span>
#include <string_view>
#include <utility>

namespace oribi::memory {

inline constexpr std::size_t host_page_size = 4096;

[[nodiscard]] constexpr std::size_t whole_host_pages(std::size_t bytes) {
    return (bytes + host_page_size - 1) / host_page_size * host_page_size;
}

/// Throws `ResourceError` for `errno`.
[[noreturn]] void throw_exhausted(std::string_view doing);

/// Address space, and whatever is mapped into it. Offsets and lengths are in whole host pages.
class Mapping {
public:
    enum class Access : std::uint8_t { none, read_write, read_execute };

    Mapping() = default;
    /// Maps zeroed pages that take no memory until they are touched. An error message names the `purpose`.
    Mapping(std::size_t size, Access access, std::string_view purpose);
    Mapping(Mapping&& other) noexcept : bytes_{std::exchange(other.bytes_, {})} {}
    Mapping& operator=(Mapping&& other) noexcept {
        std::swap(bytes_, other.bytes_);
        return *this;
    }
    ~Mapping();

    [[nodiscard]] std::byte* data() const noexcept { return bytes_.data(); }
    [[nodiscard]] std::size_t size() const noexcept { return bytes_.size(); }

    void protect(std::size_t offset, std::size_t length, Access access) const;
    /// Gives the memory of these pages back to the system. They are zero afterwards.
    void discard(std::size_t offset, std::size_t length) const;
    void prefer_huge_pages(std::size_t offset, std::size_t length) const noexcept;
    /// Shows the start of a file at `offset`, shared with its other mappings.
    void show(std::size_t offset, std::size_t length, Access access, int file) const;

private:
    std::span<std::byte> bytes_;
};

/// Address space for one view of a linear memory. All of it is a guard until pages are made accessible at `base`.
class Window {
public:
    Window() : Window{false} {}
    explicit Window(bool is_64);

    [[nodiscard]] std::byte* base() const noexcept { return mapping_.data() + guard_below; }
    /// Makes exactly the first `bytes` accessible.
    void resize(std::uint64_t bytes);
    /// Backs the first `bytes` with a file.
    void show(int file, std::uint64_t bytes, bool accessible);

private:
    /// Generated code never forms a negative address. This guard catches one that a bug in a compiler might produce.
    static constexpr std::size_t guard_below = 2 << 20;

    Mapping mapping_;
    std::uint64_t accessible_ = 0;
};

/// A stack for guest code and the host functions that it calls, with a guard below it.
class Stack {
public:
    explicit Stack(std::size_t guard_bytes) noexcept : guard_bytes_{guard_bytes} {}

    /// Makes the stack at least this large. Its contents are lost.
    void reserve(std::size_t bytes) {
        if (bytes + guard_bytes_ > mapping_.size()) [[unlikely]]
            replace(bytes);
    }
    /// Gives the stack's memory back to the system. Its contents are lost.
    void discard() const { mapping_.discard(guard_bytes_, bytes().size()); }

    [[nodiscard]] std::span<std::byte> bytes() const noexcept {
        return {mapping_.data() + guard_bytes_, mapping_.size() - guard_bytes_};
    }
    [[nodiscard]] std::byte* top() const noexcept { return mapping_.data() + mapping_.size(); }
    [[nodiscard]] bool is_in_guard(const void* address) const noexcept {
        return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(mapping_.data()) <
               guard_bytes_;
    }

private:
    void replace(std::size_t bytes);

    std::size_t guard_bytes_;
    Mapping mapping_;
};

}  // namespace oribi::memory
