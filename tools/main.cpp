#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "backends.h"
#include "commands.h"
#include "sim/node/injection.h"
#include "simulators.h"
#include "util/trace.h"
#include "vendor.h"

namespace tepui::tools {
namespace {

// Where the COMMAND of `tepui run` stands, or else argc. CLI11 must not see its arguments: it would take some for
// options, and split others at commas.
int find_command(int argc, char** argv) {
    if (argc < 2 || std::string_view(argv[1]) != "run") return argc;
    for (int i = 2; i < argc; ++i) {
        const std::string_view word = argv[i];
        if (word == "--") return i + 1;
        if (!word.starts_with('-')) return i;
        i += word == "--driver" || word == "--sim";
    }
    return argc;
}

std::vector<std::string> simulated_chips() {
    std::vector<std::string> chips;
    for (const Simulator& simulator : simulators) chips.emplace_back(simulator.chip);
    return chips;
}

CLI::Option* add_sim(CLI::App& command, Target& target, char** arguments) {
    target.arguments = arguments;
    return command.add_option("--sim", target.chip, "Run on this simulated GPU")
        ->check(CLI::IsMember(simulated_chips()));
}

CLI::Option* add_target(CLI::App& command, Target& target, char** arguments) {
    command.add_option("--driver", target.driver, "The driver, as `tepui info` names it")->type_name("NAME");
    return add_sim(command, target, arguments);
}

// It sets TEPUI_TRACE.
CLI::Option* add_trace(CLI::App& command) {
    return command.add_option("--trace", "Print the instructions of pixel:X,Y or invocation:X,Y,Z with their results")
        ->each([](const std::string& text) {
            if (const Result<TraceTarget> target = TraceTarget::parse(text); !target)
                throw CLI::ValidationError(target.error().message);
            set_option(Option::trace, text);
        });
}

// Sizes that are left out stay 1.
CLI::Option* add_extent(CLI::App& command, const char* name, std::array<uint32_t, 3>& extent, const char* help) {
    const auto store = [&extent](const std::vector<uint32_t>& sizes) { std::ranges::copy(sizes, extent.begin()); };
    return command.add_option_function<std::vector<uint32_t>>(name, store, help)
        ->expected(1, 3)
        ->allow_extra_args(false)
        ->multi_option_policy(CLI::MultiOptionPolicy::Throw)
        ->delimiter(',')
        ->check(CLI::Range(1, 65535));
}

// Each of these declares a subcommand, which leaves its exit status in `status`.

void add_run(CLI::App& app, char** command, int& status) {
    CLI::App* run = app.add_subcommand("run", "Run a program with tepui as its only EGL, GLX and GBM driver");
    run->footer("Example: tepui run -- glmark2-es2-wayland --off-screen");
    auto* driver = run->add_option("--driver", "The driver, as `tepui info` names it")->type_name("NAME");
    auto* chip = run->add_option("--sim", "Simulate this GPU, and by default run its driver")
                     ->check(CLI::IsMember(simulated_chips()));
    CLI::Option* system = run->add_flag("--system-driver")
                              ->description("Keep the driver that the environment selects, such as Mesa's")
                              ->needs(chip)
                              ->excludes(driver);
    run->add_option("COMMAND", "The program, then its arguments")->required();
    run->callback([=, &status] {
        status = tools::run({driver->as<std::string>(), chip->as<std::string>(), !system->empty()}, command);
    });
}

void add_info(CLI::App& app, int& status) {
    CLI::App* info = app.add_subcommand("info", "List the devices with their versions and extensions");
    CLI::Option* brief = info->add_flag("--brief")->description("Leave out the extensions");
    CLI::Option* markdown =
        info->add_flag("--markdown")->description("Print the tables of docs/features.md")->excludes(brief);
    info->callback([=, &status] {
        status = tools::info(*markdown ? InfoStyle::markdown : *brief ? InfoStyle::summary : InfoStyle::extensions);
    });
}

CLI::Option* add_chip(CLI::App& command, std::string& chip) {
    return command.add_option("--chip", chip, "The GPU that the code is for")->check(CLI::IsMember(compiler_chips()));
}

void add_compile(CLI::App& app, int& status) {
    CLI::App* compile = app.add_subcommand("compile", "Check that shaders link, or compile them for a GPU");
    compile->footer("Example: tepui compile --chip renoir --link sky.vert sky.frag --emit asm --stats");
    const auto request = std::make_shared<CompileRequest>();
    const auto* files = compile->add_option("FILE", ".vert, .geom, .frag, .comp or piglit's .shader_test")
                            ->required()
                            ->expected(1, CLI::detail::expected_max_vector_size)
                            ->allow_extra_args()
                            ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    compile->add_flag("--link", request->link, "Link the files as one program, not each alone");
    CLI::Option* chip = add_chip(*compile, request->chip);
    CLI::Option* emit = compile->add_option("--emit", request->emit, "Print the optimised IR, or a chip's code")
                            ->check(CLI::IsMember({"ir", "asm", "bin"}));
    compile->add_option("-o,--output", request->output, "Emit a file for each shader into this folder")
        ->needs(chip, emit);
    compile->add_flag("--stats", request->stats, "Print one line a shader, and a total")->needs(chip);
    compile->add_option("--csv", request->csv, "Write the statistics to this file")->needs(chip);
    compile->callback([=, &status] {
        if (request->chip.empty() && !request->emit.empty() && request->emit != "ir")
            throw CLI::ValidationError("--emit", "machine code needs --chip");
        if (request->emit == "bin" && request->stats && request->output.empty())
            throw CLI::ValidationError("--stats", "beside --emit bin it needs --output");
        request->files = files->results();
        status = tools::compile(*request);
    });
}

void add_translator(CLI::App& command, int (*translate)(const AssemblyRequest&), int& status) {
    const auto request = std::make_shared<AssemblyRequest>();
    add_chip(command, request->chip)->required();
    command.add_option("FILE", request->file, "The file to read")->required();
    command.add_option("-o,--output", request->output, "The file to write (default: the standard output)");
    command.callback([=, &status] { status = translate(*request); });
}

void add_decode(CLI::App& app, int& status) {
    CLI::App* decode = app.add_subcommand("decode", "Print a capture, or how two differ at a draw");
    decode->footer("Example: tepui decode mesa.capture tepui.capture --draw 3,0");
    const auto request = std::make_shared<DecodeRequest>();
    decode->add_option("FILE", request->files, "Written under TEPUI_CAPTURE, or freedreno's .rd or .rd.gz")
        ->required()
        ->expected(1, 2);
    CLI::Option* draw =
        decode->add_option("--draw", request->draws, "Only this draw, with its state; or a draw of each file")
            ->expected(1, 2)
            ->allow_extra_args(false)
            ->delimiter(',');
    decode->add_flag("--list", request->list, "One line a draw");
    decode->add_flag("--raw", request->raw, "The state at that draw as addresses and words")->needs(draw);
    decode->callback([=, &status] {
        if (request->draws.size() > request->files.size())
            throw CLI::ValidationError("--draw", "one file has one draw");
        if (request->list && request->files.size() > 1) throw CLI::ValidationError("--list", "it takes one file");
        status = tools::decode(*request);
    });
}

void add_selftest(CLI::App& app, char** arguments, int& status) {
    CLI::App* selftest = app.add_subcommand("selftest", "Find out how far a GPU works, from its node to tiled layouts");
    selftest->footer("Example: tepui selftest --driver freedreno --report board.tar.gz");
    const auto request = std::make_shared<SelftestRequest>();
    CLI::Option* chip = add_target(*selftest, request->target, arguments);
    selftest->add_option("--inject", request->fault, "Make the simulator go wrong in this way")
        ->check(
            CLI::IsMember(std::vector<std::string>(std::begin(sim::injection_names), std::end(sim::injection_names))))
        ->needs(chip);
    selftest->add_option("--only", request->only, "Climb this rung alone")->check(CLI::IsMember(rung_names()));
    selftest->add_option("--timeout", request->seconds, "The seconds that a rung may take; a fence has a quarter")
        ->check(CLI::Range(1, 86400))
        ->capture_default_str();
    selftest->add_option("--report", request->report, "Write a .tar.gz to attach to a bug")->type_name("FILE");
    selftest->add_flag("--json", request->json, "Print JSON");
    selftest->callback([=, &status] { status = run_selftest(*request); });
}

void add_replay(CLI::App& app, char** arguments, int& status) {
    CLI::App* replay = app.add_subcommand("replay", "Run a capture again, and write its render targets as PNG");
    replay->footer("Example: tepui replay board.capture -o frames");
    const auto request = std::make_shared<ReplayRequest>();
    replay->add_option("FILE", request->file, "Written under TEPUI_CAPTURE")->required();
    CLI::Option* chip = add_sim(*replay, request->target, arguments);
    CLI::Option* device =
        replay->add_flag("--device", request->on_device, "Run on this machine's GPU, not a simulator");
    device->excludes(chip);
    replay->add_option("-o,--output", request->output, "The folder for the pictures")->capture_default_str();
    replay->add_option("--submission", request->submission, "Write only this one's targets, and stop after it");
    replay->add_flag("--alpha", request->alpha, "Keep alpha in the pictures");
    replay->add_flag("--top-first", request->top_first, "A target's first row is its top, as in a window of Mesa's");
    add_trace(*replay)->excludes(device);
    replay->callback([=, &status] { status = tools::replay(*request); });
}

void add_dispatch(CLI::App& app, char** arguments, int& status) {
    CLI::App* dispatch = app.add_subcommand("dispatch", "Run a compute kernel, and print its buffers");
    dispatch->footer("Example: tepui dispatch --sim a630 double.asm --local 4 --buffer 1,2,3,4 --buffer '0*4'");
    const auto request = std::make_shared<DispatchRequest>();
    dispatch->add_option("FILE", request->file, "GLSL if its name ends in .comp, and else the GPU's assembly")
        ->required();
    add_target(*dispatch, request->target, arguments);
    dispatch->add_option("--buffer", request->buffers, "The next storage buffer's words, such as 1,-2,0.5,0xff,0*16")
        ->allow_extra_args(false);
    dispatch->add_option("--as", request->format, "How words are printed")
        ->check(CLI::IsMember({"hex", "uint", "int", "float"}))
        ->capture_default_str();
    add_extent(*dispatch, "--groups", request->groups, "The workgroups, as X[,Y[,Z]]");
    const auto* local = add_extent(*dispatch, "--local", request->local, "The size of an assembly kernel's workgroup");
    const auto* shared = dispatch->add_option("--shared", request->shared_bytes, "Its bytes of shared memory");
    add_trace(*dispatch);
    dispatch->callback([=, &status] {
        request->is_assembly = !CLI::detail::to_lower(request->file).ends_with(".comp");
        if (!request->is_assembly && (*local || *shared))
            throw CLI::ValidationError("--local and --shared", "GLSL declares its own");
        status = tools::dispatch(*request);
    });
}

std::string environment_help() {
    std::string help = "Environment:";
    for (const OptionInfo& option : option_table()) help += fmt::format("\n  {:<28}{}", option.variable, option.help);
    return help;
}

int main(int argc, char** argv) {
    CLI::App app("tepui: an OpenGL, OpenGL ES and EGL driver stack", "tepui");
    app.set_version_flag("--version", "tepui " TEPUI_VERSION);
    app.require_subcommand(0, 1);
    int status = 0;
    const int command = find_command(argc, argv);
    add_run(app, argv + command, status);
    add_info(app, status);
    add_compile(app, status);
    add_translator(*app.add_subcommand("asm", "Turn assembly text into machine code"), assemble, status);
    add_translator(*app.add_subcommand("disasm", "Turn machine code into assembly text"), disassemble, status);
    add_dispatch(app, argv, status);
    add_selftest(app, argv, status);
    add_decode(app, status);
    add_replay(app, argv, status);
    app.footer(environment_help());  // after the subcommands, which would inherit it
    try {
        app.parse(std::min(argc, command + 1), argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : usage_status;
    }
    if (!app.get_subcommands().empty()) return status;
    fmt::print(stderr, "{}", app.help());
    return usage_status;
}

}  // namespace
}  // namespace tepui::tools

int main(int argc, char** argv) {
    try {
        return tepui::tools::main(argc, argv);
    } catch (const std::exception& error) {
        std::fflush(stdout);
        std::fprintf(stderr, "tepui: %s\n", error.what());
        return dynamic_cast<const tepui::tools::UsageError*>(&error) ? tepui::tools::usage_status : 1;
    }
}
