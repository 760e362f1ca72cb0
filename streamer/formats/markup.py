"""This module removes the HTML tags and entities that platforms put in a post's text."""

import html
import re

_BREAK = re.compile(r"<br\s*/?>|</(?:p|li|blockquote|pre|h\d)>(?=\s*\S)", re.IGNORECASE)
_LINE_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_AMAZON_TAG = re.compile(r"</?(?:a|div|span|input)(?:\s+[\w-]+=[^<>]*)?>")
_AMAZON_EMBED = re.compile(r"\[\[(?:(?:VIDEO|IMAGE)ID:[^\[\]]*\]\] ?|ASIN:\w++ ?([^\[\]]*)\]\])")
_ENTITY = re.compile(r"&#?\w{1,10};")


def unescape(text: str) -> str:
    """Replace each entity with its character. It must end in a semicolon, so a link's `?a=1&copy=2` is left alone.

    This undoes a platform's escaping exactly once, so a writer's own `&lt;` survives in the event's text. The models
    read with `streamer.text.entities`, which also undoes repeated escaping.
    """
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def review_text(text: str) -> str:
    """Return a review with its `<br>` tags and entities replaced. Any other `<` is the writer's own."""
    return unescape(_LINE_BREAK.sub("\n", text) if "<" in text else text)


def amazon_text(text: str) -> str:
    """Return an Amazon review without its videos and pictures, and with each product link as the product's name."""
    return review_text(_AMAZON_EMBED.sub(r"\1", _AMAZON_TAG.sub("", text)))


def html_text(content: str) -> str:
    """Return the text of some HTML. Inline tags leave no space, as Mastodon splits a link or mention over several.

    >>> html_text('<p>Hi <a href="x">@<span>jo</span></a></p><p>1 &lt; 2</p>')
    'Hi @jo\\n1 < 2'
    """
    return unescape(_TAG.sub("", _BREAK.sub("\n", content)))
