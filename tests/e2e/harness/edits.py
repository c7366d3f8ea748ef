"""Makes a random Java program and an edited copy with one regression. It knows which
line became which, and which methods it edited, without looking at any bytecode."""

import copy
import random
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import jvm
from .jdks import Jdk

METHOD_COUNT = 8
EDIT_COUNT = 14
SIZES = [2500, 3000, 3500, 4000]  # few, so that many lines are alike
REGRESSION_FACTOR = 4
REGRESSIONS = ["larger", "new line", "more calls"]
OPENINGS = {
    "lambda": ["call(() -> {"],
    "class": ["call(new Runnable() {", "public void run() {"],
}
CLOSINGS = {"lambda": ["});"], "class": ["}", "});"]}


@dataclass
class Statement:
    kind: str  # site, text, local, or one of OPENINGS
    text: str = ""
    number: int = 0  # a site's identity, or a local's
    size: int = 0
    body: "Body | None" = None


@dataclass
class Body:
    statements: list[Statement] = field(default_factory=list)
    is_edited: bool = False
    needed_this: bool = False  # before any edit

    def lambdas(self) -> list["Body"]:
        return [s.body for s in self.statements if s.body and s.kind == "lambda"]

    def needs_this(self) -> bool:
        """Outside static code, the maker of such a lambda must pass it `this`."""
        has_class = any(statement.kind == "class" for statement in self.statements)
        return has_class or any(body.needs_this() for body in self.lambdas())

    def with_nested(self) -> Iterator["Body"]:
        yield self
        for statement in self.statements:
            if statement.body:
                yield from statement.body.with_nested()


@dataclass(frozen=True)
class Site:
    line: int
    is_edited: bool  # its method is


class Program:
    def __init__(self, chance: random.Random) -> None:
        self._last_number = 0
        self.methods = {f"m{i}": self._body(chance, 0) for i in range(METHOD_COUNT)}
        self.calls = {name: 1 for name in self.methods}
        self.head: list[str] = []
        for body in self.bodies():
            body.needed_this = body.needs_this()

    def _number(self) -> int:
        self._last_number += 1
        return self._last_number

    def _site(self, size: int) -> Statement:
        return Statement("site", number=self._number(), size=size)

    def _body(self, chance: random.Random, depth: int) -> Body:
        statements = [self._site(chance.choice(SIZES))]
        kinds = ["site", "local", *(OPENINGS if depth < 2 else [])]
        for kind in chance.choices(kinds, k=3 - depth):
            if kind == "site":
                statements.append(self._site(chance.choice(SIZES)))
            elif kind == "local":
                statements.append(Statement(kind, "value", self._number()))
            else:
                statements.append(Statement(kind, body=self._body(chance, depth + 1)))
        chance.shuffle(statements)
        return Body(statements)

    def bodies(self) -> list[Body]:
        return [body for top in self.methods.values() for body in top.with_nested()]

    def edit(self, chance: random.Random) -> None:
        """Changes the text in one way that costs next to nothing."""
        body = chance.choice(self.bodies())
        kind = chance.choice(
            ["comment", "head", "order", "rename", "code", "local", *OPENINGS]
        )
        if kind == "head":
            self.head += ["// A comment."] * chance.randint(1, 3)
        elif kind == "order":
            self.methods = dict(chance.sample(list(self.methods.items()), METHOD_COUNT))
        elif kind == "rename":
            for statement in (s for b in self.bodies() for s in b.statements):
                statement.text += "Renamed" if statement.kind == "local" else ""
        else:
            code = Statement("text", f'count += "{self._number()}".length();')
            added = {
                "comment": Statement("text", "// A comment."),
                "code": code,
                "local": Statement("local", "added", self._number()),
            }.get(kind, Statement(kind, body=Body([code])))
            body.statements.insert(chance.randint(0, len(body.statements)), added)
            body.is_edited |= kind != "comment"

    def plant(self, chance: random.Random, regression: str) -> int:
        """Returns the site that rises most."""
        if regression == "more calls":
            name = chance.choice(sorted(self.calls))
            self.calls[name] = REGRESSION_FACTOR
            return -int(name[1:]) - 1
        places = [(b, s) for b in self.bodies() for s in b.statements if s.size]
        body, site = chance.choice(places)
        body.is_edited = True
        if regression == "larger":
            site.size *= REGRESSION_FACTOR
            return site.number
        added = Statement("text", "sink = new long[1200];", self._number())
        body.statements.insert(chance.randint(0, len(body.statements)), added)
        return added.number

    def _write(
        self,
        body: Body,
        lines: list[str],
        sites: dict[int, Site],
        is_static: bool = True,
    ) -> None:
        passes_more = any(b.needs_this() != b.needed_this for b in body.lambdas())
        is_edited = body.is_edited or (passes_more and not is_static)
        for each in body.statements:
            if each.body:
                lines += OPENINGS[each.kind]
                self._write(each.body, lines, sites, is_static and each.kind != "class")
                lines += CLOSINGS[each.kind]
            elif each.kind == "local":
                name = f"{each.text}{each.number}"
                lines += [f"int {name} = count + {each.number};", f"count ^= {name};"]
            else:
                lines.append(each.text or f"sink = new byte[{each.size}];")
                if each.number:
                    sites[each.number] = Site(len(lines), is_edited)

    def source(self) -> tuple[str, dict[int, Site]]:
        """The text, and the sites by their identity. For each method there is also a
        site with a negative one, in a method that only it calls."""
        lines = [*self.head, "public class App {", "static volatile Object sink;"]
        lines += ["static int count;", "static void call(Runnable r) { r.run(); }"]
        sites: dict[int, Site] = {}
        for name, body in self.methods.items():
            lines.append(f"static void {name}() {{")
            self._write(body, lines, sites)
            lines += ["}", f"static void leaf{name}() {{", "sink = new int[800];"]
            sites[-int(name[1:]) - 1] = Site(len(lines), False)
            lines.append("}")
        lines.append("public static void main(String[] arguments) {")
        lines.append("for (int i = Integer.parseInt(arguments[0]); i > 0; i--) {")
        for name, count in self.calls.items():
            lines += [f"{name}();", *[f"leaf{name}();"] * count]
        return "\n".join([*lines, "}", "}", "}", ""]), sites


@dataclass(frozen=True)
class Build:
    folder: Path
    sites: dict[int, Site]

    def record(self, jdk: Jdk, rounds: int, options: str = "") -> Path:
        flags = ["-cp", str(self.folder)]
        options = f"alloc=32k,{options}"
        words = f"-Xmx256m App {rounds}"
        return jvm.record(jdk, words, self.folder / str(jdk), options, flags)[0]


def compile_app(text: str, folder: Path, jdk: Jdk) -> None:
    """The classes run on every JDK."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "App.java").write_text(text)
    release = ["--release", "8"] if jdk.version > 8 else []
    words = [jdk.tool("javac"), "-J-XX:TieredStopAtLevel=1", "-g", *release, "App.java"]
    subprocess.run(words, cwd=folder, check=True, capture_output=True)


@dataclass(frozen=True)
class Pair:
    before: Build
    after: Build
    guilty: int  # a site

    def later_line(self, row: Any) -> int | None:
        """Of a row of `diff --by site` that is about App."""
        name, _, line = row["name"].rpartition(":")
        return int(line) if name.startswith("App") and line.isdigit() else None

    def mismatches(self, rows: list[Any]) -> list[str]:
        """What the rows say wrongly about the sites that both builds have."""
        by_line = {self.later_line(row): row for row in rows}
        faults = []
        for number, old in self.before.sites.items():
            new = self.after.sites[number]
            row = by_line.get(new.line)
            if not (
                row
                and row["before_samples"] > 0
                and row["after_samples"] > 0
                and row["before_name"].endswith(f":{old.line}")
                and row["code_changed"] is new.is_edited
            ):
                faults.append(f"{old} became {new}, but the row is {row}")
        return faults


def make_pair(seed: int, folder: Path, jdk: Jdk) -> Pair:
    chance = random.Random(seed)
    before = Program(chance)
    after = copy.deepcopy(before)
    for _ in range(EDIT_COUNT):
        after.edit(chance)
    guilty = after.plant(chance, REGRESSIONS[seed % len(REGRESSIONS)])
    builds = []
    for name, program in ("before", before), ("after", after):
        text, sites = program.source()
        compile_app(text, folder / name, jdk)
        builds.append(Build(folder / name, sites))
    return Pair(builds[0], builds[1], guilty)
