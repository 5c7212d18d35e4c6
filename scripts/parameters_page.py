"""Prints docs/parameters.md from the library's one table of parameters."""

from shardboost import _native

INTRODUCTION = """\
<!-- Written by `python scripts/parameters_page.py > docs/parameters.md`. -->

# Parameters

Each parameter is a keyword in Python (`max_depth=8`), a flag of the command (`--max-depth 8`) and a
field of `Parameters` in C++. Names and meanings are XGBoost's, but defaults are not. A model keeps
the values that it was trained with.

Lists and maps are lists and dictionaries in Python, and JSON or the plain forms below on the
command line. In JSON a feature's name is a string and its position, from 0, a number; use JSON for
a name that has a comma or a bracket, or that looks like a number.

See [objectives and metrics](objectives.md) for the losses, and [trees](trees.md) for growth
policies and constraints. The defaults below hold once you set any parameter of the trees; until
then a run [chooses some for the table](trees.md#defaults).

| Name | Also | Default | Meaning | Values |
| --- | --- | --- | --- | --- |
"""


def page() -> str:
    defaults = _native.Parameters()
    lines = []
    for info in _native.parameter_table():
        aliases = ", ".join(f"`{alias}`" for alias in info.aliases)
        default = defaults.get(info.name) or "unset"
        # Brackets would make links.
        values = info.range.replace("[", r"\[")
        lines.append(f"| `{info.name}` | {aliases} | {default} | {info.help} | {values} |\n")
    return INTRODUCTION + "".join(lines)


if __name__ == "__main__":
    print(page(), end="")
