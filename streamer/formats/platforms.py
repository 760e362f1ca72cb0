"""This module converts each platform's payloads to records in streamer's own form.

Each function modifies the payload that it is given, and raises Skipped for one that is not a post.
"""

import re
from collections.abc import Callable
from typing import Any

from streamer.formats.decoding import decode
from streamer.formats.fields import joined_id, joined_text, objects, platform_post, take, take_first, take_text
from streamer.formats.markup import amazon_text, html_text, review_text, unescape
from streamer.formats.tweets import own_text, take_whole_text
from streamer.records.refusals import MAX_PAGE_CHARS, MAX_PAGE_POSTS, Reason, Refused, Skip, Skipped
from streamer.records.values import Record

_TWITTER_NOTICES = {"limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning"}
_BLUESKY_POST = "app.bsky.feed.post"
_REMOVED = re.compile(r"\[ ?(deleted|removed)( by (reddit|user|moderator)\b.*| )?\]\s*", re.IGNORECASE)


def twitter_v1(tweet: Record) -> list[Record]:
    """Convert a tweet of Twitter's v1.1 API."""
    if "delete" in tweet:
        raise Skipped(Skip.DELETE)
    if len(tweet) == 1 and tweet.keys() <= _TWITTER_NOTICES:
        raise Skipped(Skip.NOT_A_POST)
    return [_tweet(tweet, take_first(tweet, "id_str", "id"), take_whole_text(tweet))]


def twitter_v2(response: Record) -> list[Record]:
    """Convert a response of X's v2 API, which holds one tweet or a page of them. Raises Refused for a huge page."""
    data = response.pop("data", None)
    if data is None:
        if "text" not in response and ("errors" in response or "meta" in response):
            raise Skipped(Skip.NOT_A_POST)
        data, response = response, {}  # A tweet saved without its envelope
    # A page's envelope describes all of its tweets, and would be repeated in each event.
    tweets = list(map(_object, data)) if isinstance(data, list) else [response | _object(data)]
    if not tweets:
        raise Skipped(Skip.NOT_A_POST)
    if len(tweets) > MAX_PAGE_POSTS:
        raise Refused(Reason.RECORD_TOO_LARGE, f"the page has over {MAX_PAGE_POSTS:,} tweets")
    originals = objects(_object(response.get("includes")).get("tweets"))
    included = {str(tweet.get("id")): own_text(tweet) for tweet in originals}
    texts = [take_whole_text(tweet, included) for tweet in tweets]
    if sum(len(text) for text in texts if isinstance(text, str)) > MAX_PAGE_CHARS:
        message = f"the page's tweets hold over {MAX_PAGE_CHARS:,} characters, counting each retweet's original"
        raise Refused(Reason.RECORD_TOO_LARGE, f"{message}: ask for smaller pages")
    return [_tweet(tweet, take(tweet, "id"), text) for tweet, text in zip(tweets, texts, strict=True)]


def _tweet(tweet: Record, tweet_id: Any, text: Any) -> Record:
    created_at, lang = tweet.pop("created_at", None), tweet.pop("lang", None)
    return platform_post(tweet, id=tweet_id, created_at=created_at, lang=lang, text=joined_text([text], unescape))


def bluesky(message: Record) -> list[Record]:
    """Convert a Jetstream message. In v1 the commit is under `commit`; in v2 it and its author are under `payload`."""
    author = _object(message.get("payload", message))
    commit = _object(author.get("commit", author))
    if commit.get("collection") != _BLUESKY_POST:
        if "collection" in commit or "kind" in message or "$type" in author:
            raise Skipped(Skip.NOT_A_POST)
    elif commit.get("operation") == "delete":
        raise Skipped(Skip.DELETE)
    post_id = joined_id([author.get("did"), commit.get("collection"), commit.get("rkey")])
    post = _object(commit.get("record"))
    created_at, lang, text = take(post, "createdAt"), take(post, "langs"), take_text(post, "text")
    return [platform_post(message, id=post_id and f"at://{post_id}", created_at=created_at, lang=lang, text=text)]


def mastodon(status: Record) -> list[Record]:
    """Convert a Mastodon status, with or without its WebSocket envelope. A boost gives the original's text."""
    if "event" in status:
        if status["event"] not in ("update", "status.update"):
            raise Skipped(Skip.DELETE if status["event"] == "delete" else Skip.NOT_A_POST)
        payload = status.get("payload")
        status = _object(decode(payload.encode()) if isinstance(payload, str) else payload)
    original = _object(status.get("reblog")) or status
    text = joined_text([take(original, "spoiler_text"), joined_text([take_text(original, "content")], html_text)])
    post_id, created_at = take(status, "uri") or take(status, "id"), take(status, "created_at")
    return [platform_post(status, id=post_id, created_at=created_at, lang=take(original, "language"), text=text)]


def reddit(item: Record) -> list[Record]:
    """Convert a Reddit comment or submission, leaving out a title or body that was removed."""
    if "kind" in item and isinstance(item.get("data"), dict):
        item = item["data"]
    kind = "t3" if item.get("title") else "t1"  # A submission and a comment can share an id.
    parts = [take_text(item, "title"), take_text(item, "selftext", "body")]
    kept = [part for part in parts if not (isinstance(part, str) and _REMOVED.fullmatch(part))]
    if len(kept) < len(parts) and not any(kept):
        raise Skipped(Skip.DELETE)
    post_id, text = take(item, "name") or take(item, "id"), joined_text(kept, unescape)
    if post_id and isinstance(post_id, str | int) and "_" not in str(post_id):
        post_id = f"{kind}_{post_id}"
    return [platform_post(item, id=post_id, created_at=take(item, "created_utc"), text=text)]


def amazon(review: Record) -> list[Record]:
    """Convert a review from either of the Amazon review dumps."""
    post_id = joined_id([review.get("reviewerID") or review.get("user_id"), review.get("asin")])
    parts = [take_text(review, "summary", "title"), take_text(review, "reviewText", "text")]
    text = joined_text(parts, amazon_text)
    if text is None and post_id:
        text = ""  # A rating alone
    return [platform_post(review, id=post_id, created_at=take_first(review, "unixReviewTime", "timestamp"), text=text)]


def yelp(review: Record) -> list[Record]:
    """Convert a review from the Yelp data set."""
    text = joined_text([take_text(review, "text")], review_text)
    return [platform_post(review, id=take(review, "review_id"), created_at=take(review, "date"), text=text)]


def _object(value: Any) -> Record:
    return value if isinstance(value, dict) else {}


PLATFORMS: dict[str, Callable[[Record], list[Record]]] = {
    "twitter-v1": twitter_v1,
    "twitter-v2": twitter_v2,
    "bluesky": bluesky,
    "mastodon": mastodon,
    "reddit": reddit,
    "amazon": amazon,
    "yelp": yelp,
}
