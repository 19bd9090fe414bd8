#include "compiler/glsl/compile.h"

#include "compiler/glsl/bounds.h"
#include "compiler/glsl/check/features.h"
#include "compiler/glsl/check/names.h"
#include "compiler/glsl/parse/parser.h"
#include "compiler/glsl/text/lexer.h"
#include "compiler/glsl/text/preprocessor.h"
#include "util/float_mode.h"

namespace tepui::glsl {
namespace {

void check_stage(Context& context) {
    switch (context.stage()) {
    case ir::Stage::geometry: return context.require({}, {110}, "a geometry shader");
    case ir::Stage::compute: return context.require({}, feature::compute, "a compute shader");
    case ir::Stage::tess_control:
    case ir::Stage::tess_eval: context.log.stop({}, "tessellation shaders are not supported");
    default: return;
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
    finish_subroutines(context);
    check_recursion(context);
    check_fragment_writes(context);
    size_block_members(context);
}

}  // namespace

Compiled compile(std::string_view text, const Options& options) {
    if (text.size() > max_source_bytes)
        return {nullptr, fmt::format("error: the shader exceeds the limit of {} bytes\n", max_source_bytes)};
    if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
        return {nullptr, "error: the shader is in UTF-16; GLSL is UTF-8\n"};
    // Programs often count a C string's terminator in its length.
    while (text.ends_with('\0')) text.remove_suffix(1);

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
