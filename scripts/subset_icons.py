"""Write book/static/icons-*.woff: the few icons that the site shows, from the theme's fonts."""

from importlib.resources import files
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

THEME = Path(str(files("pydata_sphinx_theme")))
STATIC = Path(__file__).parents[1] / "book" / "static"
ICONS = {  # by Font Awesome's names
    "solid": """
        angle-left angle-right arrow-up bars bell book circle-check circle-exclamation
        circle-half-stroke circle-info circle-xmark code download expand file file-pdf lightbulb
        list magnifying-glass moon pencil play question rocket share sun triangle-exclamation
    """,
    "brands": "github gitlab",
}
CREDIT = [0, 11]  # the entries of a font's name table that hold its copyright and its address


def main() -> None:
    for style, names in ICONS.items():
        font = TTFont(next(THEME.rglob(f"fa-{style}-*.ttf")), recalcTimestamp=False)
        subsetter = subset.Subsetter(subset.Options(name_IDs=CREDIT))
        subsetter.populate(glyphs=names.split())
        subsetter.subset(font)
        font.flavor = "woff"
        font.save(STATIC / f"icons-{style}.woff")


if __name__ == "__main__":
    main()
