#pragma once

#include <oribi/wasi/wasi.hpp>
#include "compiler/wasm/bulk_fuel.hpp"
#include "executor/wasi/cookies.hpp"
#include "executor/wasi/rights.hpp"
#include "support/descriptor.hpp"

#include <poll.h>
#include <sys/stat.h>

#include <chrono>

// What the functions share. Each is named as in WASI, takes a `Call` and then its arguments, and throws `Failure`.
namespace oribi::wasi {

using Address = std::uint32_t;
using Fd = std::uint32_t;

/// Which module the guest imports a function from. They differ in `whence`, `filestat` and `subscription`.
enum class Version : std::uint8_t { unstable, preview1 };

/// An `errno` of the host, or `not_capable`.
struct Failure {
    int error;
};

/// The guest asked for something that it was not granted.
inline constexpr int not_capable = -1;

/// WASI's number for a `Failure::error`.
[[nodiscard]] std::uint16_t translate(int error) noexcept;

inline void require(bool condition, int error) {
    if (!condition) throw Failure{error};
}

template <class Result>
Result checked(Result result) {
    if (result < 0) throw Failure{errno};
    return result;
}

enum class FileType : std::uint8_t {
    unknown,
    block_device,
    character_device,
    directory,
    regular,
    datagram_socket,
    stream_socket,
    link
};

[[nodiscard]] FileType file_type(mode_t mode) noexcept;

namespace flag {
inline constexpr std::uint16_t append = 1, dsync = 2, nonblock = 4, rsync = 8, sync = 16;
}

struct File {
    Descriptor host{-1};
    FileType type = FileType::unknown;
    /// As reported. Programs use more than they ask for when they open a file, so of these only reading and writing are
    /// enforced.
    Rights rights;
    /// Enforced: what `fd_fdstat_set_rights` has left, here or on a directory that this was opened through.
    Rights limit;
    std::uint16_t flags = 0;
    bool granted = false;  ///< It is in a granted directory. The others are the streams, which stay the host's.
    std::optional<std::string> preopened_as;
    std::optional<Cookies> cookies;  ///< Once it has been listed.
};

struct ProcessState {
    ProcessOptions options;
    std::vector<File> files;  ///< By number. A closed one has no descriptor.
};

class Call {
public:
    Call(Caller& caller, Version version);

    /// Fails if the guest has given up one of the rights that are `needed`.
    [[nodiscard]] File& file(Fd fd, std::uint64_t needed = 0) const;
    /// The host's descriptor of a file that is in a granted directory.
    [[nodiscard]] int granted(Fd fd, std::uint64_t needed) const;

    template <class T>
    [[nodiscard]] T load(Address array, std::uint32_t index = 0) const {
        T value;
        std::memcpy(&value, caller.read(array, (index + std::uint64_t{1}) * sizeof(T)).last(sizeof(T)).data(),
                    sizeof(T));
        return value;
    }

    template <class T>
    void store(Address array, const T& value, std::uint32_t index = 0) const {
        static_assert(std::has_unique_object_representations_v<T>, "padding would show the host's stack to the guest");
        std::memcpy(caller.write(array, (index + std::uint64_t{1}) * sizeof(T)).last(sizeof(T)).data(), &value,
                    sizeof(T));
    }

    /// Until a file is ready or the time has passed. Leaves the host function if the run is being stopped.
    void wait(std::span<pollfd> files, std::chrono::nanoseconds time = std::chrono::nanoseconds::max()) const;

    /// Uses the fuel for a buffer that is to be filled or written out.
    void pay_for(Bytes buffer) const { caller.use_fuel(buffer.size() / wasm::bytes_for_one_fuel); }

    Caller& caller;
    ProcessState& process;
    Version version;
};

[[nodiscard]] constexpr std::uint64_t nanoseconds(const timespec& time) {
    return static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec;
}

[[nodiscard]] constexpr timespec to_timespec(std::uint64_t time) {
    return {static_cast<time_t>(time / 1'000'000'000), static_cast<long>(time % 1'000'000'000)};
}

// These two also take a descriptor that was opened with O_PATH.
void store_status(const Call& call, int descriptor, Address out);
void set_times(int descriptor, std::uint64_t accessed, std::uint64_t modified, std::uint32_t which);

template <auto function, Version version>
struct Binding;

template <class... Params, void (*function)(const Call&, Params...), Version version>
struct Binding<function, version> {
    static std::uint32_t call(Caller& caller, Params... arguments) try {
        function(Call{caller, version}, arguments...);
        return 0;
    } catch (const Failure& failure) {
        return translate(failure.error);
    }
};

/// The price of every function, since most make a system call.
inline constexpr std::uint32_t call_fuel = 1000;

template <auto function, Version version>
void define_in(Imports& imports, std::string_view name) {
    const std::string_view module = version == Version::unstable ? unstable_module_name : module_name;
    imports.define(module, name, host_function<Binding<function, version>::call>())
        .set_price(module, name, {call_fuel});
}

template <auto function>
void define(Imports& imports, std::string_view name) {
    define_in<function, Version::unstable>(imports, name);
    define_in<function, Version::preview1>(imports, name);
}

void define_descriptor_functions(Imports& imports);
void define_listing_functions(Imports& imports);
void define_path_functions(Imports& imports);
void define_system_functions(Imports& imports);

}  // namespace oribi::wasi
