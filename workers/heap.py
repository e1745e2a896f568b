"""Keeps the memory that one batch frees for the next.

By default glibc returns large arrays to the system at once, and faulting their pages in again costs about as much as
classifying.
"""

import ctypes
import platform

import numpy as np

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8  # from malloc.h
MEGABYTE = 1 << 20
WORKING_MEGABYTES = 48


def keep_heap() -> None:
    """Call before any thread starts."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_ARENA_MAX, 1)
        mallopt(M_MMAP_THRESHOLD, 32 * MEGABYTE)
        mallopt(M_TRIM_THRESHOLD, 2 * WORKING_MEGABYTES * MEGABYTE)


def touch_heap() -> None:
    """Spares the first batches those faults too."""
    blocks = [np.ones(MEGABYTE, np.uint8) for _ in range(WORKING_MEGABYTES)]
    blocks.clear()
