"""Read an `apply_patch` envelope, as Codex and Copilot write it."""

_HEADS = {"*** Add File:": "write", "*** Update File:": "edit", "*** Delete File:": "delete"}


class FilePatch:
    """What a patch does to one file. `old` and `new` are its hunks' lines before and after."""

    __slots__ = ("mode", "moved_to", "new", "old", "path")

    def __init__(self, path: str, mode: str) -> None:
        self.path = path
        self.mode = mode
        self.moved_to = ""
        self.old: list[str] = []
        self.new: list[str] = []


def read_patch(text: str) -> list[FilePatch]:
    files: list[FilePatch] = []
    for line in text.replace("\r\n", "\n").split("\n"):
        if line.startswith("*** "):
            head, _, name = line.partition(":")
            if mode := _HEADS.get(head + ":"):
                files.append(FilePatch(name.strip(), mode))
            elif head == "*** Move to" and files:
                files[-1].moved_to = name.strip()
        elif files:
            if line.startswith((" ", "-")):
                files[-1].old.append(line[1:])
            if line.startswith((" ", "+")):
                files[-1].new.append(line[1:])
    return files
