"""afterword rules"""

from typing import TYPE_CHECKING

import click

from afterword.cli.base import Hint, all_option, replies
from afterword.cli.layout import faint, heading, table, wrap
from afterword.cli.rules import effect as rules_effect
from afterword.core.text import count, printable
from afterword.guidance.reply import Issue, Reply

if TYPE_CHECKING:
    from afterword.store.project import Project

HINT = Hint("Run `afterword rules list {id}` for a rule's evidence and what it should prevent.")

_BOUND = 200


@click.group("rules")
def command() -> None:
    """Whatever afterword may tell an agent, and why."""


command.add_command(rules_effect.command)


@command.command("list")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option(
    "--kind", type=click.Choice(["sign", "checkpoint", "claim", "reminder", "detector", "tool"])
)
@all_option
@replies
def list_command(ids: tuple[str, ...], kind: str | None, everything: bool) -> Reply:
    """List the rules, with how often each has fired here. Name some to see them in full."""
    from afterword.learning.rule_effects.catalog import list_rules, require_known
    from afterword.store.project import open_project

    with open_project() as project:
        rules, issues = list_rules(project), admission(project)
    require_known(ids, {rule.id for rule in rules})
    rules = [rule for rule in rules if kind in (None, rule.kind) and (not ids or rule.id in ids)]
    total, rules = len(rules), rules if everything else rules[:_BOUND]
    if ids:
        lines = []
        for rule in rules:
            traits = f"{rule.kind}, {rule.tier}, {rule.basis}; shown {count(rule.firings, 'time')}"
            lines += [f"{heading(rule.id)} {faint(traits)}", wrap(rule.summary, 2)]
            lines += [wrap(f"Evidence: {rule.evidence}", 2)]
            lines += [wrap(f"Violated when: {rule.violation}", 2)] if rule.violation else []
            lines += [wrap(f"Not observed: {rule.unobserved}.", 2)] if rule.unobserved else []
        hint = rules_effect.HINT() if any(rule.firings for rule in rules) else None
        return Reply(data=rules, text="\n".join(lines), issues=issues, hint=hint)
    rows = [
        (
            rule.id,
            rule.kind,
            rule.tier,
            rule.basis,
            f"{rule.firings:,}",
            printable(rule.summary, 70),
        )
        for rule in rules
    ]
    listing = table(("Rule", "Kind", "Tier", "Basis", "Shown", "Meaning"), rows)
    more = f", of which {len(rules)} are listed; --all lists the rest" if total > len(rules) else ""
    return Reply(
        data=rules,
        text=f"{count(total, 'rule')}{more}.\n{listing}",
        issues=issues,
        hint=HINT(id=rules[0].id) if rules else None,
    )


def admission(project: "Project") -> list[Issue]:
    """What stands against the project's own signs, if it has any."""
    from afterword.core.options.signs import FILES

    if not project.settings[FILES]:
        return []
    from afterword.learning.rule_effects.catalog import own_problems
    from afterword.learning.rule_effects.effects import admission_notice

    notice = admission_notice(project)
    return [*own_problems(project), *([Issue("no_effect_yet", notice)] if notice else [])]
