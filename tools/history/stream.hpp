#pragma once

#include "tools/history/entry_filter.hpp"
#include "tools/history/live_history.hpp"
#include "tools/net/websocket_server.hpp"

#include <oribi/engine.hpp>

namespace oribi::history {

/// The ABI that describes the stream's messages, as JSON.
[[nodiscard]] std::string stream_abi();

/// Talks the state-history protocol to one client until it is gone, sends nonsense, or needs an entry that is damaged.
void stream_history(net::WebSocket& client, LiveHistory& history, const EntryFilter& filter, const LogSink& log);

}  // namespace oribi::history
