#include "compiler/codegen/unit.hpp"

#include "compiler/codegen/conventions.hpp"
#include "compiler/codegen/lowering.hpp"
#include "compiler/codegen/passes/passes.hpp"
#include "compiler/service/image.hpp"

#include <llvm/IR/MDBuilder.h>

namespace oribi::codegen {
namespace {

/// A function up to this size is also lowered into the other units that call it, so that they can inline it.
constexpr std::size_t max_copied_bytes = 160;
/// The same for a function that the branch counts show to be hot.
constexpr std::size_t max_copied_hot_bytes = 400;

}  // namespace

bool may_be_copied(const wasm::Module& module, std::uint32_t function) {
    // The counts have no say here: the cache may hold pieces of one module that were made with different ones.
    return module.body_of(function).code.size() <=
           (module.traits().tiers_by_function ? max_copied_bytes : max_copied_hot_bytes);
}

Unit::Unit(const Source& source, const Part& part, const AllVolatile& all_volatile, llvm::Module& ir)
    : Source{source},
      Part{part},
      ir{ir},
      all_volatile_{all_volatile},
      debug_{ir},
      debug_file_{debug_.createFile("wasm", "")} {
    llvm::LLVMContext& context = ir.getContext();
    // Debug information is how the image learns its frame sizes and what was inlined where.
    debug_.createCompileUnit(llvm::dwarf::DW_LANG_C, debug_file_, "", true, "", 0, "",
                             llvm::DICompileUnit::LineTablesOnly);
    ir.addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);

    // Its type has no size, so LLVM can conclude nothing about which offsets are in bounds.
    memory_ = ir.getOrInsertGlobal(memory_symbol, nullptr, [&] {
        return new llvm::GlobalVariable{ir,
                                        llvm::StructType::create(context, memory_symbol),
                                        false,
                                        llvm::GlobalValue::ExternalLinkage,
                                        nullptr,
                                        memory_symbol,
                                        nullptr,
                                        llvm::GlobalValue::NotThreadLocal,
                                        gs_address_space};
    });

    if (module.memories.size() > 1 || (!module.memories.empty() && !module.is_plain(0)))
        ir.getOrInsertNamedMetadata(far_memory_metadata);

    llvm::MDBuilder metadata{context};
    most_regions_ = metadata.createTBAAScalarTypeNode("most", metadata.createTBAARoot("regions"));
}

llvm::MDNode* Unit::tag(Region region) {
    llvm::MDNode*& tag = tags_.at(static_cast<std::size_t>(region));
    if (tag != nullptr) return tag;
    llvm::MDBuilder metadata{ir.getContext()};
    llvm::MDNode* const parent = region == Region::fuel ? metadata.createTBAARoot("regions") : most_regions_;
    llvm::MDNode* const node = region == Region::all_but_fuel ? most_regions_
                                                              : metadata.createTBAAScalarTypeNode(
                                                                    std::to_string(static_cast<int>(region)), parent);
    return tag = metadata.createTBAAStructTagNode(node, node, 0);
}

llvm::Type* Unit::type(wasm::Shape shape) const {
    llvm::LLVMContext& context = ir.getContext();
    const wasm::Shape lane = wasm::lane_of(shape);
    llvm::Type* scalar = llvm::Type::getIntNTy(context, 8 * wasm::bytes_of(lane));
    if (lane == wasm::Shape::f32) scalar = llvm::Type::getFloatTy(context);
    if (lane == wasm::Shape::f64) scalar = llvm::Type::getDoubleTy(context);
    return wasm::is_vector(shape) ? llvm::FixedVectorType::get(scalar, wasm::lanes_of(shape)) : scalar;
}

llvm::Type* Unit::type(ValueType type) const {
    switch (type) {
    case ValueType::i32: return this->type(wasm::Shape::i32);
    case ValueType::f32: return this->type(wasm::Shape::f32);
    case ValueType::f64: return this->type(wasm::Shape::f64);
    case ValueType::v128: return this->type(wasm::Shape::i64x2);
    default: return this->type(wasm::Shape::i64);
    }
}

bool Unit::in_range(std::uint32_t function) const noexcept {
    return function >= module.imported_functions + range.first && function < module.imported_functions + range.end;
}

bool Unit::is_copied(std::uint32_t function) const {
    const wasm::Body& body = module.body_of(function);
    return options.optimise && may_be_copied(module, function) && !body.has_tail_calls &&
           (body.code.size() <= max_copied_bytes ||
            frequencies.is_hot(wasm::InstructionReader{module, function}.site()));
}

llvm::Function* Unit::declare(const llvm::Twine& name, const FunctionType& signature) {
    auto* function = llvm::Function::Create(type(signature), llvm::GlobalValue::ExternalLinkage, name, ir);
    function->setDSOLocal(true);
    if (!module.has_handlers) function->setDoesNotThrow();
    // This pins the instance to a register that calls preserve, so passing it on costs nothing.
    function->addParamAttr(0, llvm::Attribute::SwiftSelf);
    // This lets the load of the heap's base leave a loop.
    if (module.has_heap_types) function->addDereferenceableParamAttr(0, sizeof(layout::Instance));
    return function;
}

llvm::DISubprogram* Unit::subprogram(llvm::StringRef name) {
    llvm::DISubprogram*& known = subprograms_[name];
    if (known == nullptr)
        known = debug_.createFunction(debug_file_, name, "", debug_file_, 1, debug_.createSubroutineType({}), 1,
                                      llvm::DINode::FlagZero, llvm::DISubprogram::SPFlagDefinition);
    return known;
}

void Unit::define(llvm::Function* function, std::vector<ValueType> params, std::function<void(Emitter&)> emit) {
    set_up_definition(*function);
    if (all_volatile_.everywhere || all_volatile_.names.contains(std::string_view{function->getName()}))
        function->addFnAttr(all_volatile_attribute);
    // A function that starts a cache line runs at one speed, whatever the length of those before it.
    if (options.optimise) function->setAlignment(llvm::Align{service::Image::alignment});
    function->setSubprogram(subprogram(function->getName()));
    pending_.push_back({function, std::move(params), std::move(emit)});
}

llvm::Function* Unit::function(std::uint32_t index) {
    llvm::Function*& function = functions_[index];
    if (function != nullptr) return function;
    function = declare(function_prefix + llvm::Twine{index}, module.type_of(index));
    // The payments make a function look larger than it is, and mostly fold into its caller's. A compiler
    // of classes leaves inlining to the engine.
    if (module.is_metered() || module.has_heap_types) function->addFnAttr(llvm::Attribute::InlineHint);
    if (calls.nodes[index].may_resize) function->addFnAttr(may_resize_attribute);

    if (index < module.imported_functions) {
        // Each unit has its own way to the host. References name the first unit's.
        if (!has_entries() || !module.functions[index].escapes)
            function->setLinkage(llvm::GlobalValue::InternalLinkage);
        define(function, module.type_of(index).params, [index](Emitter& out) { define_import(out, index); });
    } else if (in_range(index) || is_copied(index)) {
        if (!in_range(index)) function->setLinkage(llvm::GlobalValue::AvailableExternallyLinkage);
        define(function, module.type_of(index).params, [index](Emitter& out) { lower_body(out, index); });
    }
    return function;
}

llvm::Function* Unit::helper(const llvm::Twine& name, const FunctionType& signature,
                             std::function<void(Emitter&)> emit) {
    if (llvm::Function* known = ir.getFunction(name.str())) return known;
    llvm::Function* function = declare(name, signature);
    function->setLinkage(llvm::GlobalValue::InternalLinkage);
    define(function, signature.params, std::move(emit));
    return function;
}

void Unit::define_entries() {
    std::set<std::uint32_t> types;
    for (std::uint32_t index = 0; index < module.functions.size(); ++index) {
        if (!module.functions[index].escapes) continue;
        if (index < module.imported_functions) (void)function(index);
        // Only the module itself calls through a constant table, so the host needs no entry for its functions.
        if (!traits().constant_table) types.insert(module.functions[index].type);
    }
    for (const wasm::Export& entry : module.exports)
        if (entry.kind == ExternKind::function) types.insert(module.functions[entry.index].type);
    if (module.start) types.insert(module.functions[*module.start].type);

    const FunctionType code_and_cells{{ValueType::i64, ValueType::i64}, {}};
    for (const std::uint32_t signature : types) {
        llvm::Function* entry = declare(entry_prefix + llvm::Twine{signature}, code_and_cells);
        entry->removeParamAttr(0, llvm::Attribute::SwiftSelf);
        define(entry, code_and_cells.params, [signature](Emitter& out) { define_entry(out, signature); });
    }
}

void Unit::lower() {
    for (std::uint32_t index = module.imported_functions + range.first; in_range(index); ++index)
        if (calls.nodes[index].reachable) (void)function(index);
    if (has_entries()) define_entries();
    for (; !pending_.empty(); pending_.pop_front()) {
        Emitter out{*this, *pending_.front().function, pending_.front().params};
        pending_.front().emit(out);
    }
    debug_.finalize();
    frequencies.summarise(ir);
}

std::vector<llvm::Function*> Unit::private_functions() const {
    if (excerpt != nullptr) return {};
    const auto stays_here = [&](std::uint32_t caller) {
        return !calls.nodes[caller].reachable || (in_range(caller) && !may_be_copied(module, caller));
    };
    const bool only_unit = range.end - range.first == module.bodies.size();
    std::vector<llvm::Function*> found;
    for (const auto& [index, function] : functions_)
        if (in_range(index) && !module.functions[index].escapes &&
            (only_unit || llvm::all_of(calls.nodes[index].callers, stays_here)))
            found.push_back(function);
    return found;
}

}  // namespace oribi::codegen
