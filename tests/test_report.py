"""The page as a file, and the notebook's table. The tests in browser/ use the page."""

import re
from html.parser import HTMLParser

from tests.fixtures import FORMAT_1, HOSTILE
from tests.support.results import result_of
from tests.support.scripted import Scripted
from twopass import deduplicate, load_result
from twopass.cli.summary import summary
from twopass.models.findings import Finding
from twopass.report import report_of

RESULT = load_result(FORMAT_1)


def tags_in(html):
    parser, tags = HTMLParser(), []
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    parser.feed(html)
    return tags


def test_the_page_refers_to_nothing_outside_itself(cli, tmp_path):
    assert cli("report", FORMAT_1, "-o", tmp_path / "page.html") == (0, "", "")
    assert not re.search(r"\b(src|href)=|url\(|@import|https?:", (tmp_path / "page.html").read_text())


def test_a_new_only_page_holds_only_what_it_shows():
    groups = ["old", "old-member"], ["known", "seen-member", "fresh"], ["new"], ["alike"], ["dropped"]
    ids = [item for group in groups for item in group]
    result = result_of(*groups, alike=[("new", "alike")], texts={item: f"Text of {item}." for item in ids})
    for decision in result.decisions:
        decision.approved = decision.id not in ("fresh", "new")
        decision.justification = decision.priority_justification = decision.rank_justification = f"On {decision.id}."
    result.decisions[-1].decision, result.decisions[-1].reason = "remove", "irrelevant"
    result.findings = [Finding(kind="changed", state="note", ids=[item], message=f"On {item}.") for item in ids]
    result.decisions[4].justification += " Unlike 'old' and 'dropped'."
    whole, page = report_of(result), report_of(result, new_only=True)
    assert [item for item in ids if f"Text of {item}." in whole] == ids
    for text in ("Text of {}.", "On {}."):
        assert [item for item in ids if text.format(item) in page] == ["known", "fresh", "new", "alike"]
    assert [item for item in ids if f'"id":"{item}"' not in page] == ["old-member", "seen-member", "dropped"]


def test_reasons_name_items_by_their_titles():
    result = result_of(["u-1", "u-2"], ["it's"], texts={"u-1": "Night bus", "it's": "Sea wall"})
    result.decisions[1].justification = """It's like 'u-1', not "it's" or 'u-9'."""
    for shown in (report_of(result), summary(result), result._repr_html_()):
        assert re.search("like “Night bus”, not “Sea wall” or .{1,6}u-9", shown)


def test_the_overview_has_the_band_the_route_and_the_tokens():
    text = " ".join(re.sub("<[^>]*>", " ", report_of(RESULT)).split())
    repairs = [call for call in RESULT.calls if call.node == "repair"]
    assert "45% is within the band" in text
    assert " ".join(RESULT.route) in text
    assert f"repair ×2 2 0 {sum(call.input_tokens for call in repairs):,}" in text


def test_hostile_text_adds_no_element():
    items = [{"id": text, "text": text} for text in HOSTILE]
    result = deduplicate(items, " ".join(HOSTILE), model=Scripted(then="{}"), similarity_checks=False)
    page, table = tags_in(report_of(result)), tags_in(result._repr_html_())
    assert (page.count("script"), page.count("img")) == (2, 0)
    assert not {"script", "img"} & set(table)


def test_a_notebook_shows_every_kind_of_outcome():
    html = RESULT._repr_html_()
    assert all(text in html for text in ("5 of 11 survive", "unresolved", "removed", "accepted", "Forgive fines"))


def test_a_notebook_shows_only_the_start_of_a_long_result():
    result = deduplicate([f"Item {n}" for n in range(55)], model=Scripted(), similarity_checks=False, band="off")
    assert tags_in(result._repr_html_()).count("tr") == 51
    assert "And 5 more" in result._repr_html_()
