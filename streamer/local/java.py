"""This module finds or fetches a Java runtime and Kafka's jars."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

import platformdirs

from streamer.atomic import replacing
from streamer.errors import StreamerError

KAFKA_VERSION = "4.4.0"
_COORDINATES = f"org.apache.kafka:kafka_2.13:{KAFKA_VERSION}+org.slf4j:slf4j-simple:1.7.36"
_OLDEST_JAVA = 17


def find_java(say: Callable[[str], None]) -> str:
    """Return the path of the machine's Java if it is new enough, else of one that cjdk fetches and caches."""
    home = os.environ.get("JAVA_HOME")
    for java in (home and shutil.which("java", path=Path(home) / "bin"), shutil.which("java")):
        if java and _version(java) >= _OLDEST_JAVA:
            return java
    import cjdk

    say(f"There is no Java {_OLDEST_JAVA} or later here; fetching a runtime, unless one is cached.")
    try:
        return str(cjdk.java_home(vendor="temurin-jre", version="21") / "bin" / "java")
    except Exception as error:
        raise StreamerError(
            f"Kafka needs Java {_OLDEST_JAVA} or later, and fetching one failed ({type(error).__name__}). Install it "
            "(apt-get install default-jre-headless, or brew install openjdk), or point JAVA_HOME at one."
        ) from None


def kafka_classpath(say: Callable[[str], None]) -> str:
    """Return the class path of Kafka's jars, which are fetched from Maven Central the first time and then cached."""
    cache = platformdirs.user_cache_path("streamer") / "kafka"
    listing = cache / f"{KAFKA_VERSION}.classpath"
    jars = listing.read_text().splitlines() if listing.exists() else []
    if not jars or not all(Path(jar).exists() for jar in jars):
        import jgo

        say(f"Fetching Apache Kafka {KAFKA_VERSION} (45 MB, once).")
        try:
            jars = [str(jar) for jar in jgo.build(_COORDINATES, cache_dir=cache).all_jars]
        except Exception as error:
            raise StreamerError(
                f"Cannot fetch Kafka's jars from Maven Central ({type(error).__name__}). Check the network and any "
                "proxy, or use a Kafka of your own with `streamer run --brokers`."
            ) from None
        with replacing(listing, "w") as file:
            file.write("\n".join(jars))
    return os.pathsep.join(jars)


def _version(java: str) -> int:
    try:
        said = subprocess.run([java, "-version"], capture_output=True, text=True, timeout=30).stderr
    except (OSError, subprocess.TimeoutExpired):
        return 0
    found = re.search(r'version "(\d+)', said)
    return int(found[1]) if found else 0
