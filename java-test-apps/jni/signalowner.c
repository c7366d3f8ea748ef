/* Preloaded into a JVM, it owns the first two signals that the agent would take, and ends the
 * process if it loses one. */
#include <signal.h>
#include <unistd.h>

#define EXIT_SIGNAL_RECEIVED 41
#define EXIT_HANDLER_REPLACED 42

static void on_signal(int number)
{
    (void)number;
    _exit(EXIT_SIGNAL_RECEIVED);
}

__attribute__((constructor)) static void take_signals(void)
{
    signal(SIGSTKFLT, on_signal);
    signal(SIGPROF, on_signal);
}

__attribute__((destructor)) static void check_signals(void)
{
    if (signal(SIGPROF, on_signal) != on_signal || signal(SIGSTKFLT, on_signal) != on_signal) {
        _exit(EXIT_HANDLER_REPLACED);
    }
}
