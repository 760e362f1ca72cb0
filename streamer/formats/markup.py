"""Plain text from the HTML and entities in feeds."""

import html
import re

_BREAK = re.compile(r"<br\s*/?>|</(?:p|li|blockquote|pre|h\d)>(?=\s*\S)", re.IGNORECASE)
_LINE_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_AMAZON_TAG = re.compile(r"</?(?:a|div|span|input)(?:\s+[\w-]+=[^<>]*)?>")
_AMAZON_EMBED = re.compile(r"\[\[(?:(?:VIDEO|IMAGE)ID:[^\[\]]*\]\] ?|ASIN:\w++ ?([^\[\]]*)\]\])")
_ENTITY = re.compile(r"&#?\w{1,10};")


def unescape(text: str) -> str:
    """Only entities that end in a semicolon: a link's `?a=1&copy=2` is not a copyright sign."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def review_text(text: str) -> str:
    """Reviews are plain text but for their line breaks and entities."""
    return unescape(_LINE_BREAK.sub("\n", text) if "<" in text else text)


def amazon_text(text: str) -> str:
    """A review without its videos and pictures, and with each link to a product as the product's name."""
    return review_text(_AMAZON_EMBED.sub(r"\1", _AMAZON_TAG.sub("", text)))


def html_text(content: str) -> str:
    """Inline tags leave no space, as Mastodon splits a link or a mention over several.

    >>> html_text('<p>Hi <a href="x">@<span>jo</span></a></p><p>1 &lt; 2</p>')
    'Hi @jo\\n1 < 2'
    """
    return unescape(_TAG.sub("", _BREAK.sub("\n", content)))
