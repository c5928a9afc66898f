"""The examples on a page of the docs, and the output that the page shows for them.

A comment on the line above a block says how it is tested:

    <!-- needs: a key -->     The example is not run.
    <!-- file: plan.txt -->   The text is from this file, and not from what the last example printed.
    <!-- sketch -->           The text is no program's output.

In a text, a line `…` stands for lines that are left out, and `…` within a line for part of it.
"""

import re
from difflib import SequenceMatcher

GAP = "…"
BLOCK = re.compile(
    r"^(?:<!-- (?P<mark>needs|file|sketch):? ?(?P<detail>.*?) ?-->\n+)?```(?P<language>\w*)\n(?P<body>(?s:.*?))^```",
    re.MULTILINE,
)


def commands_in(script):
    """The lines of a shell example that run `twopass` or `echo`, without the installing that may come first."""
    lines = (line.rpartition("&& .venv/bin/")[2] for line in script.replace("\\\n", "").splitlines())
    return [line for line in lines if line.startswith(("twopass ", "echo "))]


def is_runnable(block):
    is_code = block["language"] == "python" or (block["language"] == "sh" and commands_in(block["body"]))
    return bool(is_code) and block["mark"] != "needs"


def excerpt(output, shown):
    """The part of `output` that `shown` is meant to show. It equals `shown` only if that is true to the output."""
    lines, wanted = [line.rstrip() for line in output.splitlines()], shown.splitlines()
    chosen = {} if GAP in wanted else dict(enumerate(lines))
    start = 0
    for text in (text for text in wanted if text != GAP and lines):
        pattern = ".*".join(map(re.escape, text.split(GAP)))
        found = next((n for n in range(start, len(lines)) if re.fullmatch(pattern, lines[n])), None)
        if found is not None:
            chosen[found], start = text, found + 1
        else:
            closest = max(range(len(lines)), key=lambda n: SequenceMatcher(None, text, lines[n]).ratio())
            chosen.setdefault(closest, lines[closest])
    kept = [chosen.get(n, GAP) for n in range(len(lines)) if n in chosen or n == 0 or n - 1 in chosen]
    return "".join(f"{line}\n" for line in kept)
