"""A chat model's answer, in the layouts that models use."""

import json

import pytest

from twopass import InputError
from twopass.files import read_items
from twopass.intake.values import text_in

IDEAS = [
    ("Bike racks", "Put covered bike racks at every school gate."),
    ("Tool library", "Lend drills and ladders from the town hall."),
    ("Bike racks", "Every school gate gets a covered rack for bikes."),
    ("Market day", "Close the square to cars on Saturday mornings."),
]
HELLO, BYE = "Certainly! Here are four ideas:\n\n", "\n\nEach of them could start this year."


def each(template, between="\n\n", start=0, stop=4):
    return between.join(template.format(n=n, title=t, text=x) for n, (t, x) in list(enumerate(IDEAS, 1))[start:stop])


def in_sections(heading, template, between="\n"):
    return "\n\n".join(
        f"{heading.format(n=n, name=name)}\n\n{each(template, between, 2 * n - 2, 2 * n)}"
        for n, name in ((1, "Soon"), (2, "Later"))
    )


TABLE = "| No. | **Idea** | Detail |\n|:--|---|--:|\n" + each("| {n} | {title} | {text} |", "\n")
RECORDS = json.dumps({"ideas": [{"title": title, "text": text} for title, text in IDEAS]}, indent=1)
LAYOUTS = {
    "numbers": each("{n}. {title}: {text}", "\n"),
    "numbers over lines": each("{n}) {title}\n{text}"),
    "numbers over paragraphs": each("{n}. **{title}**\n\n{text}\n\nIt is cheap."),
    "numbers that are all one": each("1. **{title}**\n\n{text}"),
    "numbers over loose bullets": each("{n}. **{title}**\n- {text}\n- Cheap"),
    "numbers over steps": each("{n}. {title}\n   1. {text}\n   2. Tell people"),
    "bold numbers": each("**{n}. {title}**\n{text}"),
    "bold numbers over bullets": each("**{n}.** {title}\n* {text}\n* Quick"),
    "bold numbers over labels": each("**Idea {n}: {title}**\n\n**What:** {text}\n\n**Cost:** low"),
    "named numbers": each("Idea {n}: {title}\n{text}"),
    "bold titles": each("**{title}**\n\n{text}"),
    "bold leads": each("**{title}:** {text}"),
    "labels": each("**Idea:** {title}\n\n**Why:** {text}"),
    "headings": "# Ideas\n\n" + each("## {title}\n\n{text}") + "\n\n## Conclusion\n\nStart small.",
    "headings between rules": each("### 💡 {n}. {title}\n{text}", "\n\n---\n\n") + "\n\n---",
    "headings over bullets": each("### {n}. {title}\n- {text}\n- Popular"),
    "headings over headings": each("## {title}\n\n### What\n{text}\n\n### Cost\nLow."),
    "headings over code": each("## {n}. {title}\n{text}\n```sh\nmake it\n```"),
    "sections of bullets": in_sections("## {name}", "- {title}: {text}"),
    "numbered sections of titles": in_sections("### {n}. {name}", "- **{title}** – {text}"),
    "bold sections of numbers": in_sections("**{name}**", "{n}. {title}: {text}"),
    "numbers as sections": in_sections("{n}. **{name}**", "   - **{title}**: {text}"),
    "sections of headings": in_sections("## {name}", "### {title}\n{text}"),
    "bullets, then tips": each("* {title}: {text}", "\n") + "\n\n**Tips:**\n\n* Ask around\n* Start small",
    "titles, then remarks": each("{n}. **{title}**: {text}", "\n") + "\n\nBear in mind:\n- Money\n- Time",
    "a table, then notes": TABLE + "\n\nNotes:\n- Costs vary\n- Ask first",
    "a fence": f"```json\n{RECORDS}\n```",
    "a fence, then bullets": f"```json\n{RECORDS}\n```\n\n- Valid JSON\n- Four items\n- No IDs",
    "a fence of Markdown": "```markdown\n" + each("- {title}: {text}", "\n") + "\n```",
    "a fence for each": each('```json\n{{"title": "{title}", "text": "{text}"}}\n```'),
    "a fence of Python": "```python\nideas = [\n" + each('    "{title}: {text}",', "\n") + "\n]\n```",
    "bold numbers on adjacent lines": each("**{n}. {title}** – {text}", "\n"),
    "copied with tabs": each("\t{n}.\t{title}\n\t•\t{text}", "\n"),
    "headings over a repeated line": each("## {title}\n- {text}\n- Low risk"),
    "keycaps, then a verdict": each("### {n}\ufe0f\u20e3 {title}\n{text}") + "\n\n### Bottom line\nStart small.",
    "numbers, then questions": each("{n}. {title}: {text}", "\n") + "\n\nIt would help to know:\n\n- Budget?\n- Dates?",
    "titles, then more": "## Best\n"
    + each("{n}. **{title}**: {text}", "\n", 0, 3)
    + "\n## More\n"
    + each("- {title}: {text}", "", 3),
    "two tables": TABLE.replace("| 3 |", "\n| No. | Plan | Detail |\n|--|--|--|\n| 3 |"),
    "bare JSON": RECORDS,
}


@pytest.fixture
def read(read):
    return lambda text, name="answer.md", **layout: read(name, text, **layout)


@pytest.mark.parametrize("name", ["answer.md", "-"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_repeated_unit_is_found_and_the_talk_is_named(read, layout, name):
    items = read(HELLO + LAYOUTS[layout] + BYE, name)
    texts = list(map(text_in, items))
    assert len(texts) == 4
    assert all(title in found and text in found for found, (title, text) in zip(texts, IDEAS, strict=True))
    assert not any(word in found for found in texts for word in ("Certainly", "this year", "Start small", "Later"))
    assert "Left out: lines 1, " in items.notes[0]


def test_front_matter_is_no_item(read):
    items = read("---\ntags:\n- a\n- b\n---\n- Bus\n- Wall\n")
    assert (items, "lines 2–4" in items.notes[0]) == (["Bus", "Wall"], True)


def test_a_clean_list_needs_no_note(read):
    assert [read(text).notes for text in ("- Bus\n- Wall\n", TABLE)] == [[], []]


def test_deep_nesting_loses_nothing_or_is_refused(read):
    def nested(depth):
        return "".join(f"{'  ' * level}- level {level}\n" for level in range(depth)) + "- Wall\n"

    first, second = read(nested(40))
    assert (first.splitlines()[-1], second) == ("level 39", "Wall")
    with pytest.raises(InputError, match="nested deeper than the limit"):
        read(nested(150))


def test_two_series_of_like_weight_need_a_choice(read):
    text = LAYOUTS["numbers"] + "\n\n" + TABLE
    with pytest.raises(InputError, match=r"4 rows from line 8.*--unit"):
        read(text)
    assert [type(read(text, unit=unit)[0]) is str for unit in ("numbers", "rows")] == [True, False]
    assert read("A bus\nat night\n\nA wall", unit="paragraphs") == ["A bus at night", "A wall"]


def test_a_cell_too_many_is_not_dropped(read):
    with pytest.raises(InputError, match="line 3: more cells than the header"):
        read("| Idea |\n|---|\n| this | or that |\n")


def test_a_cut_off_fence_names_the_fault(read):
    with pytest.raises(InputError, match="not valid JSON"):
        read(f"{HELLO}```json\n{RECORDS[:-30]}")


def test_what_is_named_like_an_aside_may_be_the_list_or_an_item(read):
    assert len(read("## Went well\n- Pairing\n## Next steps\n" + each("- {text}", "\n"))) == 5
    assert len(read("\n".join(f"## {title}\nAdd it." for title in ("Search", "Notes", "Tips", "Themes")))) == 4


@pytest.mark.parametrize(
    "text",
    [
        "Bus\n- 5 degrees is too cold\nWall\n1. FC Köln kit\nPier",
        "Bus\nWall\nPier\n- Tram\n- Park",
        "Error 404: gone\n\nSlow\n\nError 500: down",
        "# now\nBus\nWall\n\n# later\nPier\nTram",
        'Crash\nSlow\n{"error": "timeout", "message": "no answer came"}',
    ],
)
def test_lines_stay_lines(read, text):
    assert read(text, "a.txt") == [line for line in text.splitlines() if line]


def test_plain_text_from_a_chat(read):
    assert read(each("{title}\n{text}"), "a.txt") == list(map("\n".join, IDEAS))
    assert read(HELLO + "Bus\nWall\n\nLet me know what you think.", "a.txt") == ["Bus", "Wall"]


def test_a_no_break_space_after_one_number_does_not_join_two_items(tmp_path):
    (tmp_path / "ideas.md").write_text("1. Night buses\n2.\xa0Street trees\n3. Sunday library\n", encoding="utf-8")
    assert read_items(tmp_path / "ideas.md") == ["Night buses", "Street trees", "Sunday library"]


def test_a_terminals_colour_codes_hide_no_item(read):
    assert read("1. Plant trees\n\x1b[1m2.\x1b[0m Open a library\n") == ["Plant trees", "Open a library"]
