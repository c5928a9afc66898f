"""Text without its Markdown, HTML and list markers, for resemblance. The trained reader sees it as written."""

import html
from functools import cache

import regex
from markdown_it import MarkdownIt

# Only known tags, since List<String> and List<Integer> are content.
_BLOCK_TAG = regex.compile(
    r"(?i)</?(?:p|div|br|hr|h[1-6]|ul|ol|li|table|t[rdh]|pre|blockquote|details|summary)\b[^<>]*>"
)
_INLINE_TAG = regex.compile(
    r"(?i)</?(?:a|b|i|u|s|em|strong|span|code|font|mark|small|su[bp]|img)(?:\s[^<>=]*+=[^<>]*)?/?>"
)
_COMMENT = regex.compile(r"(?s)<!--(?:(?!<!--).)*?-->")
_CODE, _STRUCK, _PRODUCT = map(regex.compile, (r"(`[^`\n]+`)", r"~~[^~\n]+~~", r"(?<=\w)\*(?=\w)"))
_MARKER = regex.compile(
    r"""(?mx) ^[ \t]*+ (?:
        (?: [•◦▪‣·–—] | \[[ xX]\] | \(\d{1,3}\) | \(?[a-z]\) | \#\d{1,3}[.:)] | \d{1,3}[.)] ) [ \t]+
      | \d{1,3}[、．]
      | (?![❌❎✖👎🚫⛔])  # these deny what follows
        \p{Extended_Pictographic} [\p{Extended_Pictographic}\p{Emoji_Modifier}\u200d\ufe0f]*+ [ \t]* (?=\w)
    )+"""
)
_may_be_markdown = regex.compile(r"(?m)[*`]|~~|\]\(|(?<!\w)_|^ {0,3}(?:[-+>=]|#+ )").search


def plain_text(text: str) -> str:
    """A text that is nothing but markup stays as it is."""
    plain = text
    if "<" in plain or "&" in plain:
        plain = "".join(part if place % 2 else _without_html(part) for place, part in enumerate(_CODE.split(plain)))
    if _may_be_markdown(plain):
        plain = _without_markdown(_PRODUCT.sub(r"\\*", _STRUCK.sub("", plain)))
    return _MARKER.sub("", plain).strip() or text


def _without_html(text: str) -> str:
    return html.unescape(_INLINE_TAG.sub("", _BLOCK_TAG.sub("\n", _COMMENT.sub("", text))))


def _without_markdown(text: str) -> str:
    blocks = (
        "".join("\n" if part.type.endswith("break") else part.content for part in parts)
        for token in _parser().parse(text)
        if (parts := token.children or [token])
    )
    return "\n".join(filter(None, blocks))


@cache
def _parser() -> MarkdownIt:
    # Beyond its limit on nesting, the parser drops text.
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 200})
    return parser.disable(["reference", "blockquote"])
