// The language server behind `refract lsp`. It uses only the library's public headers.
#ifndef REFRACT_LSP_LSP_H
#define REFRACT_LSP_LSP_H

// Serves one editor on standard input and output. Returns the exit status.
int lsp_main(char **arguments);

#endif
