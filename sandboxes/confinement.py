"""seccomp and Landlock, which permanently take rights away from a Linux process. Each says whether it was applied."""

import ctypes
import errno
import os
import struct
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

# All that V8 and the worker's loop need once they have started.
ALLOWED_CALLS = """
    read write pread64 writev close recvfrom sendto epoll_wait epoll_pwait epoll_ctl
    brk mmap munmap mremap mprotect madvise pkey_mprotect pkey_alloc pkey_free membarrier
    futex rseq set_robust_list sched_yield sched_getaffinity getcpu exit exit_group restart_syscall
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack setitimer
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time select pselect6
    getpid getppid gettid getrandom getrusage
""".split()  # noqa: SIM905

SECCOMP_ALLOW, SECCOMP_ERRNO, SECCOMP_ALL_THREADS = 0x7FFF0000, 0x00050000, 4
EQUAL, MASKED_EQUAL = 4, 7
CLONE_THREAD = 0x10000

LANDLOCK_CREATE, LANDLOCK_ADD, LANDLOCK_RESTRICT = 444, 445, 446
LANDLOCK_EVERY_FILE_RIGHT = (1 << 13) - 1
LANDLOCK_EXECUTE, LANDLOCK_READ_FILE, LANDLOCK_READ_FOLDER = 1, 4, 8
NO_NEW_PRIVILEGES = 38


def computing_only() -> Callable[[], bool]:
    """Build a seccomp allowlist, and return a function that applies it to every thread.

    The process can then open no file or socket, start no program, and signal no other process.
    """
    try:
        seccomp = ctypes.CDLL("libseccomp.so.2")
    except OSError:
        return lambda: False
    seccomp.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(seccomp.seccomp_init(SECCOMP_ERRNO | errno.EPERM))

    def rule(name: str, action: int = SECCOMP_ALLOW, first_argument: tuple[int, int, int] | None = None) -> None:
        test = struct.pack("IIQQ", 0, *first_argument) if first_argument else None
        number = seccomp.seccomp_syscall_resolve_name(name.encode())
        seccomp.seccomp_rule_add_array(rules, action, number, int(test is not None), test)

    for name in ALLOWED_CALLS:
        rule(name)
    rule("tgkill", first_argument=(EQUAL, os.getpid(), 0))
    rule("clone", first_argument=(MASKED_EQUAL, CLONE_THREAD, CLONE_THREAD))
    # A filter cannot read clone3's flags. This answer makes libc fall back to clone.
    rule("clone3", SECCOMP_ERRNO | errno.ENOSYS)
    return lambda: bool(
        seccomp.seccomp_attr_set(rules, SECCOMP_ALL_THREADS, 1) == 0 and seccomp.seccomp_load(rules) == 0
    )


def allow_only_files(readable: Iterable[Path], writable: Iterable[Path] = ()) -> bool:
    """Use Landlock to limit this thread, and what it starts later, to these paths.

    A file that is listed in `readable` may also be executed. The files in a listed folder may not.
    """
    if sys.platform != "linux":
        return False
    libc = ctypes.CDLL(None)
    ruleset = libc.syscall(LANDLOCK_CREATE, struct.pack("Q", LANDLOCK_EVERY_FILE_RIGHT), ctypes.c_size_t(8), 0)
    if ruleset < 0:
        return False
    try:
        rules = {
            path: LANDLOCK_READ_FILE | (LANDLOCK_READ_FOLDER if path.is_dir() else LANDLOCK_EXECUTE)
            for path in readable
        }
        for path, rights in (rules | dict.fromkeys(writable, LANDLOCK_EVERY_FILE_RIGHT)).items():
            descriptor = os.open(path, os.O_PATH)
            libc.syscall(LANDLOCK_ADD, ruleset, 1, struct.pack("=Qi", rights, descriptor), 0)
            os.close(descriptor)
        libc.prctl(NO_NEW_PRIVILEGES, *map(ctypes.c_ulong, (1, 0, 0, 0)))
        return bool(libc.syscall(LANDLOCK_RESTRICT, ruleset, 0) == 0)
    finally:
        os.close(ruleset)
