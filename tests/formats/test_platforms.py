import copy
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamer.formats.lists import read_all, read_post_at
from streamer.formats.platforms import PLATFORMS
from streamer.formats.reader import OWN_FORM_READER, Reader
from streamer.records.refusals import Refused, Skipped
from streamer.settings import Layout

ISO = "2026-05-04T10:00:00.000Z"
SKEET = {"$type": "app.bsky.feed.post", "createdAt": ISO, "langs": ["de", "en-GB"], "text": "Hi"}
COMMIT = {"operation": "create", "collection": "app.bsky.feed.post", "rkey": "3k", "record": SKEET}
SKEET_ID = "at://did:plc:a/app.bsky.feed.post/3k"
TOOT = {
    "id": "1",
    "uri": "https://example.social/1",
    "created_at": ISO,
    "language": None,
    "spoiler_text": "Food",
    "content": '<p><a href="u">@<span>jo</span></a> 1 &lt; 2<br />ok</p><p><span>https://</span><span>a.org</span></p>',
}
TOOT_TEXT = "Food\n@jo 1 < 2\nok\nhttps://a.org"
RETWEET = {"id": "2", "text": "RT @a: Cut…", "referenced_tweets": [{"type": "retweeted", "id": "1"}]}
FLATTENED = RETWEET | {"referenced_tweets": [{"type": "retweeted", "id": "1", "text": "Whole &amp;"}]}

POSTS = [
    (
        "twitter-v1",
        {
            "id": 2**62,
            "id_str": "9",
            "created_at": "Mon May 04 10:00:00 +0000 2026",
            "lang": "und",
            "source": "<a>App</a>",
        }
        | {"text": "Cut…", "extended_tweet": {"full_text": "Whole &amp; ?a=1&copy=2"}},
        ("9", ISO, None, "Whole & ?a=1&copy=2"),
    ),
    (
        "twitter-v1",
        {"id_str": "9", "text": "RT @a: Cut…", "retweeted_status": {"text": "Whole"}},
        ("9", None, None, "Whole"),
    ),
    (
        "twitter-v2",
        {"data": {"id": "1", "text": "Cut", "note_tweet": {"text": "Whole"}, "lang": "fr"}},
        ("1", None, "fr", "Whole"),
    ),
    (
        "twitter-v2",
        {"data": RETWEET, "includes": {"tweets": [{"id": "1", "text": "Whole"}]}},
        ("2", None, None, "Whole"),
    ),
    ("bluesky", {"did": "did:plc:a", "kind": "commit", "commit": COMMIT}, (SKEET_ID, ISO, "en", "Hi")),
    ("bluesky", {"payload": {"$type": "commit", "did": "did:plc:a", **COMMIT}}, (SKEET_ID, ISO, "en", "Hi")),
    ("mastodon", TOOT, (TOOT["uri"], ISO, None, TOOT_TEXT)),
    ("mastodon", {"event": "update", "payload": json.dumps(TOOT)}, (TOOT["uri"], ISO, None, TOOT_TEXT)),
    ("mastodon", {"uri": "b", "content": "", "reblog": TOOT | {"language": "en"}}, ("b", None, "en", TOOT_TEXT)),
    (
        "reddit",
        {"name": "t1_a", "id": "a", "body": "&gt; No", "created_utc": "1777888800"},
        ("t1_a", ISO, None, "> No"),
    ),
    ("reddit", {"id": "a", "title": "T", "selftext": "", "created_utc": 1777888800.0}, ("t3_a", ISO, None, "T")),
    ("reddit", {"id": "a", "body": "[removed] is all I see"}, ("t1_a", None, None, "[removed] is all I see")),
    ("reddit", {"id": "a", "title": "T", "selftext": "[removed]"}, ("t3_a", None, None, "T")),
    ("twitter-v2", FLATTENED, ("2", None, None, "Whole &")),
    (
        "amazon",
        {"text": '[[VIDEOID:0a1b]] Like <a data-hook="link" href="/x">this</a> or [[ASIN:B01 that]] <a lot>'},
        ("", None, None, "Like this or that <a lot>"),
    ),
    ("yelp", {"review_id": "r", "text": None}, ("r", None, None, "")),
    (
        "amazon",
        {"reviewerID": "R", "asin": "B", "summary": "S", "reviewText": "a<br />b", "unixReviewTime": 1777888800},
        ("R/B", ISO, None, "S\na\nb"),
    ),
    ("amazon", {"user_id": "U", "asin": "B", "rating": 5, "timestamp": 1777888800000}, ("U/B", ISO, None, "")),
    ("yelp", {"review_id": "r", "text": "Fine", "date": "2026-05-04 10:00:00"}, ("r", ISO, None, "Fine")),
]


def posts_of(feed, payload):
    return Reader(Layout(format=feed)).posts(copy.deepcopy(payload))


@pytest.mark.parametrize(("feed", "payload", "expected"), POSTS)
def test_a_post_is_found_and_survives_being_sent(feed, payload, expected):
    (post,) = posts_of(feed, payload)
    assert (post.id, post.created_at, post.lang, post.text) == expected
    assert post.source == feed.partition("-")[0]
    assert OWN_FORM_READER.posts(post.record()) == [post]


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        ({"extended_tweet": {"full_text": "Whole"}}, "Whole"),
        ({"note_tweet": {"text": "Whole"}}, "Whole"),
        ({"retweeted_status": {"text": "Cut too…", "extended_tweet": {"full_text": "Whole"}}}, "Whole"),
        ({"referenced_tweets": [{"type": "retweeted", "text": "Cut too…", "note_tweet": {"text": "Whole"}}]}, "Whole"),
        ({"referenced_tweets": [{"type": "quoted", "text": "Another's"}], "retweeted_status": None}, "Cut…"),
    ],
)
def test_a_tweet_is_read_whole_with_no_format(fields, text):
    tweet = {"id": 1, "text": "Cut…", **fields}
    before = copy.deepcopy(tweet)
    assert [post.text for post in posts_of(None, tweet) + read_all([tweet], "post", "text", read_post_at)] == [text] * 2
    assert tweet == before


def test_a_named_text_field_of_a_tweet_survives_being_sent():
    tweet = {"text": "Cut…", "extended_tweet": {"full_text": "Whole"}, "user": {"description": "Me"}}
    (post,) = Reader(Layout(text_field=("user.description",))).posts(tweet)
    assert post.text == "Me" and OWN_FORM_READER.posts(post.record()) == [post]


def test_a_full_page_of_retweets_of_the_longest_tweet_is_read():
    page = {"data": [dict(RETWEET) for _ in range(100)], "includes": {"tweets": [{"id": "1", "text": "a" * 25_000}]}}
    assert [len(post.text) for post in posts_of("twitter-v2", page)] == [25_000] * 100


def test_a_page_of_too_many_tweets_is_refused():
    with pytest.raises(Refused, match="over 10,000 tweets"):
        posts_of("twitter-v2", {"data": [{"text": ""}] * 10_001})


def test_a_search_page_holds_many_posts():
    page = {"data": [{"id": "1", "text": "a", "author_id": "7"}, {"id": "2", "text": "b"}], "meta": {"result_count": 2}}
    assert [(post.id, post.meta) for post in posts_of("twitter-v2", page)] == [("1", {"author_id": "7"}), ("2", {})]


@pytest.mark.parametrize(
    ("feed", "payload", "reason"),
    [
        ("twitter-v1", {"delete": {"status": {}}}, "delete"),
        ("twitter-v1", {"limit": {"track": 5}}, "not_a_post"),
        ("twitter-v2", {"errors": [{}]}, "not_a_post"),
        ("bluesky", {"did": "d", "kind": "identity"}, "not_a_post"),
        ("bluesky", {"kind": "commit", "commit": COMMIT | {"collection": "app.bsky.feed.like"}}, "not_a_post"),
        ("bluesky", {"payload": COMMIT | {"operation": "delete"}}, "delete"),
        ("bluesky", {"payload": {"$type": "account"}}, "not_a_post"),
        ("mastodon", {"event": "delete", "payload": "1"}, "delete"),
        ("mastodon", {"event": "filters_changed"}, "not_a_post"),
        ("reddit", {"id": "a", "body": "[removed]"}, "delete"),
        ("reddit", {"id": "a", "body": "[ Removed by Reddit ]"}, "delete"),
        ("reddit", {"title": "[deleted by user]", "selftext": "[ Removed by Reddit for [spam](/help). ]"}, "delete"),
    ],
)
def test_what_is_not_a_post_is_skipped(feed, payload, reason):
    with pytest.raises(Skipped) as skipped:
        posts_of(feed, payload)
    assert skipped.value.reason == reason


@pytest.mark.parametrize("feed", PLATFORMS)
def test_a_record_of_another_shape_is_refused_and_not_skipped(feed):
    with pytest.raises(Refused, match="no text"):
        posts_of(feed, {"message": "hello"})


@given(st.sampled_from(POSTS), st.data())
def test_a_field_of_the_wrong_type_never_crashes(case, data):
    feed, payload, _ = case
    holder = payload = copy.deepcopy(payload)
    while isinstance(holder[name := data.draw(st.sampled_from(sorted(holder)))], dict) and data.draw(st.booleans()):
        holder = holder[name]
    holder[name] = data.draw(st.sampled_from([None, 5, "x", [], [5], {}, True]))
    try:
        assert all(isinstance(post.text, str) for post in posts_of(feed, payload))
    except (Refused, Skipped) as verdict:
        assert verdict.reason
