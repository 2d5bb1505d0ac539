"""Azure DevOps's REST API 7.1, as https://learn.microsoft.com/rest/api/azure/devops has it."""

import re

from tests.support.fake_forge import FakeForge

API = "/org/Big Project/_apis/"
FIELDS = {"Title": "title", "Description": "body", "Tags": "labels", "AssignedTo": "assignees"}


class FakeAzure(FakeForge):
    kind, web_path = "azure", "/org/Big%20Project/_git/app"
    git_path = web_path
    may_label = True
    version = "7.1"

    def _reply(self, call):
        call.path = call.path.replace("Big Project/_git", "Big%20Project/_git")
        return super()._reply(call)

    def answer(self, call):
        if not self.has_basic_token(call):
            if call.headers.get("X-TFS-FedAuthRedirect") == "Suppress":
                return 401, {}, b""
            return 302, {"Location": "/_signin"}, b"<html>Object moved</html>"
        if call.query.get("api-version") != self.version:
            latest = f"The latest REST API version this server supports is {self.version}."
            return 400, {}, {"message": f"That version is out of range for this server. {latest}"}
        path = call.path.removeprefix(API).removeprefix("git/repositories/app/")
        fields = call.json if call.body else {}
        if (
            "pullrequests" in path
            and len(fields.get("description", "").encode("utf-16-le")) > 8_000
        ):
            return 400, {}, {"message": "A description must not be longer than 4000 characters."}
        if (
            isinstance(fields, list)
            and call.headers["Content-Type"] != "application/json-patch+json"
        ):
            return 415, {}, {"message": "Valid content types are application/json-patch+json."}
        match [call.method, *path.split("/")]:
            case ["GET", "pullrequests"]:
                return _listed(self._pull(item, 400) for item in self._search(call.query))
            case ["GET", "pullrequests", number]:
                return 200, {}, self._pull(self.items[int(number) - 1])
            case ["POST", "pullrequests"]:
                return self._open(fields)
            case ["PATCH", "pullrequests", number]:
                item = self.items[int(number) - 1]
                self.change(item, body=fields.get("description", item["body"]))
                if fields.get("status") == "abandoned":
                    self.close(item["number"])
                return 200, {}, self._pull(item)
            case ["PUT", "pullrequests", number, "reviewers", who]:
                self.items[int(number) - 1]["assignees"].append({"login": who})
                return 200, {}, {"id": who, "vote": 0}
            case ["POST", "pullrequests", _, "threads"]:
                self.comments.append(fields["comments"][0]["content"])
                return 200, {}, fields
            case ["POST", "wit", "wiql"]:
                ids = self._query(fields["query"])[: int(call.query.get("$top", 20_000))]
                return 200, {}, {"workItems": [{"id": number} for number in ids]}
            case ["GET", "wit", "workitems"] if call.query["ids"].count(",") < 200:
                return _listed(_work(self.items[int(n) - 1]) for n in call.query["ids"].split(","))
            case ["POST", "wit", "workitems", "$Task"]:
                if not self.may_label and any(op["path"].endswith("Tags") for op in fields):
                    return 403, {}, {"message": "TF401289: This user may not create tags."}
                return self._patch(self.add("", ""), fields)
            case ["PATCH", "wit", "workitems", number]:
                return self._patch(self.items[int(number) - 1], fields)
        return 404, {}, {"message": "Not found."}

    def _open(self, fields):
        branch = fields["sourceRefName"].removeprefix("refs/heads/")
        if self.has_open(branch):
            return 409, {}, {"message": "TF401179: An active pull request already exists."}
        labels = [label["name"] for label in fields["labels"]]
        made = self.add(fields["title"], fields["description"], labels, branch=branch)
        return 201, {}, self._pull(self._current(made))

    def _search(self, query):
        asked = {name.removeprefix("searchCriteria."): value for name, value in query.items()}
        if self.version != "7.1":
            asked.pop("minTime", None)
        time = "closed_at" if asked.get("queryTimeRangeType") == "closed" else "created_at"
        found = [
            item
            for item in reversed(self.pulls())
            if asked.get("status", "active") in ("all", _status(item))
            and asked.get("sourceRefName") in (None, f"refs/heads/{item['branch']}")
            and (item.get(time) or "") >= asked.get("minTime", "")
        ]
        return found[int(asked.get("$skip", 0)) :][: int(asked.get("$top", 101))]

    def _query(self, wiql):
        def term(pattern, otherwise):
            return match[1] if (match := re.search(pattern, wiql)) else otherwise

        return [
            item["number"]
            for item in reversed(self.issues())
            if term(r"Tags\] CONTAINS '(.*?)'", None)
            in (None, *(x["name"] for x in item["labels"]))
            and item["updated_at"] >= term(r"ChangedDate\] >= '(.*?)'", "")
            and item["number"] < int(term(r"Id\] < (\d+)", 10**9))
        ]

    def _patch(self, item, operations):
        given = {FIELDS[op["path"].rpartition(".")[2]]: op["value"] for op in operations}
        if len(given.get("title", "")) > 255:
            return 400, {}, {"message": "TF401324: The title is too long."}
        if "labels" in given:
            given["labels"] = [{"name": name} for name in given["labels"].split("; ")]
        if "assignees" in given:
            given["assignees"] = [{"login": given["assignees"]}]
        if "body" in given:  # the field is HTML, and is sanitised
            given["body"] = re.sub(r"<!--.*?-->", "", given["body"])
        return 200, {}, _work(self.change(item, **given))

    def _pull(self, item, most=None):
        return {
            "pullRequestId": item["number"],
            "status": _status(item),
            "title": item["title"],
            "description": item["body"][:most],
            "creationDate": item["created_at"].replace("Z", ".0000001Z"),
            **({"closedDate": item["closed_at"]} if item.get("closed_at") else {}),
            **({"forkSource": {"name": item["branch"]}} if item.get("is_fork") else {}),
            "sourceRefName": f"refs/heads/{item['branch']}",
            "targetRefName": "refs/heads/main",
            "labels": item["labels"],
            "lastMergeSourceCommit": {"commitId": item["head"]},
            "lastMergeTargetCommit": {"commitId": item["base"]},
            "lastMergeCommit": {"commitId": item.get("merge", "f" * 40)},
        }


def _status(item):
    return "active" if item["state"] == "open" else "completed" if item["merged"] else "abandoned"


def _work(item):
    closed = "Removed" if item.get("state_reason") == "not_planned" else "Done"
    fields = {
        "Title": item["title"],
        "Description": item["body"],
        "State": "To Do" if item["state"] == "open" else closed,
        "Tags": "; ".join(label["name"] for label in item["labels"]),
        "CreatedDate": item["created_at"],
        "ChangedDate": item["updated_at"],
        "AssignedTo": item["assignees"] and {"displayName": item["assignees"][0]["login"]},
    }
    return {"id": item["number"], "fields": {f"System.{k}": v for k, v in fields.items() if v}}


def _listed(values):
    values = list(values)
    return 200, {}, {"count": len(values), "value": values}
