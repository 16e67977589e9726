"""A design's results in plain words."""

from collections.abc import Iterator, Sequence

from lib.reports.design.groupings import MANY_LEVELS
from lib.reports.design.summary import Summary
from lib.reports.digits import num, pct
from lib.reports.layout import Table

METHOD = "a scaled jackknife with Bell–McCaffrey degrees of freedom"
LISTED = 12  # coefficients in a printed table
LOG_GAIN = 1.25  # logs are mentioned when they raise a count by this factor


def blocks(s: Summary) -> list[str | Table]:
    """The report, from the design to the outcome to the sentence to quote."""
    parts: list[str | Table] = [" ".join(_opening(s)), _shares(s, "points", "largest_share", "row")]
    if s["clusters"]:
        parts.append(_shares(s, "clusters", "largest_cluster_share", "cluster"))
    parts.append(" ".join(_geometry(s)))
    if "intercept" not in s:
        return [*parts, f"For a protocol: “{sentence(s)}”"]
    parts.append(_estimates(s))
    if s["perfect_fit"]:
        parts.append("The fit is perfect, or the outcome is constant, so no error can be measured.")
    else:
        parts += [" ".join(_intervals(s)), _deletions(s), *(_overturn(s) if s["overturn"] else [])]
    return [*filter(None, parts), f"For a paper: “{sentence(s)}”"]


def sentence(s: Summary) -> str:
    """One sentence about the coefficient in focus."""
    c = s["coefficients"][s["focus"]]
    text = f"The coefficient of {s['focus']}"
    if c.get("interval"):
        text += f" ({_figure(c['estimate'])}; 95% interval {_range(c['interval'])},"
        text += f" {_method(s, c)}, from {METHOD})"
    elif "estimate" in c:
        why = "" if s["perfect_fit"] else f"; interval {_method(s, c)}"
        text += f" ({_figure(c['estimate'])}{why})"
    text += " in a linear probability model" if s.get("linear_probability") else ""
    text += f", with fixed effects for {_series(list(s['absorbed']))}," if s["absorbed"] else ""
    text += f" rests on {points(c['effective_points'])} effective points"
    text += f" out of {s['n']:,} {'weighted ' * s['weighted']}observations"
    if s["clusters"]:
        text += f", and on {points(c['effective_clusters'])} effective clusters"
        text += f" out of {s['clusters']:,}"
    text += f"; the largest share of its information is {_share(c['largest_share'])}, and the"
    text += f" design's largest leverage is {_figure(s['largest_leverage'])}"
    if s["continuous"]:
        text += f", against a 95% level of {_figure(s['threshold'])} for normal covariates"
    for change, searched, each in findings(s, s.get("overturn")):
        if each:
            usual = f" ({each['typical']:,} in well-behaved data)" if each["typical"] else ""
            text += f"; removing {many(each['count'], 'row')}{usual} makes it {change}"
        else:
            text += f"; a search of up to {many(searched, 'row')} could not make it {change}"
    return f"{text}."


def findings(s: Summary, found: Summary | None) -> Iterator[tuple[str, int, Summary | None]]:
    """Each change that a search sought, how far it went, and what it found."""
    if found and found["searched"]:
        yield "flip sign", found["searched"], found["sign"]
        if interval := s["coefficients"][s["focus"]]["interval"]:
            verb = "gain" if interval[0] <= 0 <= interval[1] else "lose"
            yield f"{verb} significance", found["searched"], found["significance"]


def listed(s: Summary) -> Summary:
    """The coefficients that fit in a short table: the first few, and always the focus."""
    names = list(s["coefficients"])
    if s["focus"] not in names[:LISTED]:
        names[LISTED - 1] = s["focus"]
    return {name: s["coefficients"][name] for name in names[:LISTED]}


def _opening(s: Summary) -> Iterator[str]:
    p = len(s["coefficients"])
    rows = f"{s['n']:,} {'weighted ' * s['weighted']}rows"
    yield f"{rows}, with an intercept and {p:,} {'slope' if p == 1 else 'other coefficients'}."
    if factors := [f"{name} ({levels:,} levels)" for name, levels in s["absorbed"].items()]:
        yield f"Absorbed, so fitted and not shown: {_series(factors)}."
    if s["clusters"]:
        yield f"The rows fall in {s['clusters']:,} clusters, by {s['clustered_by']}."
    if s["redundant"]:
        yield f"Set to zero, as the rest of the model implies them: {_series(s['redundant'], 4)}."
    if s["zero_weight_rows"]:
        yield f"Rows left out for having zero weight: {s['zero_weight_rows']:,}."
    for name, level in s["baselines"].items():
        yield f"Each category of {name} is compared with {level}."
    yield "Effective points count the rows among which a coefficient's information is shared."
    if p > LISTED:
        yield f"The tables list {LISTED} coefficients; to_dict() and the JSON report hold them all."


def _shares(s: Summary, counted: str, share: str, unit: str) -> Table:
    rows = [
        [name, points(c[f"effective_{counted}"]), _share(c[share]), str(c[unit])]
        for name, c in listed(s).items()
    ]
    return Table(["coefficient", f"effective {counted}", "largest share", f"in {unit}"], rows)


def _geometry(s: Summary) -> Iterator[str]:
    row = _rows([s["largest_leverage_row"]])
    yield f"The largest leverage is {_figure(s['largest_leverage'])}, in {row}."
    if s["continuous"]:
        yield f"One design in twenty with normal covariates would exceed {_figure(s['threshold'])},"
        over = s["rows_over_threshold"]
        yield f"and this one does, in {many(over, 'row')}." if over else "and this one does not."
    if s["leverage_one_rows"]:
        yield f"Leverage is one in {_rows(s['leverage_one_rows'])}, which nothing can check."
    gains = [
        f"{name} from {points(c['effective_points'])} to {points(logged)}"
        for name, c in s["coefficients"].items()
        if (logged := c["effective_points_if_logged"] or 0) > LOG_GAIN * c["effective_points"]
    ]
    if gains:
        yield f"Taking logs would raise the effective points of {_series(gains, 6)}."
        yield "That changes the model, so ask first whether a log scale makes sense."


def _estimates(s: Summary) -> Table:
    """The interval comes early, where a narrow screen still shows it."""
    keys = "se", "interval_se", "interval_df"
    rows = [
        [name, _figure(c["estimate"]), _range(c["interval"]), *(_figure(c[key]) for key in keys)]
        for name, c in listed(s).items()
    ]
    headings = "coefficient", "estimate", "95% interval", "usual s.e.", "jackknife s.e.", "d.f."
    return Table(headings, rows)


def _intervals(s: Summary) -> Iterator[str]:
    yield f"Each interval is from {METHOD}."
    methods: dict[str, list[str]] = {}
    for name, c in listed(s).items():
        methods.setdefault(_method(s, c), []).append(name)
    for method, names in methods.items():
        yield f"For {_series(names, 4)}, it is {method}."
    for unit in {c["interval_clustered_by"] for c in listed(s).values()} & set(s["groupings"]):
        if (levels := s["absorbed"].get(unit, MANY_LEVELS)) < MANY_LEVELS and not s["clusters"]:
            yield f"Being absorbed first, {unit} is taken as the unit, so there are only {levels}"
            yield "clusters. If that is wrong, name the clusters, or declare the rows independent."
    if s["not_clustered_by"] and s["coefficients"][s["focus"]]["interval"]:
        others = _series(s["not_clustered_by"], 4, "or")
        yield f"The interval for {s['focus']} assumes that rows are not clustered by {others}."
        yield "If a factor's levels are units, such as places followed over time, cluster by it."


def _method(s: Summary, c: Summary) -> str:
    """How a coefficient's interval was made, or why it has none."""
    by = c["interval_clustered_by"]
    if c["interval"]:
        by = f"{s['clustered_by']} and {s['also_clustered_by']}" if s["also_clustered_by"] else by
        widened = ", and widened for rare events" * c["interval_widened"]
        return f"clustered by {by}{widened}" if by else f"by rows, taken as independent{widened}"
    if c["interval_df"]:
        return "undefined, as the rows behind it show no error"
    if by or c["largest_dfbetas"] is None:
        return f"undefined, as the estimate leans on a single {by or 'row'}"
    return "left out, as the design is very large: name the coefficient as the focus to get it"


def _deletions(s: Summary) -> Table:
    c, level = s["coefficients"][s["focus"]], _figure(s["deleted_residual_threshold"])
    largest = [
        (f"deleted t (allow ±{level})", s["largest_deleted_residual"], s["deleted_residual_row"]),
        (f"DFBETAS for {s['focus']}", c["largest_dfbetas"], c["dfbetas_row"]),
        ("Cook's distance", s["largest_cooks_distance"], s["cooks_distance_row"]),
    ]
    rows = [[name, _figure(value), str(row)] for name, value, row in largest if value is not None]
    rows += [["all of the error", "", str(row)] for row in s["perfect_fit_without"]]
    return Table(["deleting one row", "largest", "in row"], rows)


def _overturn(s: Summary) -> list[str | Table]:
    clusters, rows, names = s["overturn"]["clusters"], [], []
    for noun, found in (("row", s["overturn"]), ("cluster", clusters)):
        for change, searched, each in findings(s, found):
            if each is None:
                rows.append([change, f"more than {many(searched, noun)}", "", "", ""])
                continue
            count = many(each["count"], noun) + ", proved" * each["proved"]
            figures = _figure(each["typical"]), _figure(each["estimate"]), _range(each["interval"])
            rows.append([change, count, *figures])
            names.append(f"To {change}, remove {_rows(each['labels'], noun, 8)}.")
    if clusters and clusters["range"]:
        span, count = _range(clusters["range"]), clusters["change_significance"]
        names.append(f"Leaving out each {clusters['by']} in turn gives estimates from {span}.")
        if count is not None:
            names.append(
                f"Of those {clusters['of']} deletions, {count or 'none'} would change significance."
            )
    opening = (
        f"These are the fewest that a search found to overturn {s['focus']}, with refits. Unless a "
        "number is proved, fewer might do. A small number is no accusation, since a few rows "
        "overturn any weak effect: compare what is typical of normal data of this size and t value."
    )
    headings = ["to", "remove", "typical", "estimate", "95% interval"]
    return [opening, Table(headings, rows), " ".join(names)]


def points(count: float) -> str:
    """A count of effective points, whose tenths matter only while it is small."""
    return num(count, int(count < 100))


def many(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _range(interval: list[float] | None) -> str:
    return "undefined" if interval is None else " to ".join(map(_figure, interval))


def _figure(x: float | None) -> str:
    if x is None:
        return "undefined"
    return num(x) if x == 0 or 1e-4 <= abs(x) < 1e7 else f"{x:.3e}".replace("-", "−")


def _share(share: float) -> str:
    return pct(share) if share >= 0.01 else f"{num(100 * share)}%"


def _rows(labels: Sequence[object], noun: str = "row", most: int = 50) -> str:
    named = [f"“{label}”" if isinstance(label, str) else label for label in labels]
    return f"{noun}{'s' * (len(labels) > 1)} {_series(named, most)}"


def _series(items: Sequence[object], most: int = 50, word: str = "and") -> str:
    """Items as prose lists them.

    >>> _series([3]), _series([3, 4, 9]), _series([3, 4, 9, 11], most=2)
    ('3', '3, 4 and 9', '3, 4 and 2 more')
    """
    *first, last = [*map(str, items[:most]), *[f"{len(items) - most:,} more"] * (len(items) > most)]
    return f"{', '.join(first)} {word} {last}" if first else last
