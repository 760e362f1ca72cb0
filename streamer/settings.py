"""This module declares every setting once. The command line makes a flag and a STREAMER_* variable of each field."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

Format = Literal[
    "json", "jsonl", "csv", "tsv", "text", "twitter-v1", "twitter-v2", "bluesky", "mastodon", "reddit", "amazon", "yelp"
]


def setting(default: Any, help: str, *, metavar: str | None = None, secret: bool = False) -> Any:
    """Declare a settings field with its help text. A secret is never shown, and can also be given as a file."""
    return field(default=default, repr=not secret, metadata={"help": help, "metavar": metavar, "secret": secret})


def _field_setting(what: str) -> Any:
    return setting(None, f"The column or dotted path that holds the {what}.", metavar="PATH")


@dataclass(frozen=True)
class Layout:
    """A layout says what format a record has, and where the parts of a post are in it."""

    format: Format | None = setting(
        None, "What the input is. Default: by the file's name, else JSON, one record a line.", metavar="FORMAT"
    )
    source: str | None = setting(None, "The source of records that name none.", metavar="NAME")
    text_field: tuple[str, ...] = setting(
        (), "The column or dotted path that holds the text. Repeat it to join a title and a body.", metavar="PATH"
    )
    id_field: tuple[str, ...] = setting(
        (), "The column or dotted path that holds the id. Repeat it to join several.", metavar="PATH"
    )
    source_field: str | None = _field_setting("source")
    time_field: str | None = _field_setting("post's time")
    lang_field: str | None = _field_setting("language")
    label_field: str | None = _field_setting("label")
    date_order: Literal["day-first", "month-first"] | None = setting(None, "How to read a date such as 01/02/2026.")


@dataclass(frozen=True)
class FileLayout(Layout):
    """A file's layout adds the text encoding to that of its records."""

    encoding: str = setting("utf-8", "The files' text encoding, such as cp1252 or utf-16.", metavar="NAME")


@dataclass(frozen=True)
class Models:
    """These settings choose the models to load."""

    model: Path | None = setting(
        None, "A sentiment model made by `streamer train`. Default: the shipped one.", metavar="DIR"
    )


@dataclass(frozen=True)
class LocalModels(Models):
    """These settings add the files of labels and vocabulary that fill the tables when there is no broker."""

    feedback: tuple[Path, ...] = setting((), "Labels to learn first.", metavar="FILE")
    vocabulary: tuple[Path, ...] = setting(
        (), "Words never to correct, one a line, or vocabulary records.", metavar="FILE"
    )


def _name_setting(what: str, suffix: str) -> Any:
    return setting(None, f"{what} Default: <prefix>{suffix}.", metavar="NAME")


@dataclass(frozen=True)
class Cluster:
    """These settings say how to reach Kafka, and what our topics and groups are called there."""

    brokers: str = setting("127.0.0.1:9092", "Kafka's bootstrap servers, parted by commas.", metavar="HOST:PORT")
    prefix: str = setting("streamer", "Starts the name of each topic and group.", metavar="NAME")
    kafka_timeout: int = setting(
        45,
        "Seconds that a command waits for a silent broker; 0 is for ever. A running worker always waits.",
        metavar="N",
    )
    partitions: int = setting(12, "For post and event topics that do not exist yet.", metavar="N")
    posts_topic: str | None = _name_setting("Raw posts.", ".posts")
    enriched_topic: str | None = _name_setting("Enriched events.", ".enriched")
    feedback_topic: str | None = _name_setting("Labels.", ".feedback")
    vocabulary_topic: str | None = _name_setting("Vocabulary entries.", ".vocabulary")
    dead_letters_topic: str | None = _name_setting("Refused records.", ".dead-letters")
    replay_topic: str | None = _name_setting("Dead letters sent again.", ".replay")
    model_changelog_topic: str | None = _name_setting("The model table.", ".model-changelog")
    vocabulary_changelog_topic: str | None = _name_setting("The vocabulary table.", ".vocabulary-changelog")
    posts_group: str | None = _name_setting("The group that reads posts.", "")
    feedback_group: str | None = _name_setting("The group that reads labels and vocabulary.", ".feedback")
    replay_group: str | None = _name_setting("The group and transactional id of `dead-letters replay`.", ".replay")
    security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] | None = setting(
        None, "Default: SASL_SSL with a user name, SSL with a certificate or CA, else PLAINTEXT."
    )
    ssl_ca_file: Path | None = setting(None, "A private CA's certificate, as PEM.", metavar="FILE")
    ssl_cert_file: Path | None = setting(None, "Our client certificate, as PEM.", metavar="FILE")
    ssl_key_file: Path | None = setting(None, "Its private key, unless the certificate's file has it.", metavar="FILE")
    ssl_key_password: str | None = setting(None, "The private key's password.", secret=True)
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = setting("PLAIN", "How to log in.")
    sasl_username: str | None = setting(None, "The user to log in as.", metavar="NAME")
    sasl_password: str | None = setting(None, "That user's password.", secret=True)

    def topic(self, role: str) -> str:
        """Return the name of our `posts`, `dead-letters` or other topic."""
        return getattr(self, f"{role.replace('-', '_')}_topic") or f"{self.prefix}.{role}"

    def group(self, role: str) -> str:
        """Return the name of our `posts`, `feedback` or `replay` consumer group."""
        return getattr(self, f"{role}_group") or (self.prefix if role == "posts" else f"{self.prefix}.{role}")


@dataclass(frozen=True)
class Http:
    """These settings say where a worker serves HTTP, and who may use it."""

    http_host: str = setting("127.0.0.1", "The address to serve HTTP on.", metavar="HOST")
    http_port: int = setting(6066, "The port for metrics, probes and the API; 0 takes a free one.", metavar="N")
    http_token: str | None = setting(
        None,
        "The bearer token for all but /metrics and the probes. Off loopback, those are off without it.",
        secret=True,
    )


@dataclass(frozen=True)
class Service:
    """These settings are a worker's own: its cache, its starting point, its metrics and its log."""

    data_dir: Path | None = setting(
        None, "Where to cache the tables. Default: in the user's cache folder, by prefix.", metavar="DIR"
    )
    start: str = setting(
        "earliest", "Where a group that has no offsets yet starts: earliest, latest or a time.", metavar="WHEN"
    )
    metric_source: tuple[str, ...] = setting(
        (), "A source that gets its own metrics; repeat it. Default: the first 100 seen.", metavar="NAME"
    )
    log_level: Literal["debug", "info", "warning", "error"] = setting("info", "The least that is logged.")
