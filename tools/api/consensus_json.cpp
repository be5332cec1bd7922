#include "tools/api/consensus_json.hpp"

#include "tools/abi/key_text.hpp"

namespace oribi {
namespace {

template <class T>
void write_edit(JsonWriter& out, const chain::ListEdit<T>& edit) {
    out.object([&] {
        out.add("remove_indexes", edit.removed).key("insert_indexes").array([&] {
            for (const auto& entry : edit.inserted) out.array([&] { out.value(entry.first).value(entry.second); });
        });
    });
}

void write_votes(JsonWriter& out, const chain::Votes& votes) {
    out.object([&] {
        if (votes.strong) out.add("strong_votes", abi::as("bitset", *votes.strong));
        if (votes.weak) out.add("weak_votes", abi::as("bitset", *votes.weak));
        out.add("sig", abi::bls_text("SIG", votes.signature));
    });
}

}  // namespace

void write_json(JsonWriter& out, const antelope::KeyWeight& entry) {
    out.object([&] { out.add("key", entry.key).add("weight", entry.weight); });
}

void write_json(JsonWriter& out, const chain::Authority& authority) {
    out.object([&] {
        out.add("threshold", authority.threshold).add("keys", authority.keys);
        out.key("accounts").objects(authority.accounts, [&](const auto& entry) {
            out.add("permission", entry.level).add("weight", entry.weight);
        });
        out.key("waits").objects(authority.waits, [&](const auto& entry) {
            out.add("wait_sec", entry.seconds).add("weight", entry.weight);
        });
    });
}

void write_json(JsonWriter& out, const antelope::SigningAuthority& authority) {
    out.array(
        [&] { out.value(0).object([&] { out.add("threshold", authority.threshold).add("keys", authority.keys); }); });
}

void write_json(JsonWriter& out, const antelope::Producer& producer) {
    out.object([&] { out.add("producer_name", producer.name).add("authority", producer.authority); });
}

void write_json(JsonWriter& out, const chain::Schedule& schedule) {
    out.object([&] { out.add("version", schedule.version).add("producers", schedule.producers); });
}

void write_json(JsonWriter& out, const chain::OldSchedule& schedule) {
    out.object([&] {
        out.add("version", schedule.version);
        out.key("producers").objects(schedule.producers, [&](const auto& entry) {
            const auto& [name, key] = entry;
            out.add("producer_name", name).add("block_signing_key", key);
        });
    });
}

void write_json(JsonWriter& out, const antelope::Finalizer& finalizer) {
    out.object([&] {
        out.add("description", finalizer.description)
            .add("weight", finalizer.weight)
            .add("public_key", abi::bls_text("PUB", finalizer.key));
    });
}

void write_json(JsonWriter& out, const chain::FinalizerPolicy& policy) {
    out.object([&] {
        out.add("generation", policy.generation)
            .add("threshold", policy.threshold)
            .add("finalizers", policy.finalizers);
    });
}

void write_json(JsonWriter& out, const chain::FinalityExtension& extension) {
    out.object([&] {
        out.key("qc_claim").object([&] {
            out.add("block_num", extension.claimed).add("is_strong_qc", extension.strong);
        });
        if (const auto& change = extension.finalizers) {
            out.key("new_finalizer_policy_diff").object([&] {
                write_edit(out.add("generation", change->generation)
                               .add("threshold", change->threshold)
                               .key("finalizers_diff"),
                           change->edit);
            });
        }
        if (const auto& change = extension.proposers) {
            out.key("new_proposer_policy_diff").object([&] {
                out.add("version", change->version).add("proposal_time", abi::slot_json(change->proposed_at));
                write_edit(out.key("producer_auth_diff"), change->edit);
            });
        }
    });
}

void write_json(JsonWriter& out, const chain::QuorumCertificate& certificate) {
    out.object([&] {
        write_votes(out.add("block_num", certificate.block).key("active_policy_sig"), certificate.active);
        if (certificate.pending) write_votes(out.key("pending_policy_sig"), *certificate.pending);
    });
}

}  // namespace oribi
