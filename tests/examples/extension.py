"""Tells whether the CPython extension can be built for this Python, as a program by its status."""
import sys
import sysconfig

IS_SUPPORTED = (sys.implementation.name == "cpython" and (3, 11) <= sys.version_info[:2] <= (3, 13)
                and not sysconfig.get_config_var("Py_GIL_DISABLED"))
REQUIREMENT = "the extension needs CPython 3.11 to 3.13, with the GIL"

if __name__ == "__main__":
    sys.exit(not IS_SUPPORTED)
