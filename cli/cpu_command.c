// Hands over to refract-cpu, which lies beside this program or on the PATH.
#include "cpu_command.h"

#include <stdlib.h>
#include <string.h>
#ifndef _WIN32
#include <unistd.h>
#endif

#include "output.h"

#define PROGRAM "refract-cpu"

enum {
    PATH_SIZE = 4096
};

void cpu_command_hand_over(int argc, char **argv)
{
    if (argc < 2 || (strcmp(argv[1], "run") != 0 && strcmp(argv[1], "render") != 0 &&
                     strcmp(argv[1], "test") != 0))
        return;
#ifndef _WIN32
    char path[PATH_SIZE + sizeof PROGRAM] = {0};
    if (readlink("/proc/self/exe", path, PATH_SIZE) < 0)
        strncpy(path, argv[0], PATH_SIZE);
    char *slash = strrchr(path, '/');
    if (slash) {
        memcpy(slash + 1, PROGRAM, sizeof PROGRAM);
        execv(path, argv);
    }
    execvp(PROGRAM, argv);
#endif
    output_print_error("error: this command needs the program " PROGRAM
                       ", which is not installed\n");
    exit(EXIT_FAILURE);
}
