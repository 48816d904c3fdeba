#include "platform/commands/cli/options.hpp"

#include <fmt/core.h>

#include "platform/commands/cuda/command.hpp"

namespace slicebank::cli {
namespace {

constexpr const char* json_help = "Print JSON instead of text";

void add_query_options(CLI::App& command, banks::Query& query) {
    command.add_option("--on", query.device, "A GPU's name, or a TOML file of your own")
        ->type_name("DEVICE")
        ->required();
    command
        .add_option("--op", query.op,
                    "ld, st, atom, ldmatrix, stmatrix, cp.async.ca or\ncp.async.cg; default: ld")
        ->type_name("OP");
    command.add_option("--bytes", query.bytes, "For each lane: 1, 2, 4, 8 or 16; default: 4")->type_name("N");
    command.add_option("--addresses", query.list, "In bytes, such as 0,4,-,12; a - is inactive")
        ->type_name("LIST");
    command.add_option("--address", query.expression, "The same as a formula, such as 'lane*8'")
        ->type_name("EXPRESSION");
    command.add_option("--set", query.assignments, "A constant, such as device.banks=16; repeatable")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false);
}

void add_report_options(CLI::App& command, Arguments& given) {
    command.add_option("--set", given.assignments, "A setting, or a constant device.NAME; repeatable")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false);
    command.add_option("--out", given.out, "Write pictures, tables and reports here")->type_name("DIR");
    command.add_flag("--json", given.json, json_help);
}

void add_waveform_options(CLI::App& command, Arguments& given) {
    CLI::Option* vcd = command.add_option("--vcd", given.vcd, "Write a waveform: FST for FILE.fst, else VCD")
                           ->type_name("FILE");
    command.add_option("--signals", given.signals, "Only these, as in stage45 or 'dsp_?.P'; repeatable")
        ->type_name("GLOB")
        ->allow_extra_args(false)
        ->needs(vcd);
    command.add_option("--cycles", given.cycles, "Only from cycle FROM to just before TO")
        ->type_name("FROM:TO")
        ->needs(vcd);
    command.add_option("--trigger", given.trigger, "Only around this counter's first change")
        ->type_name("COUNTER")
        ->needs(vcd);
}

void add_threads_option(CLI::App& command, Arguments& given) {
    command.add_option("--jobs", given.jobs, "Threads for a GPU; default: one for each core")->type_name("N");
}

void add_filter_options(CLI::App& command, Arguments& given) {
    command.add_option("--kernel-name", given.kernel_name, "Time and report only the kernels that match")
        ->type_name("REGEX");
    command.add_option("--launch-skip", given.launch_skip, "Pass over so many of their launches")
        ->type_name("N");
    command.add_option("--launch-count", given.launch_count, "Then take so many; all others run untimed")
        ->type_name("N");
    command.add_flag("--kill", given.kill, "End the program after the last of those");
}

void add_command_and_gpu(CLI::App& command, Arguments& given, const std::string& name) {
    command.add_option(name, given.program, "After --, with its arguments")->type_name("")->required();
    command.positionals_at_end();
    command
        .add_option("--on", given.device,
                    fmt::format("A GPU's name, or your own TOML file; default: {}", cudart::default_device))
        ->type_name("DEVICE");
}

void add_build_options(CLI::App& command, Arguments& given) {
    add_command_and_gpu(command, given, "command");
    command.footer(
        "Wherever the command runs nvcc or a linker, it gets the shared runtime, line\n"
        "information, PTX and the device's machine code. -arch=native means the device.\n\n"
        "Example: slicebank build --on a100 -- make\nThe exit status is the command's, or 2.");
}

void add_program_options(CLI::App& command, Arguments& given) {
    add_command_and_gpu(command, given, "program");
    add_report_options(command, given);
    add_filter_options(command, given);
    command.add_flag("--sanitize", given.sanitize,
                     "Find races, unwritten reads and leaks;\nany gives status 1");
    add_threads_option(command, given);
    add_waveform_options(command, given);
    command.add_option("--launch", given.launch, "The launch that the waveform shows; default: 1")
        ->type_name("N")
        ->needs("--vcd");
    command.footer(
        fmt::format("Settings, with their defaults:\n{}\nExample: slicebank build -- nvcc app.cu -o "
                    "app && slicebank cuda -- ./app\n"
                    "The report goes to standard error. The exit status is the program's, or 2.",
                    cudart::settings_help()));
}

void add_systemc_options(CLI::App& command, Arguments& given) {
    command.add_option("program", given.program, "After --, with its arguments")->type_name("")->required();
    command.add_option("--on", given.device, "An FPGA, a Zynq or a TOML file;\ndefault: the program's own")
        ->type_name("DEVICE");
    add_report_options(command, given);
    add_waveform_options(command, given);
    command.positionals_at_end();
    command.footer(
        "The program holds a slicebank::api::Board, and may declare settings of its own.\n\n"
        "Example: slicebank systemc --out out --vcd out.fst -- ./mine\n"
        "The report goes to standard error. The exit status is the program's, or 2.");
}

void add_sweep_options(CLI::App& command, Arguments& given) {
    command.add_option("study", given.subject, "A TOML file")->type_name("")->required();
    command.add_option("sbatch", given.sweep.sbatch_options, "After --, options for sbatch")->type_name("");
    command.add_option("--out", given.out, "Write results.csv and report.html here,\nand resume from here")
        ->type_name("DIR")
        ->required();
    command.add_option("--jobs", given.jobs, "Points at once; default: one for each core")->type_name("N");
    command.add_flag("--retry", given.sweep.retry, "Run again the points that failed before");
    command.add_flag("--slurm", given.sweep.slurm, "Run the points as a Slurm job array");
    command.footer(
        "A study:\n  workload = \"threshold\"\n  devices = [\"ultra96\", \"zcu102\"]\n  [sweep]\n"
        "  bus_bytes = [1, 4, 16]\n  \"device.clock_mhz\" = {from = 100, to = 300, step = 50}\n\n"
        "Example: slicebank sweep study.toml --out out");
}

void add_check_options(CLI::App& command, Arguments& given) {
    command.add_option("baseline", given.subject, "Default: the project's traces/baseline.json")
        ->type_name("");
    CLI::Option* update =
        command.add_flag("--update", given.update, "Record the present values in it; limits stay");
    command.add_option("--junit", given.junit, "Also write the outcome as JUnit XML")
        ->type_name("FILE")
        ->excludes(update);
    command.add_option("--time-limit", given.time_limit, "Fail if a run takes longer")->type_name("SECONDS");
    command.footer(R"(A baseline:
  {"format": 1, "runs": [{"name": "app", "args": ["cuda", "--", "./app"],
    "expect": {"kernels.reduce.excessive": {"max": 0}}}]}

Example: slicebank check gate.json --junit gate.xml
The exit status is 1 if a run fails, and 2 if one cannot be made.)");
}

void add_diff_options(CLI::App& command, Arguments& given) {
    command.add_option("before", given.subject, "A report.json, or its folder")->type_name("")->required();
    command.add_option("after", given.after, "Another")->type_name("")->required();
    command.add_option("--out", given.out, "Write the difference here, as a page and as JSON")
        ->type_name("DIR");
    command.add_flag("--json", given.json, json_help);
    command.footer("Example: slicebank diff before after --out change");
}

}  // namespace

void add_commands(CLI::App& app, Arguments& given, int& status) {
    const auto add = [&](const std::string& name, const std::string& description,
                         int (*command)(const Arguments&)) {
        return app.add_subcommand(name, description)->callback([&, command] { status = command(given); });
    };

    CLI::App* list = add("list", "Show workloads and devices, or one in full", list_command);
    list->add_option("name", given.subject, "A workload, a device or a device file")->type_name("");
    list->add_flag("--json", given.json, json_help);
    list->footer("Example: slicebank list hough");

    CLI::App* run = add("run", "Run a workload on a device", run_command);
    run->add_option("workload", given.subject, "One from 'slicebank list'")->type_name("")->required();
    run->add_option("--on", given.device, "A device's name, or a TOML file of your own")->type_name("DEVICE");
    run->add_option("--input", given.input, "Without it, the workload makes its own")->type_name("FILE");
    add_report_options(*run, given);
    add_threads_option(*run, given);
    add_waveform_options(*run, given);
    run->add_option("--form", given.form,
                    "blocks (fastest), reference, or modules, which is\nSystemC modules on signals")
        ->type_name("FORM");
    run->add_option("--block-cycles", given.block_cycles, "Cycles per block; 0 steps the reference models")
        ->type_name("N");
    run->add_option("--instruction-set", given.instruction_set,
                    "baseline, avx2 or avx512; default: the widest")
        ->type_name("NAME");
    run->footer("Example: slicebank run hough --on gtx680 --set threshold=120 --out out");

    CLI::App* compare = add("compare", "Run a workload on several devices, side by side", compare_command);
    compare->add_option("workload", given.subject, "One from 'slicebank list'")->type_name("")->required();
    compare->add_option("--on", given.device, "Default: an FPGA, a GPU and the host")
        ->type_name("DEVICE,...");
    compare->add_option("--input", given.input, "Without it, the workload makes its own")->type_name("FILE");
    add_report_options(*compare, given);
    compare->footer("Example: slicebank compare hough --on virtex6,gtx680,host --out out");

    add_build_options(*add("build", "Build your CUDA program for 'cuda' to run", build_command), given);
    add_program_options(*add("cuda", "Run your own CUDA program on a simulated GPU", cuda_command), given);

    add_systemc_options(*add("systemc", "Run your SystemC program, and report on its Board", systemc_command),
                        given);

    add_sweep_options(*add("sweep", "Run every point of a study, and find the best", sweep_command), given);
    CLI::App* task = add("sweep-task", "What 'sweep --slurm' runs on a node", sweep_task_command)->group("");
    task->add_option("order", given.subject)->required();
    task->add_option("task", given.task)->required();
    task->add_option("cores", given.jobs)->required();

    CLI::App* replay = add("replay", "Check a DSP48E1 or block RAM against vectors", replay_command);
    replay->add_option("file", given.subject, "A vector file")->type_name("")->required();
    add_waveform_options(*replay, given);
    replay->footer("Example: slicebank replay multiply.vec --vcd multiply.vcd");

    add_check_options(*add("check", "Compare cycles and counters with a baseline", check_command), given);
    add_diff_options(*add("diff", "Show two runs side by side", diff_command), given);

    CLI::App* validate = add("validate", "Compare the models with outside figures", validate_command);
    validate->add_option("topic", given.subject, "Only one part of the table, such as banks")->type_name("");
    validate->add_option("--out", given.out, "Write a page with plots here, and the JSON")->type_name("DIR");
    validate->add_flag("--json", given.json, json_help);
    validate->footer("Example: slicebank validate banks");

    CLI::App* banks = add("banks", "Show one warp's shared-memory bank conflicts", banks_command);
    add_query_options(*banks, given.query);
    banks->add_flag("--json", given.json, json_help);
    banks->footer("Example: slicebank banks --on h100 --op ld --bytes 4 --address 'lane*8'");
}

}  // namespace slicebank::cli
