#pragma once

#include "tools/follower/options.hpp"

#include <stop_token>

namespace oribi::follower {

struct Endpoints {
    net::Listening http;
    std::optional<net::Listening> history;
    std::uint32_t head = 0;
};

/// Follows a chain on this thread and others, until it is asked to stop or has reached the last block of the options.
/// `on_listening` is called once the block log has been replayed. Throws `Divergence` if a final block cannot be
/// applied, and `InputError` and `std::system_error`.
void follow(const Engine& engine, const FollowOptions& options, const std::stop_token& stop,
            const std::function<void(const Endpoints&)>& on_listening);

}  // namespace oribi::follower
