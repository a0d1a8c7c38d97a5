/* SPDX-License-Identifier: GPL-2.0-only */
/* Each command takes its own name as argv[0], handles --help, and returns the exit status. */
#ifndef PMUX_CLI_COMMANDS_H
#define PMUX_CLI_COMMANDS_H

/* The exit status for a command line that makes no sense; other failures are EXIT_FAILURE. */
#define PMUX_EXIT_USAGE 2

int pmux_stat_main(int argc, char **argv);
int pmux_list_main(int argc, char **argv);
int pmux_man_main(int argc, char **argv);
int pmux_record_main(int argc, char **argv);
int pmux_sample_main(int argc, char **argv);
int pmux_top_main(int argc, char **argv);
int pmux_report_main(int argc, char **argv);
int pmux_script_main(int argc, char **argv);
int pmux_annotate_main(int argc, char **argv);
int pmux_mem_main(int argc, char **argv);
int pmux_c2c_main(int argc, char **argv);
int pmux_diff_main(int argc, char **argv);
int pmux_archive_main(int argc, char **argv);
int pmux_export_main(int argc, char **argv);
int pmux_test_main(int argc, char **argv);
int pmux_reg_main(int argc, char **argv);
int pmux_selftest_main(int argc, char **argv);
int pmux_discover_main(int argc, char **argv);
int pmux_board_report_main(int argc, char **argv);
int pmux_monitor_main(int argc, char **argv);
int pmux_version_main(int argc, char **argv);

/* The same, but @argv begins with two words: "mem" or "c2c", and then "record". */
int pmux_mem_record_main(int argc, char **argv);

#endif
