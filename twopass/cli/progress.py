"""A progress bar on standard error, if that is a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(first_label: str) -> Iterator[Callable[[str, int, int], None]]:
    """Yields a function that takes a label, the steps done and their total."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda label, done, total: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(first_label, total=None)
        yield lambda label, done, total: bar.update(task, description=label, completed=done, total=total)
