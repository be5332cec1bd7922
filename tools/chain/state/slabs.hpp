#pragma once

#include "support/descriptor.hpp"

#include <cstdint>
#include <filesystem>
#include <future>
#include <memory>
#include <span>
#include <vector>

namespace oribi::chain {

/// The large regions of memory that a state is built in: huge pages, or a file that the kernel pages in and out.
class Slabs {
public:
    enum class Access : std::uint8_t { in_order, scattered };

    /// With a folder, they are in a file there. It has no name, so it goes with the process, however that ends.
    /// Failures of the file throw `std::system_error` with the folder's name.
    explicit Slabs(std::filesystem::path folder = {});

    [[nodiscard]] std::span<std::byte> add();
    /// Tells the kernel whether reading ahead in the file will pay.
    void expect(Access access) const;

    [[nodiscard]] bool in_file() const noexcept { return static_cast<bool>(file_); }
    [[nodiscard]] std::uint64_t size() const noexcept { return size_; }

private:
    struct Unmap {
        std::size_t size;
        void operator()(std::byte* start) const noexcept;
    };
    using Slab = std::unique_ptr<std::byte, Unmap>;

    [[nodiscard]] static std::span<std::byte> bytes_of(const Slab& slab) noexcept;
    [[nodiscard]] Slab extend_memory();
    [[nodiscard]] Slab extend_file() const;
    void advise(std::span<std::byte> slab) const;
    void check(int error) const;

    std::filesystem::path folder_;
    Descriptor file_;
    mutable Access access_ = Access::in_order;
    std::vector<Slab> slabs_;
    std::future<Slab> spare_;
    std::uint64_t size_ = 0;
};

}  // namespace oribi::chain
