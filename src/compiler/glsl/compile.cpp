#include "compiler/glsl/compile.h"

#include <algorithm>

#include "compiler/glsl/bounds.h"
#include "compiler/glsl/check/features.h"
#include "compiler/glsl/check/names.h"
#include "compiler/glsl/parse/parser.h"
#include "compiler/glsl/text/preprocessor.h"
#include "util/float_mode.h"

namespace tepui::glsl {
namespace {

void check_stage(Context& context) {
    switch (context.stage()) {
    case ir::Stage::geometry: return context.require({}, {110}, "a geometry shader");
    case ir::Stage::compute: return context.require({}, feature::compute, "a compute shader");
    case ir::Stage::tess_control:
    case ir::Stage::tess_eval: return context.require({}, {400, 320}, "a tessellation shader");
    default: return;
    }
}

// A shader writes its colours in one way: gl_FragColor, gl_FragData, or outputs of its own.
void check_fragment_writes(Context& context) {
    const auto way_of = [](const Variable* output) -> std::optional<Builtin> {
        switch (output->builtin) {
        case Builtin::secondary_frag_color: return Builtin::frag_color;
        case Builtin::secondary_frag_data: return Builtin::frag_data;
        case Builtin::frag_color:
        case Builtin::frag_data:
        case Builtin::none: return output->builtin;
        default: return std::nullopt;
        }
    };
    const Variable* first = nullptr;
    for (const Variable* variable : context.unit.globals) {
        const auto write = context.output_writes.find(variable);
        if (write == context.output_writes.end()) continue;
        if (variable->builtin == Builtin::frag_depth && context.language.es && context.unit.layout.early_fragment_tests)
            context.log.error(write->second, "a shader with early fragment tests cannot write its depth");
        if (!way_of(variable)) continue;
        if (!first) first = variable;
        if (way_of(first) != way_of(variable))
            context.log.error(write->second, "a shader cannot write both '{}' and '{}'", first->name, variable->name);
    }
}

// Members of blocks that still lack a size get the least that holds their highest index.
void size_block_members(Context& context) {
    for (const Variable* variable : context.unit.globals) {
        const Type* block = variable->type->without_arrays();
        if (!block->is_block()) continue;
        const bool is_buffer = variable->mode == Mode::buffer;
        for (const ir::Member& member : block->members.first(block->members.size() - is_buffer)) {
            if (!member.type->is_unsized()) continue;
            set_length(member.type, std::max<uint32_t>(context.implicit_lengths[member.type], !is_buffer));
            editable(member.type).implicit_length = true;
            editable(block).scalars = std::min<uint64_t>(uint64_t{block->scalars} + member.type->scalars, UINT32_MAX);
        }
        for (uint32_t pass = block->depth; pass < variable->type->depth; ++pass)
            for (const Type* array = variable->type; array->is_array(); array = array->element)
                set_length(array, array->length);
        if (!is_buffer && variable->type->scalars > max_value_scalars)
            context.log.error({}, "block '{}' exceeds the limit of {} scalars", block->name, max_value_scalars);
    }
}

void build_unit(Unit& unit, Source& source, const Options& options, Diagnostics& log) {
    Arena scratch;
    NameTable names(scratch);
    const Preprocessed preprocessed = preprocess(source, options, scratch, names, log);
    unit.language = preprocessed.language;
    unit.invariant_all = preprocessed.invariant_all;

    Context context{options, unit, scratch, names, log, preprocessed.warned};
    check_stage(context);
    warn_of_extensions(context, preprocessed.tokens);
    set_initial_precisions(context);
    Parser(context, preprocessed.tokens.data()).translation_unit();
    check_recursion(context);
    check_fragment_writes(context);
    size_block_members(context);
}

}  // namespace

Compiled compile(std::string_view text, const Options& options) {
    if (text.size() > max_source_bytes)
        return {nullptr, fmt::format("error: the shader exceeds the limit of {} bytes\n", max_source_bytes)};
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
        return {nullptr, "error: the shader is in UTF-16; GLSL is UTF-8\n"};

    const DefaultFloatMode float_mode;
    Source source(text);
    Diagnostics log(source, options.file_name);
    auto unit = std::make_shared<Unit>();
    try {
        build_unit(*unit, source, options, log);
    } catch (const AbandonShader&) {
        unit = nullptr;
    }
    return {log.has_errors() ? nullptr : std::move(unit), log.take_log()};
}

}  // namespace tepui::glsl
