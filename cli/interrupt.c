// The signal's handler runs once. The signal is raised again when nobody holds it off any more.
#include "interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

static atomic_int holder_count;
static atomic_int pending_signal;

static void raise_if_due(void)
{
    if (pending_signal && !holder_count)
        (void)raise(pending_signal);
}

static void handle(int number)
{
    (void)signal(number, SIG_DFL);
    pending_signal = number;
    raise_if_due();
}

void interrupt_start(void)
{
    static const int numbers[] = {SIGINT, SIGTERM};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        if (signal(numbers[i], handle) == SIG_IGN)
            (void)signal(numbers[i], SIG_IGN);
    }
#ifdef SIGXFSZ
    // The write then fails, as it does on a full disk.
    (void)signal(SIGXFSZ, SIG_IGN);
#endif
}

bool interrupt_hold(void)
{
    holder_count++;
    if (!pending_signal)
        return true;
    interrupt_release();
    return false;
}

void interrupt_release(void)
{
    holder_count--;
    raise_if_due();
}
