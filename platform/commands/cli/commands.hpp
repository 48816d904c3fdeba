// What each command does with its arguments. options.cpp declares how they are typed.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "platform/banks/query.hpp"
#include "platform/commands/sweep/command.hpp"

namespace slicebank::cli {

/// The exit statuses.
constexpr int done = 0;
constexpr int differs = 1;
constexpr int cannot_serve = 2;

/// What the user typed, for all commands.
struct Arguments {
    std::optional<std::string> subject;
    std::optional<std::string> device;
    std::optional<std::string> input;
    std::vector<std::string> assignments;
    std::optional<std::string> out;
    bool json = false;
    bool update = false;
    std::optional<std::string> junit;
    std::optional<std::string> time_limit;
    std::optional<std::string> after;
    std::optional<std::string> vcd;
    std::vector<std::string> signals;
    std::optional<std::string> cycles;
    std::optional<std::string> trigger;
    std::optional<std::string> form;
    std::optional<std::string> block_cycles;
    std::optional<std::string> instruction_set;
    banks::Query query;
    std::vector<std::string> program;
    std::optional<std::string> launch;
    std::optional<std::string> kernel_name;
    std::optional<std::string> launch_skip;
    std::optional<std::string> launch_count;
    bool kill = false;
    bool sanitize = false;
    sweep::Request sweep;
    std::optional<std::string> jobs;
    std::size_t task = 0;
};

int list_command(const Arguments& given);
int run_command(const Arguments& given);
int compare_command(const Arguments& given);
int cuda_command(const Arguments& given);
int systemc_command(const Arguments& given);
int build_command(const Arguments& given);
int sweep_command(const Arguments& given);
int sweep_task_command(const Arguments& given);
int replay_command(const Arguments& given);
int check_command(const Arguments& given);
int diff_command(const Arguments& given);
int validate_command(const Arguments& given);
int banks_command(const Arguments& given);

}  // namespace slicebank::cli
