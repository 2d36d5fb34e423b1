"""Copies the licence files of the crates that `cargo metadata`, on standard input, lists into a folder."""

import json
import shutil
import sys
from pathlib import Path


def main() -> None:
    for package in json.load(sys.stdin)["packages"]:
        source = Path(package["manifest_path"]).parent
        files = [
            path for pattern in ("LICEN[CS]E*", "COPYING*", "z3/LICENSE*") for path in source.glob(pattern)
        ]
        for file in (file for file in files if file.is_file() and package["source"]):
            target = Path(sys.argv[1], f"{package['name']}-{package['version']}", file.relative_to(source))
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)


if __name__ == "__main__":
    main()
