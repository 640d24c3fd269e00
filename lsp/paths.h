// Paths in one form, by which a file is known: absolute, with forward slashes, without dots.
#ifndef REFRACT_LSP_PATHS_H
#define REFRACT_LSP_PATHS_H

#include "storage.h"

bool lsp_is_absolute(const char *path);
// `folder` counts only if the path is relative.
char *lsp_resolve(Region *region, const char *folder, const char *path);
// The folder of a root is itself.
char *lsp_folder_of(Region *region, const char *path);
const char *lsp_name_of(const char *path);

// A document that is in no file, such as untitled:1, gets a path that leads nowhere.
char *lsp_path_of_uri(Region *region, const char *uri);
char *lsp_uri_of_path(Region *region, const char *path);

// Sorted, and without those that start with a dot. The names of folders end in a slash.
Words lsp_list_folder(Region *region, const char *folder);
// The path as the disk spells it, or NULL if it is not there in any case of its letters.
const char *lsp_correct_case(Region *region, const char *path);

#endif
