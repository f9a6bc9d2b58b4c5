"""The `fastsweep` command."""

import signal
import sys

from . import _native


def _connect(address: str) -> object:
    try:
        from ._cluster import connect
    except ModuleNotFoundError as error:
        raise _native.UsageError("`--cluster` needs Dask: install fastsweep with its `cluster` extra") from error
    return connect(address)


def main() -> None:
    # The journal makes it safe to stop at any moment.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.main(["fastsweep", *sys.argv[1:]], _connect))


if __name__ == "__main__":
    main()
