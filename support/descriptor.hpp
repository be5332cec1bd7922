#pragma once

#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace oribi {

/// Passes on the result of a system call, or throws its error.
template <class Result>
Result check_call(Result result) {
    if (result < 0) throw std::system_error{errno, std::generic_category()};
    return result;
}

class Descriptor {
public:
    explicit Descriptor(int number = -1) noexcept : number_{number} {}
    Descriptor(Descriptor&& other) noexcept : number_{other.release()} {}
    Descriptor& operator=(Descriptor other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Descriptor() {
        if (number_ >= 0) ::close(number_);
    }

    explicit operator bool() const noexcept { return number_ >= 0; }
    [[nodiscard]] int get() const noexcept { return number_; }
    int release() noexcept { return std::exchange(number_, -1); }

private:
    int number_;
};

}  // namespace oribi
