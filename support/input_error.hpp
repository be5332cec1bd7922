#pragma once

#include <stdexcept>

namespace oribi {

/// A file cannot be read or is not what it should be. The message names it.
class InputError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

}  // namespace oribi
