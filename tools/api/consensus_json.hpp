#pragma once

// Authorities, schedules, policies and headers as nodeos writes them.

#include "tools/abi/chain_json.hpp"
#include "tools/chain/consensus/certificate.hpp"
#include "tools/chain/state/authority.hpp"

namespace oribi {

void write_json(JsonWriter& out, const antelope::KeyWeight& entry);
void write_json(JsonWriter& out, const chain::Authority& authority);
void write_json(JsonWriter& out, const antelope::SigningAuthority& authority);
void write_json(JsonWriter& out, const antelope::Producer& producer);
void write_json(JsonWriter& out, const chain::Schedule& schedule);
void write_json(JsonWriter& out, const chain::OldSchedule& schedule);
void write_json(JsonWriter& out, const antelope::Finalizer& finalizer);
void write_json(JsonWriter& out, const chain::FinalizerPolicy& policy);
void write_json(JsonWriter& out, const chain::FinalityExtension& extension);
void write_json(JsonWriter& out, const chain::QuorumCertificate& certificate);

}  // namespace oribi
