"""A progress bar on standard error, if that is a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(first_label: str) -> Iterator[Callable[[str, int, int], None]]:
    """Yields a function that takes a label, the steps done and their total."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    console.quiet = not console.is_terminal  # older versions end even a disabled bar with a line
    columns = SpinnerColumn(), TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(first_label, total=None)
        yield lambda label, done, total: bar.update(task, description=label, completed=done, total=total)
