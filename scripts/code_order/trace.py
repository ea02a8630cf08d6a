"""Which functions of an x86-64 program run: each begins with a breakpoint, which its first call takes away."""

import ctypes
import os
import signal
import struct
import sys
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

TRACE_ME, PEEK_USER, POKE_USER, CONTINUE, SET_OPTIONS = 0, 3, 6, 7, 0x4200
# Follow fork, vfork and clone; report exec as an event; end the tracees with the tracer.
OPTIONS = 0x2 | 0x4 | 0x8 | 0x10 | 0x100000
WAIT_FOR_THREADS_TOO = 0x40000000
INSTRUCTION_POINTER = 16 * 8
BREAKPOINT = 0xCC

LIBC = ctypes.CDLL(None)
LIBC.ptrace.argtypes = [ctypes.c_long] * 4
LIBC.ptrace.restype = ctypes.c_long


def first_calls(binary: Path, addresses: Iterable[int], copy: Path, work: Callable[[], None]) -> list[int]:
    """Runs `work`, which must use `copy` and leave no process, and returns the `addresses` reached, in order."""
    original = binary.read_bytes()
    shift = code_shift(original)
    offsets = {address - shift for address in addresses}
    marked = bytearray(original)
    for offset in offsets:
        marked[offset] = BREAKPOINT
    copy.write_bytes(marked)
    copy.chmod(0o755)

    child = start_traced(work)
    reached: dict[int, None] = {}
    with suppress(ChildProcessError):
        while True:
            thread, status = os.waitpid(-1, WAIT_FOR_THREADS_TOO)
            if not os.WIFSTOPPED(status):
                if thread == child and status != 0:
                    sys.exit("The traced run failed.")
                continue
            passed_on = 0 if status >> 16 or os.WSTOPSIG(status) == signal.SIGSTOP else os.WSTOPSIG(status)
            if passed_on == signal.SIGTRAP:
                address = LIBC.ptrace(PEEK_USER, thread, INSTRUCTION_POINTER, 0) - 1
                # SBCL has traps of its own.
                if (offset := offset_in(copy, thread, address)) in offsets:
                    with open(f"/proc/{thread}/mem", "r+b", buffering=0) as memory:
                        os.pwrite(memory.fileno(), original[offset : offset + 1], address)
                    LIBC.ptrace(POKE_USER, thread, INSTRUCTION_POINTER, address)
                    reached[offset + shift], passed_on = None, 0
            LIBC.ptrace(CONTINUE, thread, 0, passed_on)
    return list(reached)


def start_traced(work: Callable[[], None]) -> int:
    if child := os.fork():
        os.waitpid(child, 0)
        LIBC.ptrace(SET_OPTIONS, child, 0, OPTIONS)
        LIBC.ptrace(CONTINUE, child, 0, 0)
        return child
    try:
        if LIBC.ptrace(TRACE_ME, 0, 0, 0) != 0:
            raise OSError("this system does not allow ptrace")
        signal.raise_signal(signal.SIGSTOP)
        work()
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def code_shift(elf: bytes) -> int:
    """The address of the executable segment, less its place in the file."""
    table, size, count = struct.unpack_from("<Q14xHH", elf, 32)
    segments = (struct.unpack_from("<IIQQ", elf, table + number * size) for number in range(count))
    return next(int(address - offset) for kind, flags, offset, address in segments if kind == 1 and flags & 1)


def offset_in(program: Path, thread: int, address: int) -> int:
    """-1 if `address` is not in `program`."""
    inode = str(program.stat().st_ino)
    for line in Path(f"/proc/{thread}/maps").read_text().splitlines():
        span, _, offset, _, mapped, *_ = line.split()
        start, end = (int(bound, 16) for bound in span.split("-"))
        if start <= address < end and mapped == inode:
            return address - start + int(offset, 16)
    return -1
