#pragma once

// The whole Antelope host.
#include <oribi/antelope/contract.hpp>
#include <oribi/antelope/known_keys.hpp>
