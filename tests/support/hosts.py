"""Stands in for other hosts, by replacing functions of their libraries in one process."""
import os

from support.tools import run

PRELUDE = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/syscall.h>
#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))
"""


def replacing(library, source):
    """Builds `library` from C source, and returns an environment that preloads it."""
    run("cc", "-shared", "-fPIC", "-xc", "-", "-o", library, input=PRELUDE + source)
    return {**os.environ, "LD_PRELOAD": str(library)}
