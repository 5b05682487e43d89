/* Looks at a program's file for what would keep `wingbeat run` from having any effect on it. */
#include "run_program.h"

#include <err.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

typedef struct image {
    const char *bytes;
    size_t size;
} image;

/* Null unless so many things of this size lie within the file. */
static const void *part(image file, uint64_t offset, uint64_t count, size_t size) {
    const bool within = offset <= file.size && count <= (file.size - offset) / size;
    return within && (size == 1 || offset % sizeof(ElfW(Addr)) == 0) ? file.bytes + offset : NULL;
}

static bool is_static(image file, const ElfW(Ehdr) * head) {
    const ElfW(Phdr) *segments = part(file, head->e_phoff, head->e_phnum, sizeof *segments);
    for (int i = 0; segments && i < head->e_phnum; i++)
        if (segments[i].p_type == PT_INTERP)
            return false;
    return segments;
}

/* A stripped program keeps the symbols that it exports, and no others. */
static bool defines(image file, const ElfW(Ehdr) * head, const char *name) {
    const ElfW(Shdr) *sections = part(file, head->e_shoff, head->e_shnum, sizeof *sections);
    for (int s = 0; sections && s < head->e_shnum; s++) {
        const ElfW(Shdr) *table = &sections[s];
        if ((table->sh_type != SHT_SYMTAB && table->sh_type != SHT_DYNSYM) ||
            table->sh_link >= head->e_shnum)
            continue;
        const uint64_t count = table->sh_size / sizeof(ElfW(Sym));
        const ElfW(Sym) *symbols = part(file, table->sh_offset, count, sizeof *symbols);
        for (uint64_t i = 0; symbols && i < count; i++) {
            const uint64_t at = sections[table->sh_link].sh_offset + symbols[i].st_name;
            const char *text = part(file, at, strlen(name) + 1, 1);
            if (symbols[i].st_shndx != SHN_UNDEF && text && strcmp(text, name) == 0)
                return true;
        }
    }
    return false;
}

static const char *fault_of_image(image file, bool fftw) {
    const ElfW(Ehdr) *head = part(file, 0, 1, sizeof *head);
    if (!head || memcmp(head->e_ident, ELFMAG, SELFMAG) != 0 ||
        head->e_ehsize != sizeof *head) /* a script, or another machine's program */
        return NULL;
    if (is_static(file, head))
        return "is linked statically";
    if (defines(file, head, "cufftDestroy") && !defines(file, head, "wingbeat_cufft_last_error"))
        return "has cuFFT linked in statically";
    if (fftw &&
        (defines(file, head, "fftw_destroy_plan") || defines(file, head, "fftwf_destroy_plan")))
        return "has FFTW linked in statically";
    return NULL;
}

/* The dynamic linker ignores the environment of a program that gains privileges. */
static const char *fault_of(const char *path, const struct stat *status, bool fftw) {
    if (status->st_mode & S_ISUID && status->st_uid != getuid())
        return "is set-user-ID";
    if (status->st_mode & S_ISGID && status->st_gid != getgid())
        return "is set-group-ID";
    if (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0)
        return "has file capabilities";
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    const size_t size = (size_t)status->st_size;
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (bytes == MAP_FAILED)
        return NULL;
    const char *fault = fault_of_image((image){bytes, size}, fftw);
    munmap(bytes, size);
    return fault;
}

/* False unless execvp would choose this file. */
static bool examine(const char *path, bool fftw) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || access(path, X_OK) != 0)
        return false;
    const char *fault = fault_of(path, &status, fftw);
    if (fault)
        warnx("%s %s, so Wingbeat cannot take over its own transforms", path, fault);
    return true;
}

void warn_if_out_of_reach(const char *command, bool fftw) {
    if (strchr(command, '/')) {
        examine(command, fftw);
        return;
    }
    const char *folders = getenv("PATH");
    for (const char *folder = folders ? folders : "/bin:/usr/bin";; folder++) {
        const int length = (int)strcspn(folder, ":");
        char path[4096];
        snprintf(path, sizeof path, "%.*s%s%s", length, folder, length ? "/" : "", command);
        folder += length;
        if (examine(path, fftw) || !*folder)
            return;
    }
}
