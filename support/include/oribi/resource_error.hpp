#pragma once

#include <oribi/api.hpp>

#include <stdexcept>

namespace oribi {

/// The host ran out of something: address space, mappings, descriptors. It says nothing about the guest, so a node
/// must not treat it as a failed action.
class ORIBI_API ResourceError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

}  // namespace oribi
