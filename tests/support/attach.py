"""Sends diagnostic commands to a JVM that a test started, through HotSpot's attach socket.

jcmd does the same, but starts a second JVM for each command. This code is independent of
hprof-dump's, because the tests compare that tool with it.
"""
import os
import signal
import socket
import struct
import time
from pathlib import Path

TIMEOUT_SECONDS = 600
POLL_SECONDS = 0.01


def socket_path(process):
    return Path(f"/tmp/.java_pid{process.pid}")


def connect(process):
    """Returns a connection to the process's listener, or None if it has none yet."""
    connection = socket.socket(socket.AF_UNIX)
    if connection.connect_ex(os.fspath(socket_path(process))):
        connection.close()
        return None
    credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    assert struct.unpack("3i", credentials)[0] == process.pid, "another process owns the socket"
    return connection


def wake(process, folder):
    """Starts the listener of a JVM whose working directory is `folder`, and connects to it."""
    trigger = folder / f".attach_pid{process.pid}"
    trigger.touch()
    process.send_signal(signal.SIGQUIT)
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (connection := connect(process)):
        assert process.poll() is None and time.monotonic() < deadline, "the JVM does not listen"
        time.sleep(POLL_SECONDS)
    trigger.unlink()
    return connection


def jcmd(process, folder, command):
    """Returns what the command printed."""
    with connect(process) or wake(process, folder) as connection:
        connection.settimeout(TIMEOUT_SECONDS)
        # The protocol's version, the operation, and always three arguments.
        connection.sendall(f"1\0jcmd\0{command}\0\0\0".encode())
        with connection.makefile(encoding="utf-8", errors="replace") as reply:
            status, text = reply.readline(), reply.read()
    assert status == "0\n", f"{command} failed with status {status}{text}"
    return text


def remove_socket(process):
    """A JVM that is killed would leave its socket behind. Its pid is ours until it is reaped."""
    if process.returncode is None:
        socket_path(process).unlink(missing_ok=True)
