// Preloaded, this keeps `stacker` from learning a thread's stack, as on Android, and reports each stack that it maps.

#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

int pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes) {
    return ENOSYS;
}

void *mmap(void *address, size_t length, int protection, int flags, int file, off_t offset) {
    if (protection == PROT_NONE) {
        fputs("new stack\n", stderr);
    }
    return (void *)syscall(SYS_mmap, address, length, protection, flags, file, offset);
}
