"""This module is the recipe's command: python -m models.sentiment.recipe DATA [--out FOLDER]"""

from pathlib import Path

import click

from models.sentiment.recipe.build import build
from streamer import model_folder
from streamer.sentiment.classifier import KIND


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), help="The model's folder.  [default: the shipped model's]")
def main(data: Path, out: Path | None) -> None:
    """Rebuild the sentiment model from DATA, a folder that holds sentiment/. CARD.md lists the files."""
    build(data, lambda message: click.echo(message, err=True)).save(out or model_folder.shipped(KIND))


main()
