"""This is the recipe's command: python -m models.spelling.recipe DATA [--out FOLDER]"""

from pathlib import Path

import click

from models.spelling.recipe.training_set import TrainingSet
from streamer import model_folder
from streamer.spelling.model import KIND


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--out", type=click.Path(path_type=Path), default=model_folder.shipped(KIND), help="[default: the shipped model]"
)
def main(data: Path, out: Path) -> None:
    """Rebuild the spelling model from DATA, a folder that holds sentiment/ and spelling/."""
    click.echo("Building the model, which takes about half an hour", err=True)
    TrainingSet.from_data(data).fit().save(out)
    click.echo(f"Wrote {out}", err=True)


if __name__ == "__main__":
    main()
