"""promtool plays each story to the rules. Exactly the story's alerts must fire, and not before the change."""

import itertools

import pytest
import yaml

from tests.deploy.files import DEPLOY, read, succeed

RULES = [DEPLOY / "prometheus" / name for name in ("recording.yml", "alerts.yml")]
ALERTS = {rule["alert"]: rule for group in read(RULES[1])["groups"] for rule in group["rules"]}
BEFORE, AFTER = 90, 45
"""Minutes before and after the change."""
GONE = None

NEGATIVE, POSITIVE = (f'posts_total{{source="a",sentiment="{label}"}}' for label in ("negative", "positive"))
WORDS, ERRORS, OLD = (f'{name}_total{{source="a"}}' for name in ("words", "spelling_errors", "old_posts"))
BAD_JSON, BUGS = (f'dead_letters_total{{reason="{reason}"}}' for reason in ("bad_json", "internal_error"))
LIVE_RIGHT, LIVE_WRONG, BASE_RIGHT, BASE_WRONG = (
    f'feedback_predictions_total{{model="{model}",result="{result}"}}'
    for model in ("current", "base")
    for result in ("right", "wrong")
)
READY, OTHER_READY = (f'ready{{instance="{n}"}}' for n in (1, 2))
REVISION, OTHER_REVISION = (f'model_revision{{instance="{n}"}}' for n in (1, 2))
VOCABULARY, OTHER_VOCABULARY = (f'vocabulary_revision{{instance="{n}"}}' for n in (1, 2))
OLD_BASE, NEW_BASE = 'model_info{base="old"}', 'model_info{base="new"}'
LAG, LAG_SECONDS = 'lag_records{topic="posts"}', 'lag_seconds{topic="posts"}'
UNREADABLE, STRAY = 'unreadable_records_total{topic="posts"}', 'stray_records_total{topic="model-changelog"}'

# What a counter gains each minute, or a gauge's value. After the change it can be a function of the minute.
BUSY = {NEGATIVE: 200, POSITIVE: 800, WORDS: 15_000, ERRORS: 300, OLD: 0, BAD_JSON: 1, BUGS: 0}
BUSY |= {LIVE_RIGHT: 8, LIVE_WRONG: 2, BASE_RIGHT: 7, BASE_WRONG: 3}
BUSY |= {READY: 1, OTHER_READY: 1, OLD_BASE: 1, NEW_BASE: GONE, LAG: 0, LAG_SECONDS: 0}
BUSY |= dict.fromkeys((REVISION, OTHER_REVISION, VOCABULARY, OTHER_VOCABULARY), 10)
QUIET = BUSY | {NEGATIVE: 1, POSITIVE: 3, WORDS: 60, ERRORS: 1, BAD_JSON: 0}
QUIET |= {LIVE_RIGHT: 2, LIVE_WRONG: 0, BASE_RIGHT: 2, BASE_WRONG: 0}
SILENCE = {NEGATIVE: 0, POSITIVE: 0, WORDS: 0, ERRORS: 0, BAD_JSON: 0}
ARCHIVE = {NEGATIVE: 80_000, POSITIVE: 20_000, WORDS: 1_500_000, ERRORS: 150_000, OLD: 99_000, BAD_JSON: 100}
GROWING = {LAG: lambda minute: 5000 * minute, LAG_SECONDS: lambda minute: 30 * minute}


def counting(minute):
    return 11 + minute


def once(minute):
    return int(minute == 1)


def starting_at_one(minute):
    return once(minute) if minute else GONE


STORIES = {
    "all is well": (BUSY, {}, ""),
    "one worker is not ready": (BUSY, {READY: 0}, ""),
    "no worker is ready": (BUSY, SILENCE | {READY: 0, OTHER_READY: 0}, "NoReadyWorker"),
    "every worker is gone": (BUSY, dict.fromkeys(BUSY, GONE), "NoReadyWorker"),
    "lag grows": (BUSY, GROWING, "LagGrowing"),
    "lag grows on a few posts": (QUIET, GROWING | {LAG: lambda minute: 4 * minute}, ""),
    "lag grows past an hour": (BUSY, GROWING | {OLD: 1000, LAG_SECONDS: lambda m: 4000 + 30 * m}, "LagGrowing"),
    "a backlog is worked off": (BUSY, GROWING | {LAG: lambda minute: 1e7 - 1e5 * minute}, ""),
    "an archive is loaded faster than it is read": (BUSY, ARCHIVE | GROWING, ""),
    "an old topic is replayed": (BUSY, ARCHIVE | GROWING | {LAG_SECONDS: lambda minute: 1e6 - 1e4 * minute}, ""),
    "a backfill ends": (BUSY | ARCHIVE | {NEGATIVE: 200, ERRORS: 300}, BUSY, ""),
    "a source that was only a backfill ends": (BUSY | ARCHIVE, SILENCE | {OLD: 0}, ""),
    "many records are refused": (BUSY, {BAD_JSON: 50}, "DeadLetters"),
    "all records are refused": (QUIET | dict.fromkeys([*SILENCE, OLD], GONE), {BAD_JSON: 50}, "DeadLetters"),
    "a few records are refused": (QUIET, {BAD_JSON: 0.5}, ""),
    "one record trips a bug": (QUIET, {BUGS: once}, "DeadLetters"),
    "a first batch is unreadable": (
        BUSY | {UNREADABLE: GONE},
        {UNREADABLE: starting_at_one},
        "UnreadableRecords",
    ),
    "another batch is passed over": (BUSY | {UNREADABLE: 0}, {UNREADABLE: once}, "UnreadableRecords"),
    "a starting worker skips a stray": (BUSY | {STRAY: GONE}, {STRAY: starting_at_one}, "StrayRecords"),
    "a running worker skips a stray": (BUSY | {STRAY: 0}, {STRAY: once}, "StrayRecords"),
    "a busy source stops": (BUSY, SILENCE, "SourceSilent"),
    "a busy source is not seen after a restart": (BUSY, dict.fromkeys([*SILENCE, OLD], GONE), "SourceSilent"),
    "a quiet source stops": (QUIET, SILENCE, ""),
    "a busy source turns negative": (BUSY, {NEGATIVE: 500, POSITIVE: 500}, "NegativeShareJump"),
    "a busy source gets a little more negative": (BUSY, {NEGATIVE: 300, POSITIVE: 700}, ""),
    "a quiet source turns negative": (QUIET, {NEGATIVE: 4, POSITIVE: 0}, ""),
    "a storm hits a quiet source": (QUIET, {NEGATIVE: 900, POSITIVE: 100}, "NegativeShareJump"),
    "a busy source misspells more": (BUSY, {ERRORS: 900}, "ErrorRateJump"),
    "a quiet source misspells more": (QUIET, {ERRORS: 30}, ""),
    "feedback misleads": (BUSY, {LIVE_RIGHT: 2, LIVE_WRONG: 8}, "FeedbackLowersAccuracy"),
    "a little feedback misleads": (QUIET, {LIVE_RIGHT: 0, LIVE_WRONG: 2}, ""),
    "a rollout is stuck": (BUSY, {NEW_BASE: 1}, "WorkersOnDifferentModels"),
    "a rollout ends": (BUSY, {NEW_BASE: 1, OLD_BASE: lambda minute: 1 if minute < 8 else GONE}, ""),
    "a worker stops learning": (BUSY, {REVISION: counting}, "WorkersOnDifferentModels"),
    "a worker misses vocabulary": (BUSY, {VOCABULARY: counting}, "WorkersOnDifferentModels"),
    "a worker is a moment behind": (BUSY, {REVISION: counting, OTHER_REVISION: lambda minute: 10 + minute}, ""),
    "a new worker reads the tables": (BUSY, {OTHER_READY: 0, OTHER_REVISION: 1}, ""),
}


def series(name, before, after):
    values = [before] * BEFORE + [after(minute) if callable(after) else after for minute in range(AFTER)]
    if "_total" in name:
        totals = itertools.accumulate(value or 0 for value in values)
        values = [GONE if value is GONE else total for value, total in zip(values, totals, strict=True)]
    written = " ".join("stale" if value is GONE else str(value) for value in values)
    return {"series": "streamer_" + name.replace("{", '{job="streamer",'), "values": written}


def fired(minute, alerts):
    return {
        "expr": 'group by (alertname) (last_over_time(ALERTS{alertstate="firing"}[1d]))',
        "eval_time": f"{minute}m",
        "exp_samples": [{"labels": f'{{alertname="Streamer{name}"}}', "value": 1} for name in alerts.split()],
    }


@pytest.mark.system
@pytest.mark.parametrize("story", STORIES)
def test_story(story, tmp_path):
    before, changes, alerts = STORIES[story]
    case = {
        "interval": "1m",
        "input_series": [series(name, value, changes.get(name, value)) for name, value in before.items()],
        "promql_expr_test": [fired(BEFORE, ""), fired(BEFORE + AFTER - 1, alerts)],
    }
    order = [group["name"] for path in RULES for group in read(path)["groups"]]
    plan = {"rule_files": list(map(str, RULES)), "group_eval_order": order, "tests": [case]}
    (tmp_path / "plan.yml").write_text(yaml.safe_dump(plan))
    succeed("promtool", "test", "rules", tmp_path / "plan.yml")


def test_each_alert_has_a_story_an_action_and_a_row_in_the_reference():
    assert {f"Streamer{alerts}" for _, _, alerts in STORIES.values() if alerts} == ALERTS.keys()
    reference = (DEPLOY.parent / "docs/metrics.md").read_text()
    for name, rule in ALERTS.items():
        assert rule["annotations"]["action"] and f"| `{name}` |" in reference
