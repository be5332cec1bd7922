#pragma once

// The whole C++ API.
#include <oribi/executor.hpp>
