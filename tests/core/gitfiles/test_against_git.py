"""The readers of git's files give git's own answers, over seeded random repositories."""

import os
import random
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from afterword.core.gitfiles.attributes import Attributes
from afterword.core.gitfiles.config import parse_config
from afterword.core.gitfiles.index import is_staged_as_is, is_unchanged, tracks_folder
from afterword.core.gitfiles.objects import Objects
from afterword.core.gitfiles.repository import find_repository
from afterword.core.paths import find_places
from tests.support.repo import Repo
from tests.support.signs import clone, worktree
from tests.support.tools import need_tool

NAMES = ["a", "d/a", "d/e/a", "a b", "é", "xd/a", "[x]"]
STEPS = [
    *["echo $RANDOM$RANDOM > {0}"] * 3,
    *("echo same > {0}", "rm {0}", "chmod +x {0}", "touch {0}", "ln -sf nowhere {0}"),
    *("git add {0}", "git add -N {0}", "git rm --cached {0}", "git checkout HEAD -- {0}"),
    *["git add -A; git commit -m Next"] * 3,
    *("git reset --soft HEAD^", "git gc", "git status", "git stash"),
]
LAYOUTS = {
    "plain": "true",
    "sha256": "true",
    "index 4": "git update-index --index-version 4",
    "split": "git update-index --split-index",
    "sparse": "git sparse-checkout set --sparse-index xd",
}


@pytest.fixture
def new_git(monkeypatch):
    """One that has reftable and relative worktrees."""
    monkeypatch.setenv("PATH", f"{need_tool('git/bin')}{os.pathsep}{os.environ['PATH']}")


def shell(repo, script):
    subprocess.run(["bash", "-c", script], cwd=repo.path, capture_output=True)


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "layout"), list(enumerate([*LAYOUTS, "plain", "plain"])))
def test_the_index_reader_proves_only_what_git_confirms(tmp_path, monkeypatch, seed, layout):
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256" if layout == "sha256" else "sha1")
    monkeypatch.setenv("GIT_LITERAL_PATHSPECS", "1")
    repo, chance, proved = worktree(Repo.create(tmp_path / "repo")), random.Random(seed), 0
    repo.commit("Add", dict.fromkeys(NAMES[:4], "same\n"))
    shell(repo, LAYOUTS[layout])
    for _ in range(30):
        step = chance.choice(STEPS).format(repr(chance.choice(NAMES)))
        shell(repo, f"RANDOM={chance.randrange(999)}; mkdir -p d/e xd; {step}")
        ours = find_repository(str(repo.path))
        status = ours.git("status", "--porcelain", "-z", "-uall", "--no-renames").decode()
        listed = {entry[3:]: entry[:2] for entry in status.split("\0")}
        tracked = repo.git("ls-files")
        for name in NAMES:
            if is_unchanged(ours, name, Objects(ours.common)):
                proved += 1
                assert name not in listed, step
            if is_staged_as_is(ours, name):
                assert listed.get(name, "  ")[1] == " ", step
        assert tracks_folder(ours, "d/") == ("\nd/" in "\n" + tracked)
    assert proved > 50 or layout in ("index 4", "split", "sparse")


def test_a_file_staged_under_a_sparse_folder_is_not_taken_for_absent(repo):
    repo.commit("Add", {"d/e/a": "a\n", "xd/a": "a\n"})
    repo.commit("Add more", {"d/e/new": "new\n"})
    shell(repo, LAYOUTS["sparse"] + "; git reset --soft HEAD^")
    ours = find_repository(str(repo.path))
    assert "A  d/e/new" in repo.git("status", "--porcelain")
    assert not is_unchanged(ours, "d/e/new", Objects(ours.common))
    assert tracks_folder(ours, "d/e/")


@pytest.mark.parametrize("algorithm", ["sha1", "sha256"])
def test_loose_packed_and_delta_objects_read_as_git_reads_them(tmp_path, monkeypatch, algorithm):
    monkeypatch.setenv("GIT_DEFAULT_HASH", algorithm)
    repo = Repo.create(tmp_path / "repo")
    repo.commit("Many", {f"d/file {n}": str(n) for n in range(300)})
    commits = [repo.commit("Long message " * 40, {f"d/file {n}": "new"}) for n in range(6)]
    expected = [repo.git("rev-parse", f"{commit}:d/file 3") for commit in commits]
    for _ in ("loose", "packed"):
        objects = Objects(str(repo.path / ".git"))
        assert [objects.entry(commit, b"d/file 3")[1].hex() for commit in commits] == expected
        assert (
            objects.entry(commits[0], b"d/3") is objects.entry(commits[0], b"README.md/a") is None
        )
        repo.git("gc", "-q", "--aggressive")
    assert "chain length" in repo.git(
        "verify-pack", "-s", *repo.path.glob(".git/objects/pack/*.idx")
    )


@pytest.mark.slow
@pytest.mark.parametrize("storage", ["files", "reftable"])
def test_refs_and_upstreams_are_gits(storage, repo, request, monkeypatch):
    if storage == "reftable":
        request.getfixturevalue("new_git")
        monkeypatch.setenv("GIT_DEFAULT_REF_FORMAT", storage)
    local, chance = clone(repo), random.Random(1)
    assert (local.path / ".git/reftable").exists() == (storage == "reftable")
    steps = [
        *("git checkout -B a/B origin/main", "git checkout -B 'q\"#' origin/main"),
        *("git checkout main", "git checkout --detach", "git checkout --orphan new"),
        *("git commit --allow-empty -m Next", "git pack-refs --all", "git branch -u main"),
        *("git branch --unset-upstream", "git branch -u origin/main"),
        "git config remote.origin.fetch '+refs/heads/*:refs/remotes/odd/*'; git fetch",
        "git config include.path more; git config -f .git/more branch.main.remote .",
        "git config alias.x '!echo \"a\" # b'",
    ]
    for _ in range(40):
        shell(local, step := chance.choice(steps))
        ours = find_repository(str(local.path / "not" / "made"))
        assert ours.branch() == (ours.ask("branch", "--show-current") or None), step
        assert ours.resolve("HEAD") == ours.ask("rev-parse", "-q", "--verify", "HEAD"), step
        if ours.branch() and ours.resolve("HEAD"):
            upstream = ours.upstream(ours.branch())
            theirs = ours.ask("rev-parse", "-q", "--verify", "@{upstream}")
            assert (upstream and ours.resolve(upstream)) == theirs, step


def test_siblings_are_gits_worktrees_even_of_a_bare_repository(repo, tmp_path):
    repo.git("clone", "-q", "--bare", ".", tmp_path / "bare.git")
    bare = Repo(tmp_path / "bare.git")
    one, two = worktree(bare, "one"), worktree(bare, "two")
    assert [each.root for each in find_repository(str(one.path)).siblings()] == [str(two.path)]


def test_a_relative_worktree_finds_its_main_checkout_through_a_link(new_git, repo, tmp_path):
    repo.git("worktree", "add", "-q", "--relative-paths", tmp_path / "side")
    (tmp_path / "far").mkdir()
    (link := tmp_path / "far/link").symlink_to(tmp_path / "side")
    assert find_places(str(link)).main == str(repo.path)
    assert [each.root for each in find_repository(str(link)).siblings()] == [str(repo.path)]
    (side,) = find_repository(str(repo.path)).siblings()
    assert side.root == str(tmp_path / "side")


def test_a_submodule_knows_its_superproject_and_shares_state_with_its_worktree(repo, tmp_path):
    name, other = 'a;"b"', Repo.create(tmp_path / "other")
    repo.git(
        "-c", "protocol.file.allow=always", "submodule", "add", "--name", "m", other.path, name
    )
    module = Repo(repo.path / name)
    module.git("worktree", "add", "-q", tmp_path / "side")
    assert find_repository(str(module.path)).superproject().root == str(repo.path)
    assert find_places(str(tmp_path / "side")).main == str(module.path)


def test_a_checkout_that_only_holds_a_git_folder_is_no_sibling(repo, tmp_path):
    repo.git("clone", "-q", "--separate-git-dir", "kept.git", ".", tmp_path / "main")
    Repo(tmp_path / "main").git("worktree", "add", "-q", tmp_path / "side")
    assert find_repository(str(tmp_path / "side")).siblings() == []


def test_quoted_values_and_a_worktrees_own_settings_need_no_git(repo, monkeypatch):
    repo.git("config", "branch.main.github-pr-owner-number", "team#app#12")
    repo.git("config", "extensions.worktreeConfig", "true")
    repo.git("config", "--worktree", "branch.main.remote", "own")
    monkeypatch.setenv("PATH", "")
    assert find_repository(str(repo.path)).setting("branch.main.remote") == "own"


SECTION = st.sampled_from(["[core]", '[Branch "A/b"]', "[a.B]", '[a "b"] # [c]', '[a\t"b"]'])
VALUE = st.lists(st.sampled_from([*"aB =#;]\xa0", '"#; "', '""', '\\"', "\\\\", "\\n", "\\\n"]))
SETTING = st.one_of(
    st.sampled_from(["bare", "# a = b"]), VALUE.map("".join).map("\tKey ={}".format)
)


@pytest.mark.slow
@given(st.lists(st.tuples(SECTION, SETTING, SETTING), max_size=2), st.sampled_from(["\n", "\r\n"]))
def test_configuration_reads_as_git_reads_it_or_is_left_to_git(sections, end):
    text = "".join(line + end for section in sections for line in section)
    asked = ["git", "config", "--file", "-", "--list", "-z"]
    listed = subprocess.run(asked, input=text.encode(), capture_output=True)
    theirs = {}
    for entry in listed.stdout.decode().split("\0")[:-1]:
        name, assigns, value = entry.partition("\n")
        theirs.setdefault(name, []).append(value if assigns else "true")
    is_odd = any(mark in text for mark in ("\\\n", "\\\r", "[c]", '\t"b"')) or listed.returncode
    assert parse_config(text) in ([theirs, None] if is_odd else [theirs]) or listed.returncode


@pytest.mark.parametrize("way", ["include", "variable"])
def test_the_users_attributes_file_is_found_however_it_is_named(way, repo, home, monkeypatch):
    (home / "rules").write_text("*.dat binary\n")
    (home / "more").write_text("[core]\nattributesFile = ~/rules\n")
    if way == "variable":
        monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(home / "more"))
    else:
        repo.git("config", "--global", "include.path", str(home / "more"))
    assert Attributes(find_repository(str(repo.path)), "a.dat").value("binary") == "set"


@pytest.mark.slow
def test_attributes_are_gits(repo, home):
    chance = random.Random(2)
    pieces = ["*", "**", "d", "e", "a.py", "*.py", "?.py", "[a-c].py", "[!a]*", "A.PY", "é.py"]
    paths = ["a.py", "d/a.py", "d/e/b.py", "e/d/é.py", "d/e/d/x"]
    files = [repo.path / name for name in (".gitattributes", "d/.gitattributes")]
    files += [repo.path / ".git/info/attributes", home / ".config/git/attributes"]
    found = 0
    for _ in range(60):
        for file in files:
            pattern = chance.choice(["", "", "/"]) + "/".join(
                chance.choices(pieces, k=chance.randint(1, 3))
            )
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f"# binary\n{pattern} {chance.choice(['binary', '-binary'])}\r\n")
        theirs = repo.git("check-attr", "-z", "binary", "--", *paths).split("\0")[2::3]
        ours = find_repository(str(repo.path))
        assert [Attributes(ours, path).value("binary") for path in paths] == theirs
        found += theirs.count("set")
    assert found > 10
