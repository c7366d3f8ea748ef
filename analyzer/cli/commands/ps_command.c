#include "analyzer/cli/command.h"
#include "analyzer/cli/output.h"
#include "analyzer/jvm/jvm_facts.h"
#include "base/utf8.h"

#include <dirent.h>
#include <math.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>

enum {
    MIN_JVM_THREADS = 4
};

static const struct column COLUMNS[] = {
    {"pid", "PID", UNIT_ID, 0},
    {"user", "User", UNIT_TEXT, 0},
    {"inner_pid", "Inner PID", UNIT_ID, COLUMN_OPTIONAL},
    {"version", "Java", UNIT_TEXT, 0},
    {"uptime_ns", "Uptime", UNIT_NANOSECONDS, 0},
    {"attachable", "Attachable", UNIT_BOOLEAN, 0},
    {"command", "Command", UNIT_TEXT, 0},
};

static const char *clean(struct table *table, const char *text)
{
    return *text ? utf8_copy(&table->result->arena, text, strlen(text)) : NULL;
}

static void add_row(struct table *table, const struct process *process,
                    const struct jvm_facts *facts)
{
    const struct passwd *user = getpwuid(process->uid);
    char user_number[sizeof "4294967295"];
    snprintf(user_number, sizeof user_number, "%u", process->uid);
    table_row(table, 0);
    table_number(table, process->pid);
    table_text(table, clean(table, user ? user->pw_name : user_number));
    table_number(table, process->inner_pid != process->pid ? (double)process->inner_pid : NAN);
    table_text(table, clean(table, facts->version));
    table_number(table, (double)process->age_ns);
    table_number(table, facts->state == JVM_ATTACHABLE);
    table_text(table, clean(table, facts->command));
    if (facts->state != JVM_ATTACHABLE) {
        result_note(table->result, "Process %d %s.", process->pid,
                    jvm_state_obstacle(facts->state));
    }
}

/* Of another user's process, only the name tells that it is a JVM. */
static bool add_if_jvm(struct table *table, pid_t pid)
{
    struct process process;
    struct error ignored = {0};
    if (pid <= 0 || !process_open(&process, pid, &ignored)) {
        return false;
    }
    struct jvm_facts facts = {.state = JVM_ABSENT};
    if (process.thread_count >= MIN_JVM_THREADS) {
        jvm_facts_read(&process, &facts);
    }
    bool is_jvm = facts.state == JVM_UNREADABLE ? strcmp(process.name, "java") == 0
                                                : facts.state != JVM_ABSENT;
    if (is_jvm) {
        add_row(table, &process, &facts);
    }
    process_close(&process);
    return is_jvm;
}

static int run(const struct arguments *arguments, struct error *error)
{
    if (arguments->operands.count > 0) {
        error_usage(error, "ps takes no operand");
        return EXIT_FAILED;
    }
    DIR *processes = opendir("/proc");
    if (!processes) {
        error_from_errno(error, "/proc", "list it");
        return EXIT_FAILED;
    }
    struct result result = {0};
    struct table *table = result_table(&result, TABLE_ROWS, "rows", NULL);
    table_columns(table, COLUMNS, COUNT_OF(COLUMNS));
    bool found = false;
    for (struct dirent *entry = NULL; table && (entry = readdir(processes));) {
        found |= add_if_jvm(table, (pid_t)strtol(entry->d_name, NULL, 10));
    }
    closedir(processes);
    if (!found) {
        result_note(&result, "No JVM is running, as far as this user and PID namespace can see.");
    }
    bool written = output_result(arguments, &result, error);
    result_release(&result);
    return written ? EXIT_OK : EXIT_FAILED;
}

const struct command ps_command = {
    .name = "ps",
    .summary = "List the running JVMs",
    .usage = "[FLAGS]",
    .description = "JVMs in containers are listed too, with the id that they have inside. Give\n"
                   "'jvmprof record --pid' the id in the first column. No JVM is signalled.\n",
    .examples = "  jvmprof ps\n"
                "  sudo jvmprof ps --json\n",
    .flags = {OUTPUT_FLAGS},
    .run = run,
};
