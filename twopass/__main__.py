"""The program."""

import gc

from twopass.garbage import collecting_seldom


@collecting_seldom()
def run() -> None:
    from twopass.cli import main

    try:
        main()
    finally:
        gc.freeze()  # or Python would search all its modules for cycles on the way out


if __name__ == "__main__":
    run()
