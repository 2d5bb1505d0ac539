"""Take trace files into the store."""

import io
import os
import sys
from collections.abc import Iterator, Sequence

from afterword.checks.observing.observation import clean
from afterword.core.errors import AfterwordError
from afterword.core.text import count, printable
from afterword.guidance.reply import Issue
from afterword.intake.traces.reading import UNKNOWN, Problem, read_file
from afterword.intake.traces.recording import ImportedTraces, Options, Recorder
from afterword.intake.traces.trace import Trace
from afterword.store.project import Project

MOST_PROBLEMS_OF_A_FILE, MOST_ISSUES = 3, 100
_ENDINGS = (".json", ".jsonl", ".ndjson", ".traj", ".eval", ".json.gz", ".jsonl.gz")
_SKIPPED_FOLDERS = (".git", ".afterword", ".signals", ".venv", "node_modules", "__MACOSX")
_BUFFER = 2**16


def import_traces(project: Project, paths: Sequence[str], options: Options) -> ImportedTraces:
    """`paths` are files, folders, or `-` for standard input."""
    importer = _Importer(project, options)
    for path in paths:
        if os.path.isdir(path):
            before = importer.recorder.result.files
            for found in _files_in(path):
                importer.file(found, is_named=False)
            if importer.recorder.result.files == before:
                importer.refuse(f"{path} holds no traces.")
        else:
            importer.file(path, is_named=True)
    return importer.finish()


class _Importer:
    def __init__(self, project: Project, options: Options) -> None:
        self.recorder, self._project = Recorder(project, options), project
        self._passed_over: list[str] = []
        self._seen = 0

    def file(self, path: str, *, is_named: bool) -> None:
        """In a folder, a file of something else is only listed, or ignored if it is not JSON."""
        name = "standard input" if path == "-" else path
        is_expected = is_named or path.lower().endswith(_ENDINGS)
        traces, problems, more = 0, list[Problem](), 0
        for item in self._read(path, name, is_expected):
            if not isinstance(item, Problem):
                traces += item
            elif len(problems) < MOST_PROBLEMS_OF_A_FILE and item not in problems:
                problems.append(item)
            else:
                more += 1
        self.recorder.result.files += bool(traces)
        if not traces and not is_expected:
            return
        if not traces and problems and all(p.cause.endswith(UNKNOWN) for p in problems):
            if is_named:
                self.refuse(f"{name} is {UNKNOWN}.")
            else:
                self._passed_over.append(path)
            return
        for line, cause in ((problem.line, problem.cause) for problem in problems):
            self.refuse(cause if line < 0 else f"{name}{f', line {line}' * bool(line)}: {cause}.")
        if more:
            self.refuse(f"{name}: {count(more, 'more record')} could not be read.", more)
        if not traces and not problems:
            self.refuse(f"{name} holds no run of an agent.")

    def _read(self, path: str, name: str, is_expected: bool) -> Iterator[bool | Problem]:
        """For each trace, whether it held anything. A problem of the whole file has no line."""
        for item in _items(path, name, is_expected):
            if isinstance(item, Problem):
                yield item
                continue
            trace, undated, where = item
            trace.where = f"{where}, {trace.where}".removesuffix(", line 0")
            self.recorder.add(trace, undated)
            self._seen += 1
            if self._seen % 100 == 0:
                self._project.progress.step("Reading traces", self._seen)
            yield bool(trace.steps or trace.id)

    def refuse(self, message: str, records: int = 1) -> None:
        result = self.recorder.result
        result.refused += records
        if len(result.issues) < MOST_ISSUES:
            result.issues.append(Issue("refused", printable(message, 600)))

    def finish(self) -> ImportedTraces:
        self.recorder.flush()
        result = self.recorder.result
        if others := self._passed_over:
            listed = ", ".join(others[:5]) + f" and {len(others) - 5:,} more" * (len(others) > 5)
            result.issues.append(Issue("passed_over", f"Passed over, as {UNKNOWN}: {listed}."))
        if result.in_brief:
            message = (
                f"Of {count(result.in_brief, 'run')}, the calls and claims were checked, but not"
                " the answer's wording, and no text was kept; --in-full does both for every run."
            )
            result.issues.append(Issue("in_brief", message))
        for reason, runs in self.recorder.unread_scores.most_common(5):
            if reason:
                message = f"In {count(runs, 'run')}, {clean(reason, 300)}."
                result.issues.append(Issue("unread_score", message))
        return result


def _items(
    path: str, name: str, is_expected: bool
) -> Iterator[tuple[Trace, float | None, str] | Problem]:
    """Each trace with its file's time and place."""
    try:
        with io.BufferedReader(
            sys.stdin.buffer if path == "-" else io.FileIO(path), _BUFFER
        ) as file:  # type: ignore[type-var]
            if not (is_expected or file.peek(1).lstrip(b"\xef\xbb\xbf \r\n")[:1] in (b"{", b"[")):
                return
            is_file = path != "-" and os.path.isfile(path)
            undated, where = os.path.getmtime(path) if is_file else None, clean(name, 300)
            for item in read_file(file, name, path if is_file else ""):
                yield item if isinstance(item, Problem) else (item, undated, where)
    except OSError as error:
        yield Problem(-1, f"Cannot read {name}: {error.strerror or error}.")
    except AfterwordError as error:
        yield Problem(-1, error.cause)


def _files_in(folder: str) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name not in _SKIPPED_FOLDERS)
        paths = (os.path.join(parent, name) for name in sorted(names) if name[:2] != "._")
        yield from filter(os.path.isfile, paths)
