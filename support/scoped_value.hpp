#pragma once

#include <type_traits>
#include <utility>

namespace oribi {

/// Gives a variable another value while it lives.
template <class T>
class ScopedValue {
public:
    ScopedValue(T& variable, std::type_identity_t<T> value)
        : variable_{variable}, usual_{std::exchange(variable, std::move(value))} {}
    ScopedValue(const ScopedValue&) = delete;
    ScopedValue& operator=(const ScopedValue&) = delete;
    ~ScopedValue() { variable_ = std::move(usual_); }

private:
    T& variable_;
    T usual_;
};

}  // namespace oribi
