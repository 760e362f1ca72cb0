"""Each platform's payload as records in streamer's own form. A reader raises Skipped for what is not a post."""

from collections.abc import Callable
from typing import Any

from streamer.feeds.decoding import decode
from streamer.feeds.fields import joined_id, joined_text, platform_post, take, take_first
from streamer.feeds.markup import html_text, review_text, unescape
from streamer.feeds.records import Record
from streamer.feeds.refusals import Skip, Skipped

_TWITTER_NOTICES = {"limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning"}
_BLUESKY_POST = "app.bsky.feed.post"
_REMOVED = ("[deleted]", "[removed]")


def twitter_v1(tweet: Record) -> list[Record]:
    if "delete" in tweet:
        raise Skipped(Skip.DELETE)
    if len(tweet) == 1 and tweet.keys() <= _TWITTER_NOTICES:
        raise Skipped(Skip.NOT_A_POST)
    # A retweet's own text is cut short, whatever `truncated` says.
    own, original = _v1_text(tweet), _v1_text(_object(tweet.get("retweeted_status")))
    return [_tweet(tweet, take_first(tweet, "id_str", "id"), original or own)]


def _v1_text(tweet: Record) -> Any:
    text = take_first(tweet, "full_text", "text")
    return take(tweet.get("extended_tweet"), "full_text") or text


def twitter_v2(response: Record) -> list[Record]:
    data = response.pop("data", None)
    if data is None:
        if "errors" in response or "meta" in response:
            raise Skipped(Skip.NOT_A_POST)
        data, response = response, {}  # A tweet saved without its envelope
    originals = {str(tweet.get("id")): tweet for tweet in _objects(_object(response.get("includes")).get("tweets"))}
    posts = []
    for tweet in data if isinstance(data, list) else [data]:
        tweet = _object(tweet)
        short = tweet.pop("text", None)
        text = take(tweet.get("note_tweet"), "text") or short
        for reference in _objects(tweet.get("referenced_tweets")):
            if reference.get("type") == "retweeted" and (original := originals.get(str(reference.get("id")))):
                text = _object(original.get("note_tweet")).get("text") or original.get("text") or text
        # A page's envelope describes all of its tweets, and would be repeated in each event.
        rest = tweet if isinstance(data, list) else response | tweet
        posts.append(_tweet(rest, take(rest, "id"), text))
    if not posts:
        raise Skipped(Skip.NOT_A_POST)
    return posts


def _tweet(tweet: Record, tweet_id: Any, text: Any) -> Record:
    created_at, lang = tweet.pop("created_at", None), tweet.pop("lang", None)
    return platform_post(tweet, id=tweet_id, created_at=created_at, lang=lang, text=joined_text([text], unescape))


def bluesky(message: Record) -> list[Record]:
    """Jetstream v1 has the commit under `commit` and the author beside it; v2 has both under `payload`."""
    author = _object(message.get("payload", message))
    commit = _object(author.get("commit", author))
    if commit.get("collection") != _BLUESKY_POST:
        if "collection" in commit or "kind" in message or "$type" in author:
            raise Skipped(Skip.NOT_A_POST)
    elif commit.get("operation") == "delete":
        raise Skipped(Skip.DELETE)
    post_id = joined_id([author.get("did"), commit.get("collection"), commit.get("rkey")])
    pop = _object(commit.get("record")).pop
    created_at, lang, text = pop("createdAt", None), pop("langs", None), pop("text", None)
    return [platform_post(message, id=post_id and f"at://{post_id}", created_at=created_at, lang=lang, text=text)]


def mastodon(status: Record) -> list[Record]:
    if "event" in status:
        if status["event"] not in ("update", "status.update"):
            raise Skipped(Skip.DELETE if status["event"] == "delete" else Skip.NOT_A_POST)
        payload = status.get("payload")
        status = _object(decode(payload.encode()) if isinstance(payload, str) else payload)
    original = _object(status.get("reblog")) or status
    text = joined_text([take(original, "spoiler_text"), joined_text([take(original, "content")], html_text)])
    post_id, created_at = take(status, "uri") or take(status, "id"), take(status, "created_at")
    return [platform_post(status, id=post_id, created_at=created_at, lang=take(original, "language"), text=text)]


def reddit(item: Record) -> list[Record]:
    if "kind" in item and isinstance(item.get("data"), dict):
        item = item["data"]
    parts = [take(item, "body")] if "body" in item else [take(item, "title"), take(item, "selftext")]
    if parts[-1] in _REMOVED:
        raise Skipped(Skip.DELETE)
    post_id, text = take(item, "name") or take(item, "id"), joined_text(parts, unescape)
    return [platform_post(item, id=post_id, created_at=take(item, "created_utc"), text=text)]


def amazon(review: Record) -> list[Record]:
    post_id = joined_id([review.get("reviewerID") or review.get("user_id"), review.get("asin")])
    parts = [take_first(review, "summary", "title"), take_first(review, "reviewText", "text")]
    text = joined_text(parts, review_text)
    if text is None and post_id:
        text = ""  # A rating alone
    return [platform_post(review, id=post_id, created_at=take_first(review, "unixReviewTime", "timestamp"), text=text)]


def yelp(review: Record) -> list[Record]:
    text = joined_text([take(review, "text")], review_text)
    return [platform_post(review, id=take(review, "review_id"), created_at=take(review, "date"), text=text)]


def _object(value: Any) -> Record:
    return value if isinstance(value, dict) else {}


def _objects(value: Any) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


PLATFORMS: dict[str, Callable[[Record], list[Record]]] = {
    "twitter-v1": twitter_v1,
    "twitter-v2": twitter_v2,
    "bluesky": bluesky,
    "mastodon": mastodon,
    "reddit": reddit,
    "amazon": amazon,
    "yelp": yelp,
}
