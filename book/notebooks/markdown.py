"""A chapter's MyST as the plain Markdown that every notebook program can show.

MyST's own parser finds the blocks. A directive or role that has no rule here keeps its words.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path
from string import ascii_uppercase

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from myst_parser.config.main import MdParserConfig
from myst_parser.parsers.mdit import create_md_parser

from book.pages import title

# A role comes first, and then code and formulas, so that nothing inside them is taken for a link.
INLINE = re.compile(
    r"\{(?P<role>[\w:-]+)\}`(?P<target>[^`]*)`|(`+).*?\3"
    r"|(?P<dollar>\\\$)|\$(?:\\.|[^$\\])+\$"
    r"|\[(?P<words>[^][]*)\]\((?P<path>[\w./-]+\.md|(?=#))(?:#(?P<anchor>[\w.-]+))?\)"
    r"|\[\^(?P<note>[\w-]+)\]:?",
    re.S,
)
OPTION = re.compile(r":([\w-]+): *(.*)\n?")
LABELS = {  # how each kind of numbered thing is labelled in a chapter's text
    "equation": r"\$\$ *\(([\w:-]+)\) *$|\{math\}\n *:label: *(\S+)",
    "figure": r"^:label: *(\S+)\n(?::.*\n)*?:caption:|^:caption:.*\n(?::label: *(\S+))?",
    "table": r"\{(?:list-)?table\} .*\n(?::.*\n)*?:name: *(\S+)",
}


def numbers(text: str) -> dict[str, tuple[str, int]]:
    """For each label in a chapter, the kind of thing that it names and its number there."""
    return {
        found[found.lastindex or 0]: (kind, number)
        for kind, pattern in LABELS.items()
        for number, found in enumerate(re.finditer(pattern, text, re.M), start=1)
    }


@dataclass(frozen=True)
class Directive:
    name: str
    argument: str
    options: dict[str, str]
    body: str


class Converter:
    """Converts the prose of one page. ``beside`` says which pages are notebooks next to it."""

    def __init__(self, page: Path, beside: Callable[[Path], bool]) -> None:
        self.page, self.beside = page, beside
        self.chapters = next(each for each in page.parents if each.name == "chapters")
        self.numbers = numbers(page.read_text(encoding="utf-8"))
        self.figures, self.notes = count(1), dict[str, int]()

    def caption(self, text: str) -> str:
        """The caption of the page's next figure."""
        return f"*Figure {next(self.figures)}.* {self.inline(text)}"

    def blocks(self, text: str) -> str:
        """Prose with each of MyST's own blocks replaced, and the rest left as it was written."""
        lines, pieces, done = text.splitlines(keepends=True), [], 0
        for token in _parser().parse(text):
            if token.map and (new := self._block(token, lines)) is not None:
                start, end = token.map
                margin = " " * (len(lines[start]) - len(lines[start].lstrip(" ")))
                pieces += [self.inline("".join(lines[done:start])), _prefixed(new, margin), "\n"]
                done = end
        joined = "".join([*pieces, self.inline("".join(lines[done:]))])
        return re.sub(r"\{\.subtitle\}\n(.*)", r"*\1*", joined).strip()

    def _block(self, token: Token, lines: list[str]) -> str | None:
        if token.type in ("fence", "colon_fence"):
            if named := re.fullmatch(r"\{([\w:-]+)\} *(.*)", token.info.strip()):
                return self._directive(Directive(named[1], named[2], *_options(token.content)))
            return f"{token.markup}{token.info}\n{token.content}{token.markup}"
        if token.type in ("math_block", "math_block_label"):
            return self._equation(token.content, token.info)
        if token.type in ("myst_target", "myst_line_comment"):
            return ""
        return None

    def _directive(self, found: Directive) -> str:
        classes, heading = found.options.get("class", "").split(), self.inline(found.argument)
        if found.name == "math":
            return self._equation(found.argument + found.body, found.options.get("label", ""))
        if found.name in ("code", "code-block"):
            return f"```{found.argument}\n{found.body.strip(chr(10))}\n```"
        if "quibble" in classes:
            return ""
        body = self.blocks(_table(found.body) if found.name == "list-table" else found.body)
        if found.name == "dropdown":
            return f"<details><summary>{heading}</summary>\n\n{body}\n\n</details><br>\n"
        if found.name in ("table", "list-table"):
            _, number = self.numbers.get(found.options.get("name", ""), ("", 0))
            return f"{f'*Table {number}.* ' if number else ''}{heading}\n\n{body}\n"
        if "predict" in classes:
            letters = iter(ascii_uppercase)
            body = re.sub(
                r"^[-*] \[[ xX]\] ", lambda _: f"- **{next(letters)}.** ", body, flags=re.M
            )
        heading = heading if found.name == "admonition" else f"{found.name.capitalize()} {heading}"
        return _prefixed(f"**{heading.strip()}**\n\n{body}", "> ") + "\n"

    def _equation(self, latex: str, label: str) -> str:
        number = f" \\tag{{{self.numbers[label][1]}}}" if label in self.numbers else ""
        # Markdown would take a line that opens with a sign for a list, or for the end of a quote.
        one_line = " ".join(re.sub(r"(?<!\\)%.*", "", latex).split())
        return f"$${one_line}{number}$$"

    def inline(self, text: str) -> str:
        text = re.sub(r"^\{\.(?!subtitle)[\w .-]+\}\n", "", text, flags=re.M)
        text = re.sub(r"^(.+)\n+: +", r"**\1**: ", text, flags=re.M)  # a term and its definition
        return INLINE.sub(self._span, text)

    def _span(self, found: re.Match[str]) -> str:
        if found["role"]:
            return self._role(found["role"], found["target"])
        if found["dollar"]:  # alone in an element, it cannot be paired up into a formula
            return r"<span>\$</span>"
        if found["note"]:
            return f"<sup>{self.notes.setdefault(found['note'], len(self.notes) + 1)}</sup>"
        if found["path"]:
            return self._link(self.inline(found["words"]), found["path"].removesuffix(".md"))
        if found["anchor"]:
            return self.inline(found["words"]) or self._reference(found["anchor"])
        return found[0]

    def _role(self, role: str, content: str) -> str:
        worded = re.fullmatch(r"(.*\S)\s+<(.*)>", content, re.S)
        words, target = worded.groups() if worded else ("", content)
        if role.startswith("cite"):
            return _citation(self.chapters / "references.bib", role, content)
        if role == "doc":
            return self._link(words, target)
        if role in ("eq", "numref", "ref"):
            return words if words and role == "ref" else self._reference(target)
        if role.startswith("py:"):
            return f"`{words or (target.rpartition('.')[2] if '~' in target else target)}`"
        forms = {"math": "${}$", "sub": "<sub>{}</sub>", "sup": "<sup>{}</sup>"}
        return forms.get(role, "{}").format(words or target)

    def _link(self, words: str, path: str) -> str:
        target = (self.page.parent / f"{path}.md").resolve()
        words = words or title(target)
        return f"[{words}]({path}.ipynb)" if self.beside(target) else words

    def _reference(self, label: str) -> str:
        """What to call a labelled thing, in this chapter or another."""
        for page in [self.page, *sorted(self.chapters.rglob("*.md"))]:
            text = page.read_text(encoding="utf-8")
            where = "" if page == self.page else f" of “{title(page)}”"
            if heading := re.search(rf"^\({re.escape(label)}\)=\n+#+ (.*)", text, re.M):
                return f"“{heading[1]}”"
            if label in text and (numbered := numbers(text).get(label)):
                kind, number = numbered
                return (f"({number})" if kind == "equation" else f"{kind.title()} {number}") + where
        return f"“{label.replace('-', ' ').capitalize()}”"  # a heading, by the anchor made from it


@cache
def _parser() -> MarkdownIt:
    config = MdParserConfig(enable_extensions={"colon_fence", "dollarmath"})
    return create_md_parser(config, RendererHTML).disable(["inline", "footnote_def"])


def _options(content: str) -> tuple[dict[str, str], str]:
    options = {}
    while found := OPTION.match(content):
        options[found[1]], content = found[2], content[found.end() :]
    return options, content


def _prefixed(text: str, prefix: str) -> str:
    return "\n".join(prefix + line for line in text.split("\n"))


def _table(nested_lists: str) -> str:
    def lines() -> Iterator[str]:
        for place, row in enumerate(re.split(r"^[*-] +(?=- )", nested_lists, flags=re.M)[1:]):
            cells = [" ".join(cell.split()) for cell in re.split(r"^ *- ", row, flags=re.M)[1:]]
            yield f"| {' | '.join(cells)} |"
            if place == 0:
                yield "|---" * len(cells) + "|"

    return "\n".join(lines())


def _citation(bibliography: Path, role: str, keys: str) -> str:
    cited = [_works(bibliography).get(key, (key, "")) for key in map(str.strip, keys.split(","))]
    if role.startswith("cite:t"):
        return "; ".join(f"{names} ({year})" for names, year in cited)
    return f"({'; '.join(f'{names}, {year}' for names, year in cited)})"


@cache
def _works(bibliography: Path) -> dict[str, tuple[str, str]]:
    from pybtex.database import parse_file

    works = {}
    for key, entry in parse_file(bibliography).entries.items():
        people = entry.persons.get("author") or entry.persons["editor"]
        names = [" ".join(map(str, [*p.rich_prelast_names, *p.rich_last_names])) for p in people]
        works[key] = (
            " and ".join(names) if len(names) < 3 else f"{names[0]} et al.",
            entry.fields["year"],
        )
    return works
