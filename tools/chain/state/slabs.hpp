#pragma once

#include "support/descriptor.hpp"

#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

namespace oribi::chain {

/// The large stretches of memory that a state is built in: huge pages, or a file that the kernel pages in and out.
class Slabs {
public:
    enum class Access : std::uint8_t { in_order, scattered };

    /// With a folder, they are in a file there. It has no name, so it goes with the process, however that ends.
    /// Failures of the file throw `std::system_error` with the folder's name.
    explicit Slabs(std::filesystem::path folder = {});
    Slabs(const Slabs&) = delete;
    Slabs& operator=(const Slabs&) = delete;
    ~Slabs();

    [[nodiscard]] std::span<std::byte> add();
    /// Tells the kernel whether reading ahead in the file will pay.
    void expect(Access access) const;

    [[nodiscard]] bool in_file() const noexcept { return static_cast<bool>(file_); }
    [[nodiscard]] std::uint64_t size() const noexcept { return size_; }

private:
    [[nodiscard]] std::span<std::byte> extend_file() const;
    void advise(std::span<std::byte> slab) const;
    void check(int error) const;

    std::filesystem::path folder_;
    Descriptor file_;
    mutable Access access_ = Access::in_order;
    std::vector<std::span<std::byte>> slabs_;
    std::uint64_t size_ = 0;
};

}  // namespace oribi::chain
