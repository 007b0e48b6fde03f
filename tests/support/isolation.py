"""Prefixes that run a command in namespaces of its own, or as another user.

Each skips the test where the system does not allow that.
"""
import os
import subprocess
import unittest

NOBODY = 65534


def unshare(*options):
    words = ["unshare", *([] if os.geteuid() == 0 else ["--map-root-user"]), "--mount", *options]
    if subprocess.run([*words, "true"], capture_output=True).returncode:
        raise unittest.SkipTest("this system does not allow new namespaces")
    return words


def container(tmp_size="512m"):
    """As pid 1 with a /tmp of its own, into which the working directory's classes are copied."""
    script = (f'mount -t tmpfs -o size={tmp_size} none /tmp && mkdir -p "$PWD" || exit; '
              'cp ./*.class "$PWD"; cd "$PWD" && exec "$@"')
    return [*unshare("--pid", "--fork", "--kill-child", "--mount-proc"), "sh", "-c", script, "-"]


def small_disk(folder, size):
    """With a file system of that size on `folder`, whose listing is printed afterwards."""
    script = f'mount -t tmpfs -o size={size} none "$0" || exit 99; "$@"; s=$?; ls -A "$0"; exit $s'
    return [*unshare(), "sh", "-c", script, folder]


def other_user():
    if os.geteuid() != 0:
        raise unittest.SkipTest("only root can run a process as another user")
    return ["sh", "-c", 'chmod -R a+rX . && exec "$@"', "-", "setpriv", f"--reuid={NOBODY}",
            f"--regid={NOBODY}", "--clear-groups"]


def only_child(pid):
    child, = subprocess.check_output(["pgrep", "-P", str(pid)]).split()
    return int(child)
