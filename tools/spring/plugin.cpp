// `plugin = eosio::oribi_plugin` makes nodeos run its contracts with Oribi.

#include <oribi/spring/adapter.hpp>

#include <eosio/chain_plugin/chain_plugin.hpp>

namespace eosio {
namespace {

void forward_log(oribi::LogLevel level, std::string_view text) {
    const std::string line{text};
    switch (level) {
    case oribi::LogLevel::debug: dlog("${line}", ("line", line)); break;
    case oribi::LogLevel::info: ilog("${line}", ("line", line)); break;
    case oribi::LogLevel::warning: wlog("${line}", ("line", line)); break;
    case oribi::LogLevel::error: elog("${line}", ("line", line)); break;
    }
}

oribi::spring::AdapterOptions options_from(const appbase::variables_map& given) {
    oribi::spring::AdapterOptions options{{.log = forward_log, .cache_dir = appbase::app().data_dir() / "oribi-cache"}};
    // A Spring that was built without OC has neither option.
    if (const auto& size = given["eos-vm-oc-cache-size-mb"]; !size.empty())
        options.loaded_bytes = options.engine.cache_bytes = size.as<std::uint64_t>() * 1024 * 1024;
    if (const auto& threads = given["eos-vm-oc-compile-threads"]; !threads.empty())
        options.engine.compile_workers = static_cast<unsigned>(threads.as<std::uint64_t>());
    using Runtime = chain::wasm_interface::vm_type;
    if (given["wasm-runtime"].as<Runtime>() == Runtime::eos_vm_oc) options.engine.strategy = oribi::Strategy::aot;
    return options;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): operators type the name of the class.
class oribi_plugin : public appbase::plugin<oribi_plugin> {
public:
    APPBASE_PLUGIN_REQUIRES((chain_plugin))

    void set_program_options(appbase::options_description& /*command_line*/,
                             appbase::options_description& /*config*/) override {}

    /// The chain exists by now, and replays only when it starts up.
    void plugin_initialize(const appbase::variables_map& given) {
        adapter_.emplace(options_from(given));
        adapter_->install(appbase::app().get_plugin<chain_plugin>().chain());
        ilog("Oribi ${version} runs the contracts", ("version", oribi::system_info().version));
    }

    void plugin_startup() {}

    void plugin_shutdown() {
        const oribi::spring::Counts counts = adapter_->counts();
        ilog("Oribi ran ${all} actions, ${slow} of them interpreted",
             ("all", counts.actions)("slow", counts.interpreted));
    }

private:
    std::optional<oribi::spring::Adapter> adapter_;
};

namespace {

// nodeos has no other way to learn of a plugin. This only notes a factory.
[[maybe_unused]] const auto registered = appbase::application::register_plugin<oribi_plugin>();

}  // namespace
}  // namespace eosio
