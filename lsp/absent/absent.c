// `refract lsp` in a build without the server.
#include <stdio.h>
#include <stdlib.h>

#include "lsp.h"

int lsp_main(char **arguments)
{
    (void)arguments;
    fputs("refract: error: this build of Refract leaves out the language server\n", stderr);
    return EXIT_FAILURE;
}
