#pragma once

// What the files of the C API share. That API is written on the public C++ one.

#include <oribi/oribi.h>
#include <oribi/oribi.hpp>

#include <bit>

struct oribi_config : oribi::EngineOptions {};
struct oribi_engine : oribi::Engine {};
struct oribi_imports : oribi::Imports {};
struct oribi_module : oribi::Module {};
struct oribi_function : oribi::Function {};
struct oribi_executor : oribi::Executor {};
struct oribi_store : oribi::Store {};
struct oribi_instance : oribi::Instance {};

namespace oribi::c_api {

/// Sets the message of `oribi_last_error`, and returns `status`.
oribi_status fail(oribi_status status, std::string_view message) noexcept;

template <class Body>
oribi_status guarded(Body body) noexcept try {
    body();
    return ORIBI_OK;
} catch (const ModuleError& error) {
    return fail(ORIBI_BAD_MODULE, error.what());
} catch (const std::invalid_argument& error) {
    return fail(ORIBI_INVALID_ARGUMENT, error.what());
} catch (const ResourceError& error) {
    return fail(ORIBI_EXHAUSTED, error.what());
} catch (const std::bad_alloc&) {
    return fail(ORIBI_EXHAUSTED, "out of memory");
} catch (const std::exception& error) {
    return fail(ORIBI_FAILED, error.what());
} catch (...) {
    return fail(ORIBI_FAILED, "an unknown exception");
}

template <class Handle, class Make>
oribi_status create(Handle** handle, Make make) noexcept {
    *handle = nullptr;
    return guarded([&] { *handle = std::make_unique<Handle>(Handle{make()}).release(); });
}

[[nodiscard]] inline Value from_c(const oribi_value& value) noexcept {
    return {static_cast<ValueType>(value.type), std::bit_cast<Slot>(value.of)};
}

[[nodiscard]] inline oribi_value to_c(const Value& value) noexcept {
    return {static_cast<oribi_type>(value.type()), std::bit_cast<oribi_slot>(value.bits())};
}

}  // namespace oribi::c_api
