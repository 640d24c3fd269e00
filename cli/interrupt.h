// Puts off an interrupt while temporary files exist, so that none is left behind.
#ifndef REFRACT_CLI_INTERRUPT_H
#define REFRACT_CLI_INTERRUPT_H

#include <stdbool.h>

void interrupt_start(void);

// Any number of threads may be between these two. A second interrupt is never put off.
// The first returns false, and holds nothing, if the process is about to end.
bool interrupt_hold(void);
void interrupt_release(void);

#endif
