// Messages on standard input and output, each after a header that gives its length.
#ifndef REFRACT_LSP_TRANSPORT_H
#define REFRACT_LSP_TRANSPORT_H

#include "storage.h"

typedef struct Inbox {
    Text bytes;
    size_t taken;
} Inbox;

void lsp_open_transport(void);
// The message lasts until the next call. NULL at the end of the input, and after a bad header.
const char *lsp_receive(Inbox *inbox, size_t *size);
// Whether the client has sent more already.
bool lsp_has_mail(const Inbox *inbox);
void lsp_send(const Text *message);

#endif
