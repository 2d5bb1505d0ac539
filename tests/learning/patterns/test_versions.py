from afterword.learning.patterns.versions import skill_versions
from afterword.store.run import Run


def runs(version, confidence, start):
    scores = {"confidence": confidence}
    return [
        Run(f"{version}{n}", start + n, None, None, "deploy", version, True, scores)
        for n in range(6)
    ]


def test_each_version_has_its_own_use_and_health_and_the_newest_is_first():
    silent = [Run("s", 50, skill="deploy", skill_hash="new"), Run("u", 99, skill="deploy")]
    found = skill_versions([*runs("old", 2, 0), *runs("new", 5, 10), *silent, Run("none", 1)])
    assert [(v.version, v.runs, v.reported, v.confidence.value, v.severity) for v in found] == [
        ("new", 7, 6, 5, None),
        ("old", 6, 6, 2, "CRITICAL"),
        (None, 1, 0, None, None),
    ]
