"""Make tests/checks/runner_samples/ again, by running each test runner that is on the PATH.

    python scripts/runner_samples.py [RUNNER...]

Each runner gets one tiny project of three tests, in up to four states: `green`; `red`, where the
test of the tax fails; `broken`, which does not load or compile; and `none`, where a filter matches
no test.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

SAMPLES = Path(__file__).resolve().parents[1] / "tests" / "checks" / "runner_samples"
NAMES = ("total", "tax", "refund")


class Project(NamedTuple):
    """`test` is repeated between `head` and `foot`, with its NAME and the VALUE that it expects."""

    path: str
    head: str
    test: str
    foot: str = ""
    others: tuple[tuple[str, str], ...] = ()


def javascript(head: str, test: str, path: str = "cart.test.js", foot: str = "") -> Project:
    return Project(path, head, test, foot, (("package.json", '{"name": "shop"}'),))


EXPECT = "test('NAME', () => { expect(2).toBe(VALUE) })"
ASSERT = "it('NAME', () => { require('assert').equal(2, VALUE) })"
PYTEST = Project("test_cart.py", "", "def test_NAME():\n    assert 2 == VALUE")
UNITTEST = Project(
    "test_cart.py",
    "import unittest\nclass Cart(unittest.TestCase):",
    "    def test_NAME(self): self.assertEqual(2, VALUE)",
)
NODE = javascript("const { it } = require('node:test')", ASSERT)
GO = Project(
    "cart_test.go",
    'package shop\nimport "testing"',
    'func Test_NAME(t *testing.T) { if 2 != VALUE { t.Fatal("wrong sum") } }',
    others=(("go.mod", "module example.com/shop\ngo 1.19"),),
)
RUST = Project(
    "src/lib.rs",
    "",
    "#[test] fn NAME() { assert_eq!(2, VALUE); }",
    others=(("Cargo.toml", '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"'),),
)
POM = """<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId>
<artifactId>shop</artifactId><version>1</version><properties><maven.compiler.source>17
</maven.compiler.source><maven.compiler.target>17</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId>
<version>4.x</version></dependency></dependencies><build><plugins><plugin>
<artifactId>maven-surefire-plugin</artifactId><version>2.22.3</version></plugin><plugin>
<artifactId>maven-compiler-plugin</artifactId><version>3.10.1</version></plugin></plugins></build>
</project>"""
GRADLE = """plugins { id 'java' }
dependencies { testImplementation files('/usr/share/java/junit4.jar',
    '/usr/share/java/hamcrest.jar') }"""
JAVA = Project(
    "src/test/java/CartTest.java",
    "public class CartTest {",
    "@org.junit.Test public void NAME() { org.junit.Assert.assertEquals(VALUE, 2); }",
    "}",
    (("pom.xml", POM), ("build.gradle", GRADLE)),
)
MIX = "defmodule P do\nuse Mix.Project\ndef project, do: [app: :shop, version: ~s(0.1.0)]\nend"
JUNIT = "export CLASSPATH=/usr/share/java/junit4.jar:.; javac -d . src/test/java/*.java && "
CXX = "g++ cart.cc -o cart "

# The project, the command, and the arguments with which it selects no test.
RUNNERS = {
    "pytest": (PYTEST, "pytest", "-k nothing"),
    "pytest-quiet": (PYTEST, "pytest -q --tb=line", "-k nothing"),
    "unittest": (UNITTEST, "python -m unittest", "-k nothing"),
    "jest": (javascript("", EXPECT), "jest", "nothing"),
    "jest-by-name": (javascript("", EXPECT), "jest --verbose", "-t nothing"),
    "vitest": (javascript("", EXPECT), "vitest run --globals", "nothing"),
    "vitest-by-name": (javascript("", EXPECT), "vitest run --globals cart", "-t nothing"),
    "mocha": (javascript("", ASSERT, "test/cart.js"), "mocha", "-g nothing"),
    "jasmine": (javascript("", EXPECT.replace("test", "it")), "jasmine *.test.js", "--filter=no"),
    "ava": (
        javascript("const test = require('ava')", "test('NAME', t => { t.is(2, VALUE) })"),
        "ava",
        "-m nothing",
    ),
    "playwright": (
        javascript("const { test, expect } = require('@playwright/test')", EXPECT),
        "playwright test",
        "-g nothing",
    ),
    "node-tap": (NODE, "node --test --test-reporter=tap", ""),
    "node": (NODE, "node --test --test-reporter=spec", "--test-name-pattern=nothing"),
    "bun": (javascript("import { test, expect } from 'bun:test'", EXPECT), "bun test", "-t no"),
    "deno": (
        Project("cart_test.js", "", "Deno.test('NAME', () => { if (2 != VALUE) throw Error() })"),
        "deno test",
        "--filter nothing",
    ),
    "go": (GO, "go test ./...", "-run Nothing"),
    "go-verbose": (GO, "go test -v", "-run Nothing"),
    "go-json": (GO, "go test -json", "-run Nothing"),
    "cargo": (RUST, "cargo test", "nothing"),
    "nextest": (RUST, "cargo-nextest nextest run", "nothing"),
    "maven": (JAVA, "mvn -B -o -Dmaven.repo.local=/usr/share/maven-repo test", "-Dtest=Nothing"),
    "gradle": (JAVA, "gradle --offline --no-daemon test", "--tests Nothing"),
    "junit": (JAVA, JUNIT + "java org.junit.runner.JUnitCore CartTest", ""),
    "rspec": (
        Project(
            "spec/cart_spec.rb", "describe 'Cart' do", "it('NAME') { expect(2).to eq VALUE }", "end"
        ),
        "rspec",
        "-e nothing",
    ),
    "minitest": (
        Project(
            "cart_test.rb",
            "require 'minitest/autorun'\nclass CartTest < Minitest::Test",
            "def test_NAME; assert_equal VALUE, 2; end",
            "end",
        ),
        "ruby cart_test.rb",
        "-n nothing",
    ),
    "test-unit": (
        Project(
            "cart_test.rb",
            "require 'test/unit'\nclass CartTest < Test::Unit::TestCase",
            "def test_NAME; assert_equal VALUE, 2; end",
            "end",
        ),
        "ruby cart_test.rb",
        "-n nothing",
    ),
    "phpunit": (
        Project(
            "CartTest.php",
            "<?php class CartTest extends PHPUnit\\Framework\\TestCase {",
            "function test_NAME() { $this->assertSame(VALUE, 2); }",
            "}",
        ),
        "phpunit CartTest.php",
        "--filter nothing",
    ),
    "exunit": (
        Project(
            "test/cart_test.exs",
            "defmodule CartTest do\nuse ExUnit.Case",
            'test "NAME" do assert 2 == VALUE end',
            "end",
            (("mix.exs", MIX), ("test/test_helper.exs", "ExUnit.start()")),
        ),
        "mix test",
        "--exclude test",
    ),
    "bats": (Project("cart.bats", "", '@test "NAME" {\n[ 2 = VALUE ]\n}'), "bats .", "-f nothing"),
    "prove": (
        Project("t/cart.t", "use Test::More tests => 3;", "is(2, VALUE, 'NAME');"),
        "prove",
        "",
    ),
    "busted": (
        Project("spec/cart_spec.lua", "", "it('NAME', function() assert.equal(VALUE, 2) end)"),
        "busted",
        "--filter nothing",
    ),
    "googletest": (
        Project("cart.cc", "#include <gtest/gtest.h>", "TEST(Cart, NAME) { EXPECT_EQ(2, VALUE); }"),
        CXX + "-lgtest -lgtest_main && ./cart",
        "--gtest_filter=nothing",
    ),
    "catch2": (
        Project(
            "cart.cc", "#include <catch2/catch.hpp>", 'TEST_CASE("NAME") { CHECK(2 == VALUE); }'
        ),
        CXX + "-lCatch2WithMain && ./cart",
        "nothing",
    ),
    "doctest-cpp": (
        Project(
            "cart.cc", "#include <doctest/doctest.h>", 'TEST_CASE("NAME") { CHECK(2 == VALUE); }'
        ),
        CXX + "-DDOCTEST_CONFIG_IMPLEMENT_WITH_MAIN && ./cart",
        "-tc=nothing",
    ),
    "ctest": (
        Project("CTestTestfile.cmake", "", "add_test(NAME test 2 = VALUE)"),
        "ctest",
        "-R nothing",
    ),
    "meson": (
        Project(
            "meson.build",
            "project('shop')",
            "test('NAME', find_program('test'), args: ['2', '=', 'VALUE'])",
        ),
        "meson setup out >/dev/null && meson test -C out",
        "--suite nothing",
    ),
    "zig": (
        Project("cart.zig", "", 'test "NAME" { try @import("std").testing.expect(2 == VALUE); }'),
        "zig test cart.zig",
        "--test-filter nothing",
    ),
}


def sample(project: Project, command: str, state: str, folder: Path) -> str:
    tests = [
        project.test.replace("NAME", name).replace("VALUE", "23"[state == "red" and name == "tax"])
        for name in NAMES
    ]
    source = "\n".join([project.head, *tests, ")(" * (state == "broken"), project.foot])
    for name, text in [(project.path, source), *project.others]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text + "\n")
    done = subprocess.run(
        ["sh", "-c", f"exec 2>&1; {command}"], cwd=folder, stdout=subprocess.PIPE, text=True
    )
    output = re.sub(
        r"/\S*/(site-packages|node_modules|lib/python[\d.]+|lib/zig)/", r"/\1/", done.stdout
    )
    output = re.sub(r"/\S*/o/[\da-f]{32}/", "/cache/", output)  # Zig's
    output = output.replace(str(folder), "/shop").replace(str(Path.home()), "~")
    return f"@@ {state}, exit {done.returncode}: {command}\n{output.rstrip()}\n"


def main() -> None:
    SAMPLES.mkdir(exist_ok=True)
    for name in sys.argv[1:] or RUNNERS:
        project, command, no_test = RUNNERS[name]
        if not shutil.which(command.removeprefix(JUNIT).split()[0]):
            print(f"{name}: not installed")
            continue
        samples = []
        for state in ("green", "red", "broken", "none")[: 4 if no_test else 3]:
            with tempfile.TemporaryDirectory() as folder:
                line = f"{command} {no_test}" if state == "none" else command
                samples.append(sample(project, line, state, Path(folder).resolve()))
        (SAMPLES / f"{name}.txt").write_text("".join(samples))


if __name__ == "__main__":
    main()
