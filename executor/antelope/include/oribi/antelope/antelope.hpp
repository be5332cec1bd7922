#pragma once

// The whole Antelope host.
#include <oribi/antelope/contract.hpp>
