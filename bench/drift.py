"""Score drift findings against model-labelled lines of two public repositories.

Each labelled commit is checked out under WORK once. Verdicts that you store there stay, and are scored too.
The labels are not exhaustive: to know precision, read a sample of the findings.
"""

import argparse
import subprocess
from pathlib import Path
from typing import Any

from common import clone_of, labels, run_json

CHECKS = {"stale-reference", "claim-broken", "drift"}
WIDEST_SPAN = 6  # A place that covers more lines has not located anything.


def checkout(clones: Path, work: Path, repository: str, commit: str) -> Path:
    root = work.resolve() / f"{repository.split('/')[1]}-{commit[:8]}"
    if not root.exists():
        subprocess.run(
            ["git", "clone", "-q", "--shared", "--no-checkout", clone_of(clones, repository), root], check=True
        )
        subprocess.run(["git", "-C", root, "checkout", "-q", commit], check=False)
    return root


def covers(place: dict[str, Any], line: dict[str, Any]) -> bool:
    is_narrow = place["end_line"] - place["line"] < WIDEST_SPAN
    return bool(
        is_narrow
        and place["path"] == line["file"]
        and place["line"] <= line["end_line"]
        and line["line"] <= place["end_line"]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, help="folder of clones named owner+name")
    parser.add_argument("work", type=Path)
    arguments = parser.parse_args()

    lines = labels("drift-lines.jsonl")
    places = {}
    for repository, commit in sorted({(line["repo"], line["commit"]) for line in lines}):
        findings = run_json(checkout(arguments.clones, arguments.work, repository, commit), "scan")
        places[commit] = [
            place for finding in findings if finding["check_id"] in CHECKS for place in finding["locations"]
        ]
    for stale, name in ((True, "stale lines found"), (False, "fine lines flagged")):
        flags = [
            any(covers(place, line) for place in places[line["commit"]]) for line in lines if line["stale"] == stale
        ]
        print(f"{name}: {sum(flags)} of {len(flags)}")


if __name__ == "__main__":
    main()
