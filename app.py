"""Starts the app. It takes the options of `python -m cyclegan app`."""

import sys

from cyclegan.cli import main

if __name__ == "__main__":
    sys.exit(main(["app", *sys.argv[1:]]))
