"""The docs against the real binary."""

import json
import re
from pathlib import Path

import pytest

import reference
from programs import ROOT, binary, run, serving

DEFAULT_ADDRESS = r"(127\.0\.0\.1|localhost):8080"


def type_in(page: str, folder: Path) -> str:
    """Runs the page's marked blocks in one shell that stops at the first failure."""
    blocks = re.findall(r"<!-- walk-through -->\s*```\w*\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    with serving(binary(), folder) as address:
        script = re.sub(DEFAULT_ADDRESS, address, "".join(blocks))
        script = f'croupier() {{ "{binary()}" "$@"; }}\n{script}'
        return run("bash", "-euo", "pipefail", "-c", script, cwd=folder)


def test_the_walk_through_with_curl_works_as_typed(tmp_path: Path) -> None:
    assert "cards_passed" in type_in("docs/json.md", tmp_path)


@pytest.mark.grpcurl
def test_the_api_pages_walk_through_finishes_a_game(tmp_path: Path) -> None:
    printed = type_in("docs/api.md", tmp_path)
    assert "ERROR_ILLEGAL_MOVE" in printed
    assert "player_slept" not in printed
    kind, _, data = printed.splitlines()[-1].partition(" ")
    assert kind == "table_finished"
    assert len(json.loads(data)["places"]) == 4


@pytest.mark.grpcurl
def test_the_accounts_pages_walk_through_issues_a_key_that_works(tmp_path: Path) -> None:
    printed = type_in("docs/accounts.md", tmp_path)
    assert '"playerName": "Robot"' in printed
    assert "revoked key 1" in printed


def test_the_backends_walk_through_opens_a_table(tmp_path: Path) -> None:
    assert '"TABLE_STATUS_PLAYING"' in type_in("docs/backend.md", tmp_path)


def test_the_bot_on_a_stock_websocket_finishes_a_game(tmp_path: Path) -> None:
    [bot] = re.findall(r"<!-- bot -->\n```js\n(.*?)```", (ROOT / "docs/json.md").read_text(), re.DOTALL)
    assert len([line for line in bot.splitlines() if line]) <= 40
    with serving(binary(), tmp_path) as address:
        (tmp_path / "bot.mjs").write_text(re.sub(DEFAULT_ADDRESS, address, bot))
        # Node.js 20 has its WebSocket behind this flag.
        printed = run("node", "--experimental-websocket", tmp_path / "bot.mjs")
    assert "player_slept" not in printed
    assert printed.splitlines()[-1].startswith("table_finished")


@pytest.mark.parametrize("page", ["README.md", "docs/typescript.md", "docs/pages.md"])
def test_a_page_quotes_its_example_as_it_is(page: str) -> None:
    [(path, quoted)] = re.findall(
        r"<!-- (examples/\S+) -->\n```ts\n(.*?)```", (ROOT / page).read_text(), re.DOTALL
    )
    assert quoted == (ROOT / path).read_text()


def test_a_new_crate_has_the_rules_of_the_tutorial() -> None:
    assert (ROOT / "src/project/template/rules.rs").read_text() == (
        ROOT / "docs/tic-tac-toe/src/rules.rs"
    ).read_text()


def test_links_lead_somewhere() -> None:
    def headings(page: Path) -> list[str]:
        titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
        return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]

    broken = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for path, anchor in set(re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text())):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in headings(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_the_readme_leads_to_every_page() -> None:
    linked = re.findall(r"\]\(docs/([\w-]+\.md)", (ROOT / "README.md").read_text())
    assert set(linked) == {page.name for page in ROOT.glob("docs/*.md")}


def test_the_api_reference_is_fresh() -> None:
    assert reference.PAGE.read_text() == reference.render(), "run `tests/run reference`"


def test_the_api_page_lists_the_reasons_in_the_servers_order() -> None:
    source = (ROOT / "proto/src/refusal.rs").read_text()
    reasons = re.findall(r'"(ERROR_\w+)" (\w+),', source)
    listed = re.findall(r"^\| `(ERROR_\w+)` \| ([A-Z_]+)", (ROOT / "docs/api.md").read_text(), re.MULTILINE)
    assert listed
    assert [(reason, status.title().replace("_", "")) for reason, status in listed] == reasons


@pytest.mark.parametrize("command", ["serve", "lobby", "engine"])
def test_the_table_of_flags_is_that_of_help(command: str) -> None:
    page = (ROOT / "docs/operating.md").read_text()
    rows = re.findall(r"^\| `(--[a-z-]+)` \| ([a-z, ]+) \|", page, re.MULTILINE)
    listed = {flag for flag, commands in rows if commands == "all" or command in commands}
    offered = re.findall(r"^ +(--[a-z-]+)", run(binary(), command, "--help"), re.MULTILINE)
    assert offered
    assert listed == set(offered)
