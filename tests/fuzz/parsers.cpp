// The readers of text below GLSL. The first line says which: "ir", "machine" and a back end, or a chip for its
// assembly.
#include "backends.h"
#include "compiler/aco/target.h"
#include "compiler/ir/parse.h"
#include "compiler/ir/print.h"
#include "compiler/ir/validate.h"
#include "compiler/ir3/target.h"
#include "compiler/machine/text.h"
#include "compiler/nv50/target.h"
#include "compiler/passes/passes.h"
#include "fuzz.h"

namespace tepui::fuzzing {
namespace {

void read_ir(std::string_view text) {
    Result<ir::Function> function = ir::parse_function(text);
    if (!function) return;
    const std::string printed = ir::to_string(*function);
    const Result<ir::Function> again = ir::parse_function(printed);
    require(again && ir::to_string(*again) == printed, printed);
    passes::optimize(*function);
    require(bool(ir::validate(*function)), printed);
}

void read_machine_ir(const machine::Target& target, std::string_view text) {
    if (const Result<machine::Program> program = machine::parse_program(target, text)) machine::to_string(*program);
}

void read_assembly(std::string_view chip, std::string_view text) {
    const Result<tools::Code> code = tools::backend_of(chip).assemble(chip, text);
    if (code) return;
    const std::string& message = code.error().message;
    const size_t digits = message.find_first_not_of("0123456789");
    require(digits > 0 && message.find(": ") == digits, message);
}

}  // namespace

void fuzz(Input input) {
    const std::string_view reader = input.line();
    if (reader == "ir") read_ir(input.rest());
    if (reader == "machine aco") read_machine_ir(aco::target(), input.rest());
    if (reader == "machine ir3") read_machine_ir(ir3::target(), input.rest());
    if (reader == "machine nv50") read_machine_ir(nv50::target(), input.rest());
    for (const std::string& chip : tools::compiler_chips())
        if (reader == chip) read_assembly(chip, input.rest());
}

}  // namespace tepui::fuzzing
