// `refract run`, `render` and `test` are another program, so that a compile loads none of their
// libraries.
#ifndef REFRACT_CLI_CPU_COMMAND_H
#define REFRACT_CLI_CPU_COMMAND_H

// Returns only if the arguments name none of them.
void cpu_command_hand_over(int argc, char **argv);

#endif
