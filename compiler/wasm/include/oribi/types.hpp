#pragma once

// The library's vocabulary, in one include.

#include <oribi/builtin.hpp>
#include <oribi/compile_limits.hpp>
#include <oribi/trap_kind.hpp>
#include <oribi/value_types.hpp>
