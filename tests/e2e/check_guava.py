"""Records the same work on two versions of Guava, with one planted regression, and
holds `diff` to what javap prints of the two jars. Exits with 1 if the regression does
not lead, or a line is matched or marked as edited wrongly."""

import argparse
import re
import subprocess
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import analyzer, jdks, jvm, paths

PACKAGE = "com.google."
ROUNDS = 6000
PROGRAM = """{head}
import com.google.common.base.*;
import com.google.common.cache.*;
import com.google.common.collect.*;
import com.google.common.hash.Hashing;
import com.google.common.io.BaseEncoding;
import java.util.List;

public class App {{
  static volatile Object sink;

  static void work(List<String> words, LoadingCache<String, Integer> cache) {{
    sink = new byte[{size}];
    sink = Joiner.on(' ').skipNulls().join(words);
    sink = Maps.uniqueIndex(ImmutableSet.copyOf(words), w -> w + "!");
    sink = HashMultimap.create(Multimaps.index(words, String::length));
    sink = Ordering.natural().immutableSortedCopy(words);
    sink = Lists.newArrayList(Iterables.partition(words, 3));
    sink = FluentIterable.from(words).filter(w -> w.length() > 3).toSortedSet(
        Ordering.natural());
    sink = Sets.union(Sets.newHashSet(words), ImmutableSet.of("x")).immutableCopy();
    sink = ImmutableMultiset.copyOf(TreeMultiset.create(words));
    Table<String, Integer, String> table = HashBasedTable.create();
    RangeSet<Integer> ranges = TreeRangeSet.create();
    for (String word : words) {{
      table.put(word, cache.getUnchecked(word), word);
      ranges.add(Range.closed(word.hashCode(), word.hashCode() + 9));
      sink = BaseEncoding.base64().encode(Hashing.murmur3_128().hashUnencodedChars(
          CaseFormat.LOWER_CAMEL.to(CaseFormat.UPPER_UNDERSCORE, word)).asBytes());
    }}
    sink = ImmutableTable.copyOf(table);
  }}

  public static void main(String[] arguments) {{
    LoadingCache<String, Integer> cache =
        CacheBuilder.newBuilder().maximumSize(4).build(CacheLoader.from(String::length));
    String text = "one, twoWords, three, four, aFifth, six, seven, theEighth, 9, ten";
    for (int i = Integer.parseInt(arguments[0]); i > 0; i--) {{
      work(Splitter.on(',').trimResults().splitToList(text), cache);
    }}
  }}
}}
"""
BUILDS = [{"head": "", "size": 10000}, {"head": "// Two\n// more\n", "size": 20000}]


@dataclass
class Method:
    name: str
    code: list[str]
    lines: dict[int, list[str]]  # without locals and targets


def without_numbers(text: str) -> str:
    return re.sub(r"\$\d+", "$", text)


def parse_method(name: str, text: str) -> Method:
    starts = {int(b): int(n) for n, b in re.findall(r"line (\d+): (\d+)", text)}
    found = re.findall(r"^ +(\d+): ([a-z]\w*) *([^/\n]*)(?:// (.*))?$", text, re.M)
    ordinals = {bci: str(i) for i, (bci, *_) in enumerate(found)}
    method, line = Method(name, [], defaultdict(list)), 0
    for bci, opcode, operand, constant in found:
        line, wiring = starts.get(int(bci), line), ""
        if constant or opcode.endswith("switch"):
            operand = re.sub(r"#\d+:|Interface|[\w/$]+\.(?=.*:)", "", constant)
        elif re.match("if|goto", opcode):
            operand, wiring = "", ordinals[operand.strip()]
        elif match := re.fullmatch(r"(.load|.store) *_?(\d+) *", f"{opcode} {operand}"):
            opcode, operand, wiring = match[1], "", match[2]
        elif match := re.fullmatch(r"(.load|.store)_(\d)", opcode):
            opcode, wiring = match[1], match[2]
        elif opcode == "iinc":
            wiring, operand = operand.split(",")
        owner = re.search(r"[\w/$]+\.(?=.*:)", constant)
        words = without_numbers(
            f"{opcode.removesuffix('_w')} {operand} {owner and owner[0]}"
        )
        method.lines[line].append(words)
        method.code.append(f"{words} {wiring}")
    return method


def disassemble(class_path: str, sites: list[str]) -> dict[str, list[Method]]:
    """For each of the sites, the methods that have its name and its line."""
    classes = {site.rpartition(".")[0] for site in sites if site.startswith(PACKAGE)}
    words = [jdks.nearest(17).tool("javap"), "-c", "-l", "-p", "-cp", class_path]
    text = subprocess.run([*words, *classes], capture_output=True, text=True).stdout
    methods = defaultdict(list)
    for listing in text.split("Compiled from")[1:]:
        head, *parts = re.split(r"\n(?=  \S)", listing)
        class_name = re.findall(r"(?:class|interface) ([\w.$]+)", head)[0]
        for part in parts:
            if match := re.match(r".*?([\w$.]+)\(", part):
                name = f"{class_name}.{'<init>' if '.' in match[1] else match[1]}"
                method = parse_method(name, part)
                for line in method.lines:
                    methods[f"{name}:{line}"].append(method)
    return methods


def line_of(method: Method, site: str) -> list[str]:
    return method.lines[int(site.rpartition(":")[2])]


def judge(row: Any, olds: list[Method], news: list[Method]) -> str:
    """Overloads may share a line, and the row may then be about any of them."""
    truths = {
        (
            old.code != new.code,
            line_of(old, row["before_name"]) != line_of(new, row["name"]),
        )
        for old in olds
        for new in news
    }
    if (row["code_changed"], row["line_changed"]) not in truths:
        return "WRONG"
    if row["line_changed"]:
        return "edited"
    return "in place" if row["name"] == row["before_name"] else "moved"


def judge_all(rows: list[Any], class_paths: list[str]) -> Counter[str]:
    olds = disassemble(class_paths[0], [row["before_name"] or "" for row in rows])
    news = disassemble(class_paths[1], [row["name"] for row in rows])
    verdicts: Counter[str] = Counter()
    gone: set[tuple[str, ...]] = set()
    new: set[tuple[str, ...]] = set()
    for row in rows:
        before, after = olds[row["before_name"]], news[row["name"]]
        if before and after and row["line_changed"] is not None:
            verdict = judge(row, before, after)
            verdicts[verdict] += 1
            if verdict == "WRONG":
                print(f"Wrong: {row}")
        for methods, key, absent, found in (
            (before, "before_name", "after_samples", gone),
            (after, "name", "before_samples", new),
        ):
            for method in methods if row["significant"] and not row[absent] else []:
                found.add((without_numbers(method.name), *line_of(method, row[key])))
    for name, *code in gone & new:
        print(f"Both new and gone in {name}: {code}")
    verdicts["MARKED AS NEW AND GONE"] = len(gone & new)
    return verdicts


def record(folder: Path, class_path: str, build: dict[str, Any]) -> Path:
    jdk = jdks.nearest(17)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "App.java").write_text(PROGRAM.format(**build))
    words = [jdk.tool("javac"), "-nowarn", "-cp", class_path, "App.java"]
    subprocess.run(words, cwd=folder, check=True, capture_output=True)
    # Escape analysis would make the bytes depend on when the compiler finishes.
    flags = ["-cp", f"{folder}:{class_path}", "-XX:TieredStopAtLevel=1"]
    return jvm.record(jdk, f"-Xmx256m App {ROUNDS}", folder, "alloc=8k", flags)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("class_paths", nargs=2, metavar="CLASS_PATH")
    class_paths = parser.parse_args().class_paths
    runs = [
        record(paths.BUILD / "check-guava" / str(side), class_paths[side], BUILDS[side])
        for side in (0, 1)
    ]
    flags = "--metric alloc --by line --total --per 1,1 --limit 0 --min 0".split()
    answer = analyzer.query("diff", *runs, *flags)
    verdicts = judge_all(answer["rows"], class_paths)
    print(answer["libraries"], *(f"{n:5} {v}" for v, n in verdicts.items()), sep="\n")
    leader = analyzer.query("diff", *runs, "-m", "alloc", "--per", "1,1")["rows"][0]
    print(f"The first site is {leader['name']}, which was {leader['before_name']}.")
    faults = verdicts["WRONG"] + verdicts["MARKED AS NEW AND GONE"]
    sys.exit(1 if faults or leader["name"] != "App.work:15" else 0)


if __name__ == "__main__":
    main()
