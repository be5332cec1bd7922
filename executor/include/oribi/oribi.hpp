#pragma once

// The whole C++ API.
#include <oribi/executor.hpp>
#include <oribi/profiler.hpp>
#include <oribi/store.hpp>
