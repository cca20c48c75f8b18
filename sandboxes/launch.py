"""The script that starts a worker. Its first argument says where this package and mini-racer are installed."""

import os
import sys

if __name__ == "__main__":
    sys.path += sys.argv[1].split(os.pathsep)
    from sandboxes.worker import main

    main(*sys.argv[2:])
