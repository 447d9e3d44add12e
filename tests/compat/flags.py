"""Lists a binary's commands, flags and variables, as its help shows them."""

import re
import sys
from collections.abc import Iterator

from programs import run


def offered(program: str, *command: str) -> Iterator[str]:
    """Lines such as `croupier lobby`, `croupier lobby --listen` and `croupier lobby --listen CROUPIER_LISTEN`."""
    text, name = run(program, *command, "--help"), " ".join(("croupier", *command))
    yield name
    # A flag's entry is indented by at most six spaces, and its further lines by more.
    for entry in re.split(r"^ {2,6}(?:-\w, )?(?=--)", text, flags=re.MULTILINE)[1:]:
        flag = entry.split()[0]
        yield f"{name} {flag}"
        yield from (f"{name} {flag} {variable}" for variable in re.findall(r"\[env: (\w+)", entry))
    commands = text.partition("\nCommands:\n")[2].partition("\n\n")[0]
    for word in re.findall(r"^  (\S+)", commands, re.MULTILINE):
        if word != "help":
            yield from offered(program, *command, word)


if __name__ == "__main__":
    print(*offered(sys.argv[1]), sep="\n")
