#include "transport.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>
#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <windows.h>
#else
#include <poll.h>
#endif

#define LENGTH_FIELD "Content-Length:"

enum {
    READ_SIZE = 1 << 16,
    MAX_HEADER_SIZE = 1 << 12,
    MAX_MESSAGE_SIZE = 1 << 28,
};

void lsp_open_transport(void)
{
#ifdef _WIN32
    _setmode(STDIN_FILENO, _O_BINARY);
    _setmode(STDOUT_FILENO, _O_BINARY);
#endif
}

static bool read_more(Inbox *inbox)
{
    Text *bytes = &inbox->bytes;
    if (inbox->taken)
        lsp_replace(bytes, 0, inbox->taken, "", 0);
    inbox->taken = 0;
    ssize_t count;
    do
        count = read(STDIN_FILENO, lsp_reserve(bytes, READ_SIZE), READ_SIZE);
    while (count < 0 && errno == EINTR);
    bytes->size += count > 0 ? (size_t)count : 0;
    bytes->data[bytes->size] = '\0';
    return count > 0;
}

static const char *refuse_header(void)
{
    fputs("refract lsp: error: a message lacks a Content-Length of at most 256 MiB\n", stderr);
    return NULL;
}

const char *lsp_receive(Inbox *inbox, size_t *size)
{
    static const char blank_line[] = "\r\n\r\n";
    const char *end;
    while (!inbox->bytes.data || !(end = strstr(inbox->bytes.data + inbox->taken, blank_line))) {
        if (inbox->bytes.size - inbox->taken > MAX_HEADER_SIZE)
            return refuse_header();
        if (!read_more(inbox))
            return NULL;
    }
    *size = SIZE_MAX;
    for (const char *line = inbox->bytes.data + inbox->taken; line < end;
         line = strchr(line, '\n') + 1) {
        if (strncasecmp(line, LENGTH_FIELD, strlen(LENGTH_FIELD)) == 0)
            *size = strtoul(line + strlen(LENGTH_FIELD), NULL, 10);
    }
    if (*size > MAX_MESSAGE_SIZE)
        return refuse_header();
    inbox->taken = (size_t)(end - inbox->bytes.data) + strlen(blank_line);
    while (inbox->bytes.size - inbox->taken < *size) {
        if (!read_more(inbox))
            return NULL;
    }
    inbox->taken += *size;
    return inbox->bytes.data + inbox->taken - *size;
}

bool lsp_has_mail(const Inbox *inbox)
{
    if (inbox->taken < inbox->bytes.size)
        return true;
#ifdef _WIN32
    DWORD count = 0;
    return PeekNamedPipe(GetStdHandle(STD_INPUT_HANDLE), NULL, 0, NULL, &count, NULL) && count;
#else
    return poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) > 0;
#endif
}

void lsp_send(const Text *message)
{
    printf(LENGTH_FIELD " %lu\r\n\r\n", (unsigned long)message->size);
    fwrite(message->data, 1, message->size, stdout);
    fflush(stdout);
}
