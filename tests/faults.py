"""Faults for `support.run_cli` to prepare in the command's process."""

import os
import resource
import signal
import sys


def signal_while_saving(number, folder):
    """The signal comes as the command is about to move its first file into `folder`."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    sent = []

    def watch(event, arguments):
        if event == "os.rename" and str(folder) in str(arguments[1]) and not sent:
            sent.append(True)
            os.kill(os.getpid(), number)

    sys.addaudithook(watch)


def fill_disk():
    """No file can grow past a few lines, which the error message needs."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (900, 900))


def close_pipe(descriptor):
    word_states, writing = os.pipe()
    os.close(word_states)
    os.dup2(writing, descriptor)


def cap_memory(more_bytes):
    with open("/proc/self/statm") as file:  # noqa: PTH123
        limit = int(file.read().split()[5]) * resource.getpagesize() + more_bytes
    resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))
